"""Builds the window's actions and commands, and connects the panes to them."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from towpath.gui.actions import menus
from towpath.gui.actions.bulk_marking import BulkMarking
from towpath.gui.actions.command_registry import Commands
from towpath.gui.actions.context_menus import ContextMenus
from towpath.gui.actions.feed_actions import FeedActions
from towpath.gui.actions.history import History
from towpath.gui.actions.label_actions import LabelActions
from towpath.gui.actions.navigation import Navigation
from towpath.gui.actions.next_unseen import NextUnseen
from towpath.gui.actions.rule_actions import RuleActions
from towpath.gui.actions.story_actions import StoryActions
from towpath.gui.dialogs.feeds.add_feed import AddFeedDialog
from towpath.gui.dialogs.help.search_tips import SearchTipsDialog
from towpath.gui.dialogs.imports.import_dialog import start_import
from towpath.gui.river.empty import EmptyAction
from towpath.gui.view_names import RIVER
from towpath.gui.window import drops
from towpath.gui.window.main_window import MainWindow


class WindowActions(QObject):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self.window = window
        context, catalogue, river, panes = window.context, window.catalogue, window.river, window.panes
        self.story_actions = StoryActions(context, window.images, river, panes)
        self.navigation = Navigation(context, panes, window.sidebar, window.header, river, self.story_actions)
        self.history = History(window, self.navigation, self.story_actions)
        self.feed_actions = FeedActions(context, catalogue, self.navigation, window)
        self.rule_actions = RuleActions(context, catalogue, self.navigation, river)
        self.label_actions = LabelActions(context, catalogue, self.navigation, window)
        self.commands = Commands(window, window.menus)
        self._add_menus(window)
        self._connect_panes(window)
        self._connect_commands(window)
        self._feeds_changed()
        self.commands.update()

    def _add_menus(self, window: MainWindow) -> None:
        commands, context, navigation = self.commands, window.context, self.navigation
        stories, feeds, rules = self.story_actions, self.feed_actions, self.rule_actions
        unseen = NextUnseen(context, window.catalogue, navigation, self.history, stories, window.river)
        marking = BulkMarking(context, navigation, stories, window.river)
        menus.add_file_menu(commands, context, window, feeds, window.quit_wanted.emit)
        menus.add_edit_menu(commands, context, window, navigation, rules, self.label_actions, window.toast)
        menus.add_layouts_to_view_menu(commands, window.river)
        menus.add_view_menu(commands, context, navigation, stories)
        menus.add_go_menu(commands, navigation, self.history, stories, unseen, window.river)
        menus.add_story_menu(commands, stories, marking, window.river.cards)
        menus.add_feeds_menu(commands, feeds, self.label_actions, window.river, window.sidebar.feeds)
        menus.add_help_menu(commands, context, window)
        self._context_menus = ContextMenus(commands, window.catalogue, navigation, stories, feeds, rules)

    def _connect_panes(self, window: MainWindow) -> None:
        header, sidebar, cards = window.header, window.sidebar, window.river.cards
        window.catalogue.changed.connect(self._feeds_changed)
        self.navigation.view_shown.connect(lambda: window.show_title(self.navigation.base_view))
        window.river.empty.action_chosen.connect(self._run_empty_action)
        window.search_bar.rule_wanted.connect(self.rule_actions.add_from_search)
        window.search_bar.tips_wanted.connect(lambda: SearchTipsDialog(window.context, window).present())
        window.river.import_wanted.connect(lambda path: start_import(window.context, window, path))
        window.context.view_wanted.connect(self.navigation.go_to)
        window.river.feed_wanted.connect(lambda url: AddFeedDialog(window.context, window, url).present())
        window.dropped.connect(self.offer)
        header.unseen.follow(window.river)
        header.unseen.clicked.connect(lambda: self._context_menus.show_for_unseen(header.unseen))
        cards.unmute_chosen.connect(self.rule_actions.unmute)
        cards.duplicates_chosen.connect(self._context_menus.show_duplicates)
        cards.menu_wanted.connect(self._context_menus.show_for_story)
        sidebar.menu_wanted.connect(self._context_menus.show_for_sidebar)
        sidebar.dropped.connect(self.feed_actions.move)
        for box in (header.search, sidebar.filter):
            _shortcut_within(box, "Down").activated.connect(box.returnPressed)
        for tree, run in (
            (sidebar.saved, self.rule_actions.delete_saved_river),
            (sidebar.labels, self.label_actions.delete),
        ):
            delete = _shortcut_within(tree, "Del")
            delete.setAutoRepeat(False)
            delete.activated.connect(run)

    def _connect_commands(self, window: MainWindow) -> None:
        for changed in (
            window.context.preferences_changed,
            self.navigation.view_shown,
            self.history.changed,
            window.panes.arranged,
            window.catalogue.changed,
            window.river.filled,
            window.river.layout_changed,
            window.sidebar.feeds.itemSelectionChanged,
            window.toast.undos_changed,
        ):
            changed.connect(self.commands.update)
        for clicked, name in (
            (window.sidebar.status.health_wanted, "health"),
            (window.header.sidebar_button.clicked, "sidebar"),
            (window.header.refresh.clicked, "refresh"),
            (window.header.add.clicked, "add"),
        ):
            clicked.connect(self.commands.actions[name].trigger)

    def offer(self, offered: str) -> None:
        """Offer to import a file, or to subscribe to a URL."""
        if source := drops.as_import(offered):
            start_import(self.window.context, self.window, source)
        else:
            self.feed_actions.add_feed(offered)

    def _feeds_changed(self) -> None:
        catalogue = self.window.catalogue
        if catalogue.loaded and not catalogue.has(self.navigation.base_view):
            self.navigation.show_view(RIVER)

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
            EmptyAction.RELOAD: self.window.river.reload_view,
        }
        handlers[action]()


def _shortcut_within(widget: QWidget, key: str) -> QShortcut:
    return QShortcut(QKeySequence(key), widget, context=Qt.ShortcutContext.WidgetShortcut)
