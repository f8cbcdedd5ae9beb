"""Showing the user the unexpected errors that are logged."""

import logging
import platform
import traceback

from PySide6.QtCore import QObject, Qt, Signal, qVersion
from PySide6.QtWidgets import QWidget

from towpath import __version__
from towpath.gui.context import Context
from towpath.gui.desktop.error_dialog import ErrorDialog
from towpath.system.log import SafeFormatter


class ErrorReports(QObject):
    """Shows each distinct error once, in one dialog, because an error in painting recurs on every frame."""

    _logged = Signal(str, str)  # where it was raised, and the details

    def __init__(self, context: Context, window: QWidget) -> None:
        super().__init__(window)
        self._context = context
        self._window = window
        self._known: set[str] = set()
        self._logged.connect(self._show, Qt.ConnectionType.QueuedConnection)  # any thread may log
        self._handler = _Handler(self)
        logging.getLogger().addHandler(self._handler)

    def close(self) -> None:
        logging.getLogger().removeHandler(self._handler)

    def report(self, error: BaseException, details: str) -> None:
        frames = traceback.extract_tb(error.__traceback__)[-1:]
        self._logged.emit(repr([type(error), *((each.filename, each.lineno) for each in frames)]), details)

    def _show(self, kind: str, details: str) -> None:
        if kind in self._known:
            return
        self._known.add(kind)
        if dialog := ErrorDialog.open_over(self._window):
            dialog.add(details)
        else:
            versions = f"Towpath {__version__}, Python {platform.python_version()}, Qt {qVersion()}"
            heading = f"{versions}\n{platform.platform()}"
            ErrorDialog(self._context, self._window, f"{heading}\n\n{details}").present()


class _Handler(logging.Handler):
    def __init__(self, reports: ErrorReports) -> None:
        super().__init__(logging.ERROR)
        self.setFormatter(SafeFormatter())
        self._reports = reports

    def emit(self, record: logging.LogRecord) -> None:
        if record.exc_info and (error := record.exc_info[1]):
            self._reports.report(error, self.format(record))
