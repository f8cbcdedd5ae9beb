"""The main window. It joins the parts together, and leaves the work to them."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from functools import cached_property
from gettext import gettext as _
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QMainWindow, QVBoxLayout, QWidget

from towpath.gui.actions.menu_bar import empty_menus
from towpath.gui.actions.refresh import refresh
from towpath.gui.actions.story_actions import StoryActions
from towpath.gui.catalogue import Catalogue
from towpath.gui.context import Context
from towpath.gui.dialogs import show
from towpath.gui.image_loader import ImageLoader
from towpath.gui.river.empty import EmptyAction
from towpath.gui.river.pane import RiverPane
from towpath.gui.sidebar.sidebar import Sidebar
from towpath.gui.view_names import RIVER, key_of, title_of, view_of
from towpath.gui.window import drops
from towpath.gui.window.banner import Banner
from towpath.gui.window.header import Header
from towpath.gui.window.panes import Panes
from towpath.gui.window.search_bar import SearchBar
from towpath.gui.window.toast import Toast
from towpath.model.feeds import Feed
from towpath.model.rules import RuleKind
from towpath.model.stories import View

if TYPE_CHECKING:
    from towpath.gui.actions.menus import Menus
    from towpath.gui.actions.rule_actions import RuleActions


class MainWindow(QMainWindow):
    """It can be painted as soon as it is made, and used once `add_commands` has been called."""

    closed = Signal()
    quit_wanted = Signal()
    view_shown = Signal()

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.context = context
        settings = context.library.settings
        self.only_unseen: bool = settings.remembered("only-unseen", False)
        self._place = view_of(settings.remembered("view", ""))  # the view, before search and "Only unseen"

        images = ImageLoader(context)
        images.setParent(self)
        self.catalogue = Catalogue(context, self)
        # From the outside in: a widget that is given a new parent is styled afresh, with all that it holds.
        self.panes = Panes(self)
        self.setCentralWidget(self.panes)
        self.sidebar = Sidebar(context, images, self.catalogue, self.panes)
        middle = QWidget(self.panes)
        middle.setMinimumWidth(300)
        self.panes.hold(self.sidebar, middle)
        self.header = Header(context, middle)
        self.banner = Banner(context, middle)
        self.search_bar = SearchBar(context, middle)
        self.river = RiverPane(context, images, self.catalogue, self._view(), middle)
        self.search_bar.follow(self.river)
        column = QVBoxLayout(middle)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        for part in (self.header, self.banner, self.search_bar, self.river):
            column.addWidget(part)
        self.reading = StoryActions(context, images, self.river, self.panes)
        self.toast = Toast(context, self)
        self._menu_bar = empty_menus(self)
        self._join_parts()
        self.closed.connect(images.release)

        self.setAcceptDrops(True)
        self.setMinimumSize(360, 360)
        self.resize(QSize(1240, 820).boundedTo(self.screen().availableSize() * 0.92))
        self._show()
        self.river.setFocus()

    @cached_property
    def taming(self) -> "RuleActions":
        from towpath.gui.actions.rule_actions import RuleActions

        return RuleActions(self)

    @cached_property
    def menus(self) -> "Menus":
        from towpath.gui.actions.menus import Menus

        return Menus(self, self._menu_bar)

    def add_commands(self) -> None:
        """What the menus, the keys and the header's buttons do. Calling it again does no harm."""
        self.menus.update()

    def _join_parts(self) -> None:
        header, sidebar = self.header, self.sidebar
        self.river.filled.connect(self.catalogue.start, Qt.ConnectionType.SingleShotConnection)
        self.catalogue.changed.connect(self._feeds_changed)
        self.panes.arranged.connect(lambda: header.offer_sidebar(sidebar.isHidden() or self.panes.crowded))
        sidebar.view_chosen.connect(self.show_view)
        sidebar.entered.connect(self._enter_river)
        sidebar.clicked_one.connect(lambda: self._enter_river() if self.panes.crowded else None)
        header.searched.connect(self._show)
        header.search.returnPressed.connect(self._enter_river)
        for box in (header.search, sidebar.filter):
            down = QShortcut(QKeySequence("Down"), box)
            down.setContext(Qt.ShortcutContext.WidgetShortcut)
            down.activated.connect(box.returnPressed)
        header.only_unseen.clicked.connect(lambda: self.show_only_unseen(False))
        self.river.empty.way_chosen.connect(self._take_way)

    def show_view(self, view: View) -> None:
        self._place = view
        self.header.search.clear()
        self._remember("view", key_of(view))
        self._show()

    def go_to(self, view: View) -> None:
        """From wherever the focus is, so that the reading keys work at once."""
        self.show_view(view)
        self._enter_river()

    def clear_search(self) -> None:
        self.header.search.clear()
        self._enter_river()

    def manage_rules(self) -> None:
        show.manage_rules(self.context, self, RuleKind.MUTE if self._place.muted else RuleKind.RIVER)

    def show_only_unseen(self, only: bool) -> None:
        self.only_unseen = only
        self._remember("only-unseen", only)
        self._show()

    def show_sidebar(self, shown: bool) -> None:
        self.panes.show_sidebar(shown)
        if shown:
            self.sidebar.focus_views()
        elif not self.reading.story:
            self.river.setFocus()

    def focus_search(self) -> None:
        if not self.header.isVisible():
            self.panes.put_sidebar_away()
            self.reading.close()
        self.header.search.setFocus()
        self.header.search.selectAll()

    def focus_filter(self) -> None:
        self.panes.show_sidebar(True)
        self.sidebar.focus_filter()

    def go_back(self) -> None:
        search, filter_box = self.header.search, self.sidebar.filter
        if filter_box.hasFocus():
            filter_box.clear()
        elif self.reading.story and not search.hasFocus():
            self.reading.close()
        else:
            search.clear()
        self._enter_river()

    def go_to_date(self) -> None:
        def go(day: date) -> None:
            self.river.go_to(datetime.combine(day + timedelta(days=1), time()).astimezone())

        show.go_to_date(self.context, self, go)

    def add_feed(self, address: str = "") -> None:
        folder = None if self._place.folder_id is None else self.catalogue.folders.get(self._place.folder_id)
        show.add_feed(self.context, self, address, folder).subscribed.connect(self._subscribed)

    def offer(self, offered: str) -> None:
        """Offer to import an OPML file, or to subscribe to an address."""
        if source := drops.as_feed_list(offered):
            show.import_opml(self.context, self, source)
        else:
            self.add_feed(offered)

    def refresh(self, views: Sequence[View] | None = None) -> None:
        feed_ids = {feed.id for view in views or () for feed in self.catalogue.feeds_in(view)}
        self.context.run(refresh(self.context, list(feed_ids) if views else None))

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

    def _view(self) -> View:
        # What is starred or searched for has nearly always been seen, and Favourites is only ever unseen.
        place, query = self._place, self.header.search.text().lstrip()
        only_unseen = self.only_unseen and not (place.starred or place.favourites or place.muted or query)
        return replace(self._place, query=query, only_unseen=only_unseen)

    def _show(self) -> None:
        view = self._view()
        if key_of(view) != key_of(self.river.view):
            self.reading.close()
        self.river.show_view(view)
        self.sidebar.show_view(view)
        self.header.only_unseen.setVisible(view.only_unseen)
        self._show_title()
        self.view_shown.emit()

    def _show_title(self) -> None:
        title = title_of(self._place, self.catalogue)
        self.header.title.setText(title)
        named = _("{view} – Towpath").format(
            view=title.replace("[*]", "[*][*]")
        )  # Qt's mark for unsaved work
        self.setWindowTitle("Towpath" if self._place == RIVER else named)

    def _feeds_changed(self) -> None:
        if not self.catalogue.has(self._place):
            self.show_view(RIVER)
        self._show_title()

    def _subscribed(self, feed: Feed) -> None:
        async def show() -> None:
            await self.catalogue.load()
            if len(self.catalogue.feeds) > 1 and feed.id in self.catalogue.feeds:
                # Its stories take their places by date, which may be far down the river.
                self.show_view(View(feed_id=feed.id))

        self.context.run(show(), self)

    def _enter_river(self) -> None:
        self._show()
        self.panes.put_sidebar_away()
        self.river.setFocus()

    def _take_way(self, way: EmptyAction) -> None:
        match way:
            case EmptyAction.CLEAR_SEARCH:
                self.clear_search()
            case EmptyAction.SEARCH_RIVER:
                self._place = RIVER
                self._show()
            case EmptyAction.SHOW_SEEN:
                self.show_only_unseen(False)
            case EmptyAction.GO_TO_RIVER:
                self.show_view(RIVER)
            case EmptyAction.ADD_FEED:
                self.add_feed()
            case EmptyAction.REFRESH:
                self.refresh(None if self._place == RIVER else [self._place])
            case EmptyAction.FEED_HEALTH:
                show.feed_health(self.context, self)
            case EmptyAction.MANAGE_RULES:
                self.manage_rules()
            case EmptyAction.READ_AGAIN:
                self.river.reload_view()

    def _remember(self, name: str, value: object) -> None:
        self.context.save(self.context.library.settings.remember(name, value))
