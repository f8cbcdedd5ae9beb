"""The life of the window's process: open the library, run the window, restore if asked, and exit."""

import asyncio
import logging
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QLibraryInfo, QLocale, Qt, QTranslator
from PySide6.QtGui import QSessionManager
from PySide6.QtWidgets import QApplication, QMessageBox, QWidget

from towpath import APP_ID, __version__
from towpath.gui.context import Context
from towpath.gui.desktop.exit_deadline import TIDYING_SECONDS, enforce_exit_deadline, exit_within
from towpath.gui.desktop.launch_forwarding import forwarding_launches
from towpath.gui.desktop.macos_launches import MacLaunches
from towpath.gui.desktop.window_geometry import WindowGeometry
from towpath.gui.runtime.event_loop import EventLoop
from towpath.gui.runtime.memory import collected_on_this_thread
from towpath.gui.runtime.quit_signals import on_quit_signals
from towpath.gui.startup.upgrade_window import UpgradeWindow
from towpath.gui.theme.icons import icon_pixmap, tinted_icon
from towpath.gui.theme.theme import Theme
from towpath.gui.window.first_frame import first_frame_painted
from towpath.gui.window.main_window import MainWindow
from towpath.interpreter_tuning import tune_for_window
from towpath.library.library import Library
from towpath.model.clock import SystemClock
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.translation import _
from towpath.model.upgrades import UpgradeProgress
from towpath.profile.paths import Profile
from towpath.system import windows_shell
from towpath.system.instance import Instance, Launch

# These bring in the dialogs, so they are imported only when needed: never ahead of a normal first frame.
if TYPE_CHECKING:
    from towpath.gui.background import Background
    from towpath.gui.startup.recovery import Recovery

log = logging.getLogger(__name__)


def run(profile: Path | None, launch: Launch, instance: Instance) -> int:
    """Return the exit status. The process ends soon afterwards, whatever its other threads are doing."""
    tune_for_window()
    app = make_application()
    # Starting at login is the user's choice, not the session manager's.
    app.saveStateRequest.connect(
        lambda session: session.setRestartHint(QSessionManager.RestartHint.RestartNever),
        Qt.ConnectionType.DirectConnection,
    )
    system = MacLaunches(app) if sys.platform == "darwin" else None
    ending = asyncio.Event()
    with collected_on_this_thread(), EventLoop(app) as loop, on_quit_signals(ending.set):
        asyncio.set_event_loop(loop)
        app.aboutToQuit.connect(ending.set)
        main: asyncio.Task[int] = loop.create_task(_main(app, profile, launch, instance, system, ending))
        deadline = loop.create_task(enforce_exit_deadline(ending))
        main.add_done_callback(lambda _task: deadline.cancel())
        main.add_done_callback(lambda _task: loop.stop())
        # At logout Qt leaves its event loop at once, so it is restarted until the library has closed.
        while not main.done():
            loop.run_forever()
        return main.result()


def make_application() -> QApplication:
    windows_shell.set_app_id()
    app = QApplication(["towpath", "-style", "Fusion"])
    app.setApplicationName("Towpath")
    app.setDesktopFileName(APP_ID)
    app.setApplicationVersion(__version__)
    app.setWindowIcon(tinted_icon("towpath", "", (16, 32, 64, 128)))
    app.setQuitOnLastWindowClosed(False)
    translator = QTranslator(app)
    # Qt's own strings use Towpath's language, so that the window never mixes two languages.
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
    system: MacLaunches | None,
    ending: asyncio.Event,
) -> int:
    """Run the window until the user quits. A restore closes the library, and a new window follows it."""
    theme, message, folders = Theme(app), "", Profile.at(profile)
    hidden, pending = launch.hidden, [launch] if launch.offered else []
    while not ending.is_set():
        try:
            library = await _open_library(profile, theme, instance, pending, ending)
        except TowpathError as error:
            if error.kind is not ErrorKind.DAMAGED:
                async with forwarding_launches(_show_open_error(error, ending), instance, folders, pending):
                    await ending.wait()
                return 1
            log.warning("%s", error)
            async with _recovery(theme, instance, folders, pending, ending) as recovery:
                offering = asyncio.create_task(recovery.offer(error, message))
                if not await _finishes_before_quit(offering, ending):
                    return 1
            message, hidden = offering.result(), False
            continue
        if library is None:
            break
        restore = await _run_window(
            Context(library, theme), message, hidden, pending, instance, system, ending
        )
        if restore.cancelled():
            break
        async with _recovery(theme, instance, folders, pending, ending) as recovery:
            message, hidden = await recovery.carry_out(restore.result()), False
    return 0


