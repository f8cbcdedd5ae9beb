"""The half of the window that its first frame does not need: commands, dialogs, articles and the desktop.

It is slow to import, so app.py imports it after the first frame, and nothing else imports it.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress

from PySide6.QtNetwork import QNetworkInformation

from towpath.gui.actions.window_actions import WindowActions
from towpath.gui.context import Context
from towpath.gui.desktop.error_reports import ErrorReports
from towpath.gui.desktop.integration import DesktopIntegration
from towpath.gui.desktop.macos_launches import MacLaunches
from towpath.gui.runtime.memory import IdleMemoryRelease
from towpath.gui.window.main_window import MainWindow
from towpath.model.errors import TowpathError
from towpath.system.instance import Instance, Launch


class Background:
    def __init__(self, window: MainWindow, ending: asyncio.Event) -> None:
        self._window = window
        self._desktop = DesktopIntegration(WindowActions(window), ending)

    @asynccontextmanager
    async def running(
        self, pending: list[Launch], instance: Instance, system: MacLaunches | None
    ) -> AsyncIterator[None]:
        """Start the library's background work, report errors, and answer launches."""
        window, context, desktop = self._window, self._window.context, self._desktop
        with closing(ErrorReports(context, window)):
            context.launched.set()
            with suppress(TowpathError):  # the banner shows errors of the library
                await desktop.notifier.start()
            context.library.start()
            _watch_network(context)
            window.closed.connect(IdleMemoryRelease(context, window).schedule)
            # The window was started hidden, or was closed before `desktop` existed.
            if not (pending or window.isVisible()):
                context.run(desktop.stay_hidden())
            while pending:
                desktop.answer(pending.pop(0))
            desktop.follow(instance, system)
            yield
        desktop.tray.hide()


def _watch_network(context: Context) -> None:
    def changed(reachability: QNetworkInformation.Reachability) -> None:
        if reachability != QNetworkInformation.Reachability.Disconnected:
            context.library.catch_up()

    if QNetworkInformation.loadBackendByFeatures(QNetworkInformation.Feature.Reachability):
        QNetworkInformation.instance().reachabilityChanged.connect(changed)
