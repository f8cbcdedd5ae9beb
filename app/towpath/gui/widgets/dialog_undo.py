"""Undo inside a dialog, which may cover the window's toast."""

from PySide6.QtGui import QKeySequence, QShortcut

from towpath.gui.widgets.basic import button
from towpath.gui.widgets.dialog import Dialog
from towpath.library.undo import Undo
from towpath.model.translation import _


class DialogUndo:
    """An undo stack shown in the dialog's notice. On closing, the last change moves to the toast."""

    def __init__(self, dialog: Dialog) -> None:
        self.button = button(_("Undo"), self._undo, "link")
        self.button.hide()
        self._dialog = dialog
        self._undos: list[tuple[str, Undo]] = []
        QShortcut(QKeySequence(QKeySequence.StandardKey.Undo), dialog).activated.connect(self._undo)
        dialog.finished.connect(self._hand_over)

    def offer(self, message: str, undo: Undo) -> None:
        self._undos.append((message, undo))
        self._show()

    def _undo(self) -> None:
        if self._undos:
            self._dialog.perform(self._undos.pop()[1]())
            self._show()

    def _show(self) -> None:
        self._dialog.notice.say(self._undos[-1][0] if self._undos else "")
        self.button.setVisible(bool(self._undos))

    def _hand_over(self) -> None:
        if self._undos:
            self._dialog.context.tell(*self._undos[-1])
