"""The main window as the first frame shows it: panes and menu bar. WindowActions adds the commands."""

from dataclasses import replace

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QMainWindow, QMenu, QVBoxLayout, QWidget

from towpath.gui.catalogue import Catalogue
from towpath.gui.context import Context
from towpath.gui.image_loader import ImageLoader
from towpath.gui.river.empty import EmptyMessage, EmptyRiver
from towpath.gui.river.header import Header
from towpath.gui.river.pane import RiverPane
from towpath.gui.river.search_bar import SearchBar
from towpath.gui.sidebar.sidebar import Sidebar
from towpath.gui.view_names import RIVER, last_view, title_of
from towpath.gui.widgets.panes import Panes
from towpath.gui.widgets.toast import Toast
from towpath.gui.window import drops
from towpath.gui.window.banner import Banner
from towpath.model.stories import View
from towpath.model.translation import _


class MainWindow(QMainWindow):
    closed = Signal()
    dropped = Signal(str)  # a file or a URL
    quit_wanted = Signal()

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.context = context
        self.images = images = ImageLoader(context)
        images.setParent(self)
        self.catalogue = catalogue = Catalogue(context, self)
        # Parents are built first, because Qt restyles a widget and all its children when it is reparented.
        self.panes = panes = Panes(self)
        self.setCentralWidget(panes)
        self.sidebar = Sidebar(context, images, catalogue, panes)
        middle = QWidget(panes)
        middle.setMinimumWidth(300)
        self.placeholder = EmptyRiver(context.theme)
        advice = _("Click a story, or press N for the next unseen one.")
        self.placeholder.show_notice(EmptyMessage("text", _("No story is open"), advice))
        panes.add_panes(self.sidebar, middle, self.placeholder)
        self.header = Header(context, middle)
        self.banner = Banner(context, middle)
        self.search_bar = SearchBar(context, middle)
        view = last_view(context.library.settings)
        self.river = river = RiverPane(context, images, catalogue, view, middle)
        self.search_bar.follow(river)
        switch = self.header.layout_switch
        switch.show_kind(river.layout_kind)
        switch.chosen.connect(river.choose_layout)
        river.layout_changed.connect(switch.show_kind)
        column = QVBoxLayout(middle)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        for part in (self.header, self.banner, self.search_bar, river):
            column.addWidget(part)
        self.toast = Toast(context, self)
        self.menus = {
            "file": self._add_menu(_("&File")),
            "edit": self._add_menu(_("&Edit")),
            "view": self._add_menu(_("&View")),
            "go": self._add_menu(_("&Go")),
            "story": self._add_menu(_("&Story")),
            "feeds": self._add_menu(_("Fee&ds")),
            "help": self._add_menu(_("&Help")),
        }

        river.filled.connect(catalogue.start, Qt.ConnectionType.SingleShotConnection)
        catalogue.changed.connect(lambda: self.show_title(self._titled))
        panes.arranged.connect(
            lambda: self.header.show_sidebar_button(self.sidebar.isHidden() or panes.crowded)
        )
        self.closed.connect(images.release)

        self.setAcceptDrops(True)
        self.setMinimumSize(360, 360)
        self.resize(QSize(1240, 820).boundedTo(self.screen().availableSize() * 0.92))
        self.sidebar.show_view(view)
        self.header.only_unseen.setVisible(view.only_unseen)
        self.show_title(replace(view, only_unseen=False))
        river.setFocus()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.river.leave()
        self.closed.emit()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.source() is None and drops.dropped(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        if offered := drops.dropped(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)  # after a move, a file manager deletes the file
            event.accept()
            self.dropped.emit(offered)
            if sum(url.isLocalFile() for url in event.mimeData().urls()) > 1:
                self.context.tell(
                    _("Only the first file is read. To import them all, drop a folder of them.")
                )

    def show_title(self, view: View) -> None:
        self._titled = view
        title = title_of(view, self.catalogue)
        self.header.title.setText(title)
        escaped = title.replace("[*]", "[*][*]")  # Qt reads "[*]" as its placeholder for unsaved changes
        self.setWindowTitle("Towpath" if view == RIVER else _("{view} – Towpath").format(view=escaped))

    def _add_menu(self, title: str) -> QMenu:
        """Alt and the letter after "&" open the menu, although the bar shows no underline."""
        menu = self.menuBar().addMenu(title.replace("&", ""))
        opener = QShortcut(QKeySequence.mnemonic(title), self)
        opener.activated.connect(lambda: self.menuBar().setActiveAction(menu.menuAction()))
        return menu
