"""Starting and ending the program with a window."""

import asyncio
import logging
import signal
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress
from gettext import gettext as _
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QLibraryInfo, QLocale, Qt, QTranslator
from PySide6.QtGui import QSessionManager
from PySide6.QtWidgets import QApplication, QWidget

from towpath import __version__
from towpath.gui.context import Context
from towpath.gui.desktop.error_reports import ErrorReports
from towpath.gui.desktop.exit_deadline import TIDYING_SECONDS, enforce_exit_deadline, leave_within
from towpath.gui.desktop.launch_forwarding import answering
from towpath.gui.desktop.macos_launches import SystemLaunches
from towpath.gui.desktop.window_geometry import WindowGeometry
from towpath.gui.runtime.event_loop import EventLoop
from towpath.gui.runtime.memory import Sweeper, collected_on_this_thread, share_one_heap
from towpath.gui.theme.icons import icon_pixmap, tinted_icon
from towpath.gui.theme.theme import Theme
from towpath.gui.window.first_frame import paint_first_frame
from towpath.gui.window.main_window import MainWindow
from towpath.library.library import Library
from towpath.model.clock import SystemClock
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.upgrades import UpgradeProgress
from towpath.profile.paths import Profile
from towpath.system import desktop_entry
from towpath.system.instance import Instance, Launch

if TYPE_CHECKING:
    from towpath.gui.desktop.integration import DesktopIntegration
    from towpath.gui.startup.recovery import Recovery

log = logging.getLogger(__name__)

# How long the window waits for Python's lock while a store thread has it, which it may do many times a frame.
SWITCH_SECONDS = 0.0005


def run(profile: Path | None, launch: Launch, instance: Instance) -> int:
    """The process ends soon after this, whatever its other threads are doing."""
    sys.setswitchinterval(SWITCH_SECONDS)
    share_one_heap()
    app = make_application()
    # Starting at login is the user's choice, not the session manager's.
    app.saveStateRequest.connect(
        lambda session: session.setRestartHint(QSessionManager.RestartHint.RestartNever),
        Qt.ConnectionType.DirectConnection,
    )
    system = SystemLaunches(app) if sys.platform == "darwin" else None
    with collected_on_this_thread(), EventLoop(app) as loop:
        asyncio.set_event_loop(loop)
        ending = asyncio.Event()
        app.aboutToQuit.connect(ending.set)
        if sys.platform != "win32":
            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                loop.add_signal_handler(number, ending.set)
        main: asyncio.Task[int] = loop.create_task(_main(app, profile, launch, instance, system, ending))
        deadline = loop.create_task(enforce_exit_deadline(ending))
        main.add_done_callback(lambda _task: deadline.cancel())
        main.add_done_callback(lambda _task: loop.stop())
        # When the desktop asks for it, Qt leaves its loop at once. The library still has to close.
        while not main.done():
            loop.run_forever()
        return main.result()


def make_application() -> QApplication:
    app = QApplication(["towpath", "-style", "Fusion"])
    app.setApplicationName("Towpath")
    app.setDesktopFileName(desktop_entry.NAME)
    app.setApplicationVersion(__version__)
    app.setWindowIcon(tinted_icon("towpath", "", (16, 32, 64, 128)))
    app.setQuitOnLastWindowClosed(False)
    translator = QTranslator(app)
    # Qt's own words follow Towpath's, so that the window never speaks two languages.
    # Translators: the code of your language, such as "de" or "pt_BR".
    language = QLocale(_("en"))
    if translator.load(language, "qtbase", "_", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)):
        app.installTranslator(translator)
    return app


async def _main(
    app: QApplication,
    profile: Path | None,
    launch: Launch,
    instance: Instance,
    system: SystemLaunches | None,
    ending: asyncio.Event,
) -> int:
    """One window, and after each restore another."""
    theme, said, folders = Theme(app), "", Profile.at(profile)
    hidden, offers = launch.hidden, [launch] if launch.offered else []
    while not ending.is_set():
        try:
            library = await _open_library(profile, theme, instance, offers, ending)
        except TowpathError as error:
            if error.trouble is not ErrorKind.DAMAGED:
                async with answering(_explanation(error, ending), instance, folders, offers):
                    await ending.wait()
                return 1
            log.warning("%s", error)
            async with (
                _recovery(theme, folders, ending) as recovery,
                answering(recovery, instance, folders, offers),
            ):
                offering = asyncio.create_task(recovery.offer(error, said))
                if not await _comes_first(offering, ending):
                    return 1
            said, hidden = offering.result(), False
            continue
        if library is None:
            break
        wanted = await _read(Context(library, theme), said, hidden, offers, instance, system, ending)
        if wanted.cancelled():
            break
        async with (
            _recovery(theme, folders, ending) as recovery,
            answering(recovery, instance, folders, offers),
        ):
            said, hidden = await recovery.carry_out(wanted.result()), False
    return 0


