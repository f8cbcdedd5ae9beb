"""Starting and ending the program with a window."""

import asyncio
import logging
import signal
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from gettext import gettext as _
from pathlib import Path

import qasync
from PySide6.QtCore import QLibraryInfo, QLocale, Qt, QTranslator
from PySide6.QtWidgets import QApplication, QMessageBox

from towpath import __version__
from towpath.gui.context import Context
from towpath.gui.garbage import collected_on_this_thread
from towpath.gui.theme import Theme
from towpath.gui.theme.icons import icon_pixmap, tinted_icon
from towpath.gui.window import Window
from towpath.library import Library
from towpath.model.trouble import TowpathError
from towpath.resources import bind_translations

log = logging.getLogger(__name__)

Opener = Callable[[], Awaitable[Library]]

FIRST_PAINT_SECONDS = 1.0


def run(profile: Path | None, offered: str | None) -> int:
    return run_with(partial(Library.open, profile), offered)


def run_with(open_library: Opener, offered: str | None) -> int:
    app = make_application()
    with collected_on_this_thread(), qasync.QEventLoop(app) as loop:
        asyncio.set_event_loop(loop)
        ending = asyncio.Event()
        app.aboutToQuit.connect(ending.set)
        with suppress(NotImplementedError):  # on Windows
            for number in (signal.SIGINT, signal.SIGTERM):
                loop.add_signal_handler(number, ending.set)
        main: asyncio.Task[int] = loop.create_task(_main(app, open_library, offered, ending))
        main.add_done_callback(lambda _task: loop.stop())
        # When the desktop asks for it, Qt leaves its loop at once. The library still has to close.
        while not main.done():
            loop.run_forever()
        return main.result()


def make_application() -> QApplication:
    bind_translations()
    app = QApplication(["towpath"])
    app.setApplicationName("Towpath")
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


async def _main(app: QApplication, open_library: Opener, offered: str | None, ending: asyncio.Event) -> int:
    theme = Theme(app)
    try:
        library = await open_library()
    except TowpathError as error:
        await _explain(error, ending)
        return 1
    context = Context(library, theme)
    try:
        window = Window(context)
        window.closed.connect(ending.set)
        await _show(window)
        library.start()
        _watch_network(context)
        if offered:
            window.offer(offered)
        await ending.wait()
        window.close()
    finally:
        await context.close()
        await library.close()
    return 0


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