async def _open_library(
    profile: Path | None, theme: Theme, instance: Instance, pending: list[Launch], ending: asyncio.Event
) -> Library | None:
    """Open the library, showing the progress of a slow upgrade. Returns None if the user quits first."""
    reports: asyncio.Queue[UpgradeProgress] = asyncio.Queue()

    async def show_reports() -> None:
        first = await reports.get()
        window = UpgradeWindow(theme)
        window.rejected.connect(ending.set)
        window.show_progress(first)
        window.show()
        try:
            async with forwarding_launches(window, instance, Profile.at(profile), pending):
                while True:
                    window.show_progress(await reports.get())
        finally:
            window.hide()
            window.deleteLater()

    showing = asyncio.create_task(show_reports())
    opening = asyncio.create_task(Library.open(profile, on_upgrade=reports.put_nowait))
    await _finishes_before_quit(opening, ending)
    showing.cancel()
    await asyncio.wait([opening, showing])
    return None if opening.cancelled() else opening.result()


async def _run_window(
    context: Context,
    message: str,
    hidden: bool,
    pending: list[Launch],
    instance: Instance,
    system: MacLaunches | None,
    ending: asyncio.Event,
) -> asyncio.Future[Path | None]:
    """Run a window, then close the library. Returns the requested restore, which is cancelled on Quit."""
    library, status = context.library, 1
    restore: asyncio.Future[Path | None] = asyncio.get_running_loop().create_future()
    context.restore_wanted.connect(lambda file: None if restore.done() else restore.set_result(file))
    try:
        context.launched.clear()
        window = MainWindow(context)
        window.quit_wanted.connect(ending.set)
        WindowGeometry(window)
        background = cache(lambda: _build_background(window, ending))
        if not hidden:
            async with first_frame_painted(window, before_input=background):
                await library.build_the_rest()
        async with background().running(pending, instance, system):
            if message:
                context.tell(message)
            restoring = await _finishes_before_quit(restore, ending)
        if restoring:
            window.hide()
        elif window.isVisible():  # closing again would save a later time as the end of reading
            window.close()
        status = 0
    finally:
        await library.stop()
        await context.close()
        if status or restore.cancelled():
            exit_within(TIDYING_SECONDS, status)
        await library.close()
    if restoring:
        window.deleteLater()
    return restore


def _build_background(window: MainWindow, ending: asyncio.Event) -> "Background":
    from towpath.gui.background import Background

    return Background(window, ending)


async def _finishes_before_quit(outcome: asyncio.Future[Any], ending: asyncio.Event) -> bool:
    """Wait for `outcome` or for Quit. If Quit comes first, cancel `outcome` and return False."""
    quitting = asyncio.create_task(ending.wait())
    await asyncio.wait([outcome, quitting], return_when=asyncio.FIRST_COMPLETED)
    quitting.cancel()
    return not outcome.cancel()


@asynccontextmanager
async def _recovery(
    theme: Theme, instance: Instance, profile: Profile, pending: list[Launch], ending: asyncio.Event
) -> AsyncIterator["Recovery"]:
    from towpath.gui.startup.recovery import Recovery

    recovery = Recovery(theme, profile, SystemClock())
    recovery.rejected.connect(ending.set)
    try:
        async with forwarding_launches(recovery, instance, profile, pending):
            yield recovery
    finally:
        recovery.hide()
        recovery.deleteLater()


def _show_open_error(error: TowpathError, ending: asyncio.Event) -> QWidget:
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
