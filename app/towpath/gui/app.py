"""Starting and ending the program with a window."""

import asyncio
import logging
import signal
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from gettext import gettext as _
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QLibraryInfo, QLocale, Qt, QTranslator
from PySide6.QtGui import QSessionManager
from PySide6.QtWidgets import QApplication, QMessageBox

from towpath import __version__
from towpath.gui.context import Context
from towpath.gui.desktop.faults import Faults
from towpath.gui.desktop.leaving import TIDYING_SECONDS, hold_to_time, leave_within
from towpath.gui.desktop.opening import SystemLaunches
from towpath.gui.desktop.placement import Placement
from towpath.gui.desktop.presence import Presence
from towpath.gui.garbage import Sweeper, collected_on_this_thread
from towpath.gui.loop import Loop
from towpath.gui.theme import Theme
from towpath.gui.theme.icons import icon_pixmap, tinted_icon
from towpath.gui.window import Window
from towpath.library import Library
from towpath.model.clock import SystemClock
from towpath.model.trouble import TowpathError, Trouble
from towpath.resources import bind_translations
from towpath.store.profile import Profile
from towpath.system import desktop_entry
from towpath.system.instance import Instance, Launch

if TYPE_CHECKING:
    from towpath.gui.recovery import Recovery

log = logging.getLogger(__name__)

FIRST_PAINT_SECONDS = 1.0
# How long the window waits for Python's lock while a store thread has it, which it may do many times a frame.
SWITCH_SECONDS = 0.0005


def run(profile: Path | None, launch: Launch, instance: Instance) -> int:
    """The process ends soon after this, whatever its other threads are doing."""
    sys.setswitchinterval(SWITCH_SECONDS)
    app = make_application()
    # Starting at login is the user's choice, not the session manager's.
    app.saveStateRequest.connect(
        lambda session: session.setRestartHint(QSessionManager.RestartHint.RestartNever),
        Qt.ConnectionType.DirectConnection,
    )
    system = SystemLaunches(app) if sys.platform == "darwin" else None
    with collected_on_this_thread(), Loop(app) as loop:
        asyncio.set_event_loop(loop)
        ending = asyncio.Event()
        app.aboutToQuit.connect(ending.set)
        if sys.platform != "win32":
            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                loop.add_signal_handler(number, ending.set)
        main: asyncio.Task[int] = loop.create_task(_main(app, profile, launch, instance, system, ending))
        deadline = loop.create_task(hold_to_time(ending))
        main.add_done_callback(lambda _task: deadline.cancel())
        main.add_done_callback(lambda _task: loop.stop())
        # When the desktop asks for it, Qt leaves its loop at once. The library still has to close.
        while not main.done():
            loop.run_forever()
        return main.result()


def make_application() -> QApplication:
    bind_translations()
    app = QApplication(["towpath"])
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
    theme, said = Theme(app), ""
    while not ending.is_set():
        try:
            library = await Library.open(profile)
        except TowpathError as error:
            if error.trouble is not Trouble.DAMAGED:
                await _explain(error, ending)
                return 1
            log.warning("%s", error)
            with _recovery(theme, profile, ending) as recovery:
                offering = asyncio.create_task(recovery.offer(error, said))
                if not await _comes_first(offering, ending):
                    return 1
            said = offering.result()
            continue
        wanted = await _read(Context(library, theme), said, launch, instance, system, ending)
        if wanted.cancelled():
            break
        with _recovery(theme, profile, ending) as recovery:
            said, launch = await recovery.carry_out(wanted.result()), Launch()
    return 0


async def _read(
    context: Context,
    said: str,
    launch: Launch,
    instance: Instance,
    system: SystemLaunches | None,
    ending: asyncio.Event,
) -> asyncio.Future[Path | None]:
    """Closes the library in the end. Returns the restore that is wanted, which Quit cancels."""
    library, status = context.library, 1
    wanted: asyncio.Future[Path | None] = asyncio.get_running_loop().create_future()
    context.restore_wanted.connect(lambda file: None if wanted.done() else wanted.set_result(file))
    try:
        window = Window(context)
        window.quit_wanted.connect(ending.set)
        Placement(window)
        with closing(Faults(context, window)):
            if not launch.hidden:
                await _show(window)
            presence = Presence(window, ending)
            with suppress(TowpathError):  # the banner says what is wrong with the library
                await presence.notifier.start()
            library.start()
            _watch_network(context)
            window.closed.connect(Sweeper(context, window).sweep_soon)
            if said:
                context.tell(said)
            if launch.offered:
                presence.answer(launch)
            elif not window.isVisible():  # started so, or closed before there was a Presence to hear it
                context.run(presence.stay_hidden())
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


@contextmanager
def _recovery(theme: Theme, profile: Path | None, ending: asyncio.Event) -> Iterator["Recovery"]:
    from towpath.gui.recovery import Recovery

    recovery = Recovery(theme, Profile.at(profile), SystemClock())
    recovery.rejected.connect(ending.set)
    try:
        yield recovery
    finally:
        recovery.hide()
        recovery.deleteLater()


async def _show(window: Window) -> None:
    """The stories are painted before the network code is loaded."""
    filled = asyncio.Event()
    window.river.filled.connect(lambda: filled.set(), Qt.ConnectionType.SingleShotConnection)
    window.show()
    with suppress(TimeoutError):
        await asyncio.wait_for(filled.wait(), FIRST_PAINT_SECONDS)
    window.repaint()


def _watch_network(context: Context) -> None:
    from PySide6.QtNetwork import QNetworkInformation

    def changed(reachability: QNetworkInformation.Reachability) -> None:
        if reachability != QNetworkInformation.Reachability.Disconnected:
            context.library.catch_up()

    if QNetworkInformation.loadBackendByFeatures(QNetworkInformation.Feature.Reachability):
        QNetworkInformation.instance().reachabilityChanged.connect(changed)


async def _explain(error: TowpathError, ending: asyncio.Event) -> None:
    log.error("%s", error)
    box = QMessageBox()
    box.setWindowTitle(_("Towpath cannot start"))
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(_("Towpath cannot open your library.\n\n{cause}").format(cause=error))
    box.setIconPixmap(icon_pixmap("towpath", "", 48, box.devicePixelRatioF()))
    box.addButton(_("Quit"), QMessageBox.ButtonRole.RejectRole)
    box.finished.connect(lambda: ending.set())
    box.show()
    await ending.wait()
