"""The main window: builds the panes and the actions, and connects them."""

from collections.abc import Callable
from gettext import gettext as _

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QMainWindow, QVBoxLayout, QWidget

from towpath.gui.actions import menus
from towpath.gui.actions.commands import Commands
from towpath.gui.actions.context_menus import ContextMenus
from towpath.gui.actions.feed_actions import FeedActions
from towpath.gui.actions.navigation import Navigation, last_view
from towpath.gui.actions.rule_actions import RuleActions
from towpath.gui.actions.story_actions import StoryActions
from towpath.gui.catalogue import Catalogue
from towpath.gui.context import Context
from towpath.gui.dialogs import show
from towpath.gui.image_loader import ImageLoader
from towpath.gui.river.empty import EmptyAction
from towpath.gui.river.header import Header
from towpath.gui.river.pane import RiverPane
from towpath.gui.river.search_bar import SearchBar
from towpath.gui.sidebar.sidebar import Sidebar
from towpath.gui.view_names import RIVER, title_of
from towpath.gui.widgets.panes import Panes
from towpath.gui.widgets.toast import Toast
from towpath.gui.window import drops
from towpath.gui.window.banner import Banner


class MainWindow(QMainWindow):
    closed = Signal()
    quit_wanted = Signal()

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.context = context
        images = ImageLoader(context)
        images.setParent(self)
        self.catalogue = catalogue = Catalogue(context, self)
        # Parents are built first, because Qt restyles a widget and all its children when it is reparented.
        self.panes = panes = Panes(self)
        self.setCentralWidget(panes)
        self.sidebar = Sidebar(context, images, catalogue, panes)
        middle = QWidget(panes)
        middle.setMinimumWidth(300)
        panes.add_sidebar_and_river(self.sidebar, middle)
        self.header = Header(context, middle)
        self.banner = Banner(context, middle)
        self.search_bar = SearchBar(context, middle)
        self.river = river = RiverPane(
            context, images, catalogue, last_view(context.library.settings), middle
        )
        self.search_bar.follow(river)
        column = QVBoxLayout(middle)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        for part in (self.header, self.banner, self.search_bar, river):
            column.addWidget(part)
        self.toast = Toast(context, self)

        self.story_actions = StoryActions(context, images, river, panes)
        self.navigation = Navigation(context, panes, self.sidebar, self.header, river, self.story_actions)
        self.feed_actions = FeedActions(context, catalogue, self.navigation, self)
        self.rule_actions = RuleActions(context, catalogue, self.navigation, river)
        self.commands = Commands(self.menuBar())
        self._add_menus()
        self._connect_panes()
        self._connect_commands()
        self.closed.connect(images.release)

        self.setAcceptDrops(True)
        self.setMinimumSize(360, 360)
        self.resize(QSize(1240, 820).boundedTo(self.screen().availableSize() * 0.92))
        self.navigation.update()
        river.setFocus()

    def _add_menus(self) -> None:
        commands, context, navigation = self.commands, self.context, self.navigation
        stories, feeds, rules = self.story_actions, self.feed_actions, self.rule_actions
        menus.add_file_menu(commands, context, self, feeds, self.quit_wanted.emit)
        menus.add_edit_menu(commands, context, self, navigation, rules, self.toast)
        menus.add_view_menu(commands, context, navigation, stories)
        menus.add_go_menu(commands, navigation, stories, self.river)
        menus.add_story_menu(commands, navigation, stories, self.river.cards)
        menus.add_feeds_menu(commands, feeds, self.river, self.sidebar.feeds)
        menus.add_help_menu(commands, context, self)
        self._context_menus = ContextMenus(commands, self.catalogue, navigation, stories, feeds, rules)

    def _connect_panes(self) -> None:
        header, sidebar, cards = self.header, self.sidebar, self.river.cards
        self.river.filled.connect(self.catalogue.start, Qt.ConnectionType.SingleShotConnection)
        self.catalogue.changed.connect(self._feeds_changed)
        self.navigation.view_shown.connect(self._show_title)
        self.panes.arranged.connect(
            lambda: header.show_sidebar_button(sidebar.isHidden() or self.panes.crowded)
        )
        self.river.empty.action_chosen.connect(self._run_empty_action)
        self.search_bar.rule_wanted.connect(self.rule_actions.add_from_search)
        cards.unmute_chosen.connect(self.rule_actions.unmute)
        cards.duplicates_chosen.connect(self._context_menus.show_duplicates)
        cards.menu_wanted.connect(self._context_menus.show_for_story)
        sidebar.menu_wanted.connect(self._context_menus.show_for_sidebar)
        sidebar.dropped.connect(self.feed_actions.move)
        for box in (header.search, sidebar.filter):
            _shortcut_within(box, "Down").activated.connect(box.returnPressed)
        delete = _shortcut_within(sidebar.saved, "Del")
        delete.setAutoRepeat(False)
        delete.activated.connect(self.rule_actions.delete_saved_river)

    def _connect_commands(self) -> None:
        for changed in (
            self.context.preferences_changed,
            self.navigation.view_shown,
            self.panes.arranged,
            self.catalogue.changed,
            self.river.filled,
            self.sidebar.feeds.itemSelectionChanged,
            self.toast.undos_changed,
        ):
            changed.connect(self.commands.update)
        for clicked, name in (
            (self.sidebar.status.health_wanted, "health"),
            (self.header.sidebar_button.clicked, "sidebar"),
            (self.header.refresh.clicked, "refresh"),
            (self.header.add.clicked, "add"),
        ):
            clicked.connect(self.commands.actions[name].trigger)

    def offer(self, offered: str) -> None:
        """Offer to import an OPML file, or to subscribe to a URL."""
        if source := drops.as_opml(offered):
            show.import_opml(self.context, self, source)
        else:
            self.feed_actions.add_feed(offered)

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
            self.offer(offered)

    def _show_title(self) -> None:
        view = self.navigation.base_view
        title = title_of(view, self.catalogue)
        self.header.title.setText(title)
        escaped = title.replace("[*]", "[*][*]")  # Qt reads "[*]" as its placeholder for unsaved changes
        self.setWindowTitle("Towpath" if view == RIVER else _("{view} – Towpath").format(view=escaped))

    def _feeds_changed(self) -> None:
        if not self.catalogue.has(self.navigation.base_view):
            self.navigation.show_view(RIVER)
        self._show_title()

    def _run_empty_action(self, action: EmptyAction) -> None:
        navigation, feeds, view = self.navigation, self.feed_actions, self.navigation.base_view
        handlers: dict[EmptyAction, Callable[[], None]] = {
            EmptyAction.CLEAR_SEARCH: navigation.clear_search,
            EmptyAction.SEARCH_RIVER: navigation.search_everything,
            EmptyAction.SHOW_SEEN: lambda: navigation.set_only_unseen(False),
            EmptyAction.GO_TO_RIVER: lambda: navigation.show_view(RIVER),
            EmptyAction.ADD_FEED: feeds.add_feed,
            EmptyAction.REFRESH: lambda: feeds.refresh(None if view == RIVER else [view]),
            EmptyAction.FEED_HEALTH: feeds.show_health,
            EmptyAction.MANAGE_RULES: self.rule_actions.manage,
            EmptyAction.RELOAD: self.river.reload_view,
        }
        handlers[action]()


def _shortcut_within(widget: QWidget, key: str) -> QShortcut:
    return QShortcut(QKeySequence(key), widget, context=Qt.ShortcutContext.WidgetShortcut)