async def _open_library(
    profile: Path | None, theme: Theme, instance: Instance, offers: list[Launch], ending: asyncio.Event
) -> Library | None:
    """Shows the progress of an upgrade that takes a while. None if the user quits meanwhile."""
    reports: asyncio.Queue[UpgradeProgress] = asyncio.Queue()

    async def show_reports() -> None:
        first = await reports.get()
        from towpath.gui.startup.upgrade_window import UpgradeWindow

        window = UpgradeWindow(theme)
        window.rejected.connect(ending.set)
        window.show_progress(first)
        window.show()
        try:
            async with answering(window, instance, Profile.at(profile), offers):
                while True:
                    window.show_progress(await reports.get())
        finally:
            window.hide()
            window.deleteLater()

    showing = asyncio.create_task(show_reports())
    opening = asyncio.create_task(Library.open(profile, on_upgrade=reports.put_nowait))
    await _comes_first(opening, ending)
    showing.cancel()
    await asyncio.wait([opening, showing])
    return None if opening.cancelled() else opening.result()


async def _read(
    context: Context,
    said: str,
    hidden: bool,
    offers: list[Launch],
    instance: Instance,
    system: SystemLaunches | None,
    ending: asyncio.Event,
) -> asyncio.Future[Path | None]:
    """Closes the library in the end. Returns the restore that is wanted, which Quit cancels."""
    library, status = context.library, 1
    wanted: asyncio.Future[Path | None] = asyncio.get_running_loop().create_future()
    context.restore_wanted.connect(lambda file: None if wanted.done() else wanted.set_result(file))
    try:
        context.launched.clear()
        window = MainWindow(context)
        window.quit_wanted.connect(ending.set)
        WindowGeometry(window)
        with closing(ErrorReports(context, window)):
            if not hidden:
                await paint_first_frame(window)
            context.launched.set()
            window.add_commands()
            presence = _presence(window, ending)
            with suppress(TowpathError):  # the banner says what is wrong with the library
                await presence.notifier.start()
            library.start()
            _watch_network(context)
            window.closed.connect(Sweeper(context, window).sweep_soon)
            if said:
                context.tell(said)
            # Started so, or closed before there was a Presence to hear it.
            if not (offers or window.isVisible()):
                context.run(presence.stay_hidden())
            while offers:
                presence.answer(offers.pop(0))
            presence.follow(instance, system)
            restoring = await _comes_first(wanted, ending)
        presence.tray.hide()
        if restoring:
            window.hide()
        elif window.isVisible():  # otherwise the reader stopped when it was closed, and not now
            window.close()
        status = 0
    finally:
        await library.stop()
        await context.close()
        if status or wanted.cancelled():
            leave_within(TIDYING_SECONDS, status)
        await library.close()
    if restoring:
        window.deleteLater()
    return wanted


async def _comes_first(outcome: asyncio.Future[Any], ending: asyncio.Event) -> bool:
    """If Quit does, `outcome` is cancelled."""
    quitting = asyncio.create_task(ending.wait())
    await asyncio.wait([outcome, quitting], return_when=asyncio.FIRST_COMPLETED)
    quitting.cancel()
    return not outcome.cancel()


@asynccontextmanager
async def _recovery(theme: Theme, profile: Profile, ending: asyncio.Event) -> AsyncIterator["Recovery"]:
    from towpath.gui.startup.recovery import Recovery

    recovery = Recovery(theme, profile, SystemClock())
    recovery.rejected.connect(ending.set)
    try:
        yield recovery
    finally:
        recovery.hide()
        recovery.deleteLater()


def _presence(window: MainWindow, ending: asyncio.Event) -> "DesktopIntegration":
    from towpath.gui.desktop.integration import DesktopIntegration

    return DesktopIntegration(window, ending)


def _watch_network(context: Context) -> None:
    from PySide6.QtNetwork import QNetworkInformation

    def changed(reachability: QNetworkInformation.Reachability) -> None:
        if reachability != QNetworkInformation.Reachability.Disconnected:
            context.library.catch_up()

    if QNetworkInformation.loadBackendByFeatures(QNetworkInformation.Feature.Reachability):
        QNetworkInformation.instance().reachabilityChanged.connect(changed)


def _explanation(error: TowpathError, ending: asyncio.Event) -> QWidget:
    from PySide6.QtWidgets import QMessageBox

    log.error("%s", error)
    box = QMessageBox()
    box.setWindowTitle(_("Towpath cannot start"))
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(_("Towpath cannot open your library.\n\n{cause}").format(cause=error))
    box.setIconPixmap(icon_pixmap("towpath", "", 48, box.devicePixelRatioF()))
    box.addButton(_("Quit"), QMessageBox.ButtonRole.RejectRole)
    box.finished.connect(lambda: ending.set())
    box.show()
    return box
