"""The sidebar: the fixed views, saved rivers, labels, folders and feeds, and the status line."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QItemSelectionModel, QPoint, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QLineEdit, QTreeWidgetItem, QVBoxLayout, QWidget

from towpath.gui.catalogue import Catalogue
from towpath.gui.context import Context
from towpath.gui.image_loader import ImageLoader
from towpath.gui.runtime.reloader import Reloader
from towpath.gui.sidebar.delegate import KEY, ROW_HEIGHT, SidebarDelegate
from towpath.gui.sidebar.status import Status
from towpath.gui.sidebar.tree import SidebarRow, Tree
from towpath.gui.theme.fonts import SEMIBOLD, font
from towpath.gui.view_names import FAVOURITES, MUTED, RIVER, STARRED, feed_key, key_of, title_of, view_of
from towpath.gui.widgets import formatting
from towpath.gui.widgets.basic import Label, plain_tooltip
from towpath.model.feeds import Feed, Folder, ScheduleReason
from towpath.model.rules import RuleKind
from towpath.model.stories import View
from towpath.model.translation import _, ngettext

FILTER_FROM = 12  # the number of feeds from which the filter box is shown
ROWS_AT_ONCE = 100
MOST_SAVED_ROWS = 5  # with more saved rivers or labels than this, their list may scroll
OTHER_ROWS = 6  # the headings, the filter box and the status, as a number of rows
OPEN_FOLDERS = "open-folders"


class Sidebar(QFrame):
    view_chosen = Signal(View)
    river_wanted = Signal()
    clicked_one = Signal()
    menu_wanted = Signal(QPoint)
    dropped = Signal(list, object)  # the dragged views, and the id of the target folder or None

    def __init__(self, context: Context, images: ImageLoader, catalogue: Catalogue, parent: QWidget) -> None:
        super().__init__(parent)
        self._context = context
        self._catalogue = catalogue
        self._shown = key_of(RIVER)
        self._annotations: dict[str, tuple[QTreeWidgetItem, list[str], int]] = {}
        self._open: set[str] = set(context.library.settings.remembered(OPEN_FOLDERS, []))
        self._ignore_signals = False
        self._annotator = Reloader(context, self, self._annotate_the_rest, rest=0.1)
        self.setProperty("kind", "panel")
        self.setAccessibleName(_("Sidebar"))
        self.setMinimumWidth(180)

        self.fixed = Tree(_("Views"), SidebarDelegate(context, images, catalogue))
        self.saved = Tree(_("Saved rivers"), SidebarDelegate(context, images, catalogue))
        self.labels = Tree(_("Labels"), SidebarDelegate(context, images, catalogue))
        self.feeds = Tree(_("Feeds"), SidebarDelegate(context, images, catalogue))
        self.feeds.setSelectionMode(Tree.SelectionMode.ExtendedSelection)
        self.feeds.setDragEnabled(True)
        self.feeds.setDropIndicatorShown(False)
        self.feeds.itemExpanded.connect(self._remember_expansion)
        self.feeds.itemCollapsed.connect(self._remember_expansion)
        self.trees = (self.fixed, self.saved, self.labels, self.feeds)
        for tree in self.trees:
            tree.setAcceptDrops(tree in (self.fixed, self.feeds))
            tree.end_passed.connect(lambda step, tree=tree: self._move_to_next_tree(tree, step))
            tree.itemSelectionChanged.connect(lambda tree=tree: self._selected_in(tree))
            tree.river_wanted.connect(self.river_wanted)
            tree.clicked.connect(self._clicked)
            tree.menu_wanted.connect(self.menu_wanted)
            tree.dropped.connect(self._dropped)
        self._saved_heading, self._heading = _heading(_("Saved rivers")), _heading(_("Feeds"))
        self._labels_heading = _heading(_("Labels"))
        self.filter = QLineEdit()
        self.filter.setPlaceholderText(_("Filter feeds"))
        self.filter.setClearButtonEnabled(True)
        self.filter.setAccessibleName(_("Filter feeds"))
        self.filter.setProperty("kind", "search")
        self.filter.setFont(font(13))
        self.filter.textChanged.connect(self._rebuild)
        self.filter.returnPressed.connect(self._enter_first_match)
        self.no_match = Label(_("No feed or folder has that name."), tone="muted", size=13, wrap=True)
        self.no_match.setContentsMargins(20, 8, 20, 0)
        self.status = Status(context, catalogue)
        self._lay_out()

        catalogue.changed.connect(self._rebuild)
        catalogue.counted.connect(self._annotate)
        context.theme.changed.connect(self._repaint)
        images.ready_for.connect(self._icon_loaded)
        context.preferences_changed.connect(self._preferences_changed)
        self._rebuild()

    def _lay_out(self) -> None:
        around_filter = QVBoxLayout()
        around_filter.setContentsMargins(10, 0, 10, 4)
        around_filter.addWidget(self.filter)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 10, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.fixed)
        column.addWidget(self._saved_heading)
        column.addWidget(self.saved)
        column.addWidget(self._labels_heading)
        column.addWidget(self.labels, 100)  # before the feeds, up to the height that `_fit_labels` allows
        column.addWidget(self._heading)
        column.addLayout(around_filter)
        column.addWidget(self.no_match)
        column.addWidget(self.feeds, 1)
        column.addWidget(self.status)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_labels()

    def selection(self) -> list[View]:
        """The selected feeds and folders, or else the view that is shown."""
        return [view_of(key) for key in self.feeds.selected_keys() or [self._shown]]

    def show_view(self, view: View) -> None:
        key = key_of(view)
        if key == self._shown and [each for tree in self.trees for each in tree.selected_keys()] == [key]:
            return
        self._shown = key
        self._list_views()
        with self._ignoring_signals():
            self._select([key])
        for tree in (self.labels, self.feeds):
            if item := tree.items.get(key):
                tree.scrollToItem(item)

    def focus_views(self) -> None:
        holding = next((tree for tree in self.trees if self._shown in tree.items), self.fixed)
        holding.setFocus(Qt.FocusReason.TabFocusReason)

    def focus_filter(self) -> None:
        self.filter.show()
        self.filter.setFocus()
        self.filter.selectAll()

    @contextmanager
    def _ignoring_signals(self) -> Iterator[None]:
        self._ignore_signals = True
        try:
            yield
        finally:
            self._ignore_signals = False

    def _wanted_rows(self) -> list[SidebarRow]:
        catalogue, terms = self._catalogue, self.filter.text().casefold().split()

        def matches(*names: str) -> bool:
            return all(term in " ".join(names).casefold() for term in terms)

        feeds, folders = list(catalogue.feeds.values()), list(catalogue.folders.values())
        if terms:
            paths: dict[int | None, tuple[str, ...]] = {folder.id: folder.path for folder in folders}
            feeds = [feed for feed in feeds if matches(feed.title, *paths.get(feed.folder_id, ()))]
            holding = {feed.folder_id for feed in feeds} | {each for each in paths if matches(*paths[each])}
            needed = {outer for folder_id in holding for outer in catalogue.lineage(folder_id)}
            folders = [folder for folder in folders if folder.id in needed]
        keys: dict[int | None, str] = {folder.id: key_of(View(folder_id=folder.id)) for folder in folders}
        return [
            SidebarRow(keys[folder.id], folder.name, keys.get(folder.parent_id)) for folder in folders
        ] + [SidebarRow(feed_key(feed.id), feed.title, keys.get(feed.folder_id)) for feed in feeds]

    def _list_views(self) -> None:
        catalogue = self._catalogue
        fixed = [RIVER, FAVOURITES, STARRED]
        if catalogue.rules_of(RuleKind.MUTE) or self._shown == key_of(MUTED):
            fixed.append(MUTED)
        rivers = sorted(catalogue.rules_of(RuleKind.RIVER), key=lambda rule: rule.name.casefold())
        saved = [View(river_id=rule.id) for rule in rivers]
        labels = [View(label_id=label_id) for label_id in catalogue.labels]
        for tree, views in ((self.fixed, fixed), (self.saved, saved), (self.labels, labels)):
            with self._ignoring_signals():
                changed = tree.set_rows(
                    [SidebarRow(key_of(view), title_of(view, catalogue)) for view in views]
                )
                if changed and not self.feeds.selected_keys():
                    self._select([self._shown])
            tree.setFixedHeight(ROW_HEIGHT * min(len(views), MOST_SAVED_ROWS))
        for part in (self._saved_heading, self.saved):
            part.setVisible(bool(rivers))
        for part in (self._labels_heading, self.labels):
            part.setVisible(bool(labels))
        for item in self.labels.items.values():
            item.setToolTip(0, plain_tooltip(item.text(0)))
        self._fit_labels()

    def _fit_labels(self) -> None:
        """The labels take the room that the feeds do not need, and give way in a low window."""
        others = len(self._catalogue.feeds) + len(self._catalogue.folders) + OTHER_ROWS
        room = (self.height() - self.fixed.height() - self.saved.height()) // ROW_HEIGHT - others
        rows = min(len(self.labels.items), max(MOST_SAVED_ROWS, room))
        self.labels.setMinimumHeight(ROW_HEIGHT * bool(rows))
        self.labels.setMaximumHeight(ROW_HEIGHT * rows)

    def _rebuild(self) -> None:
        self._list_views()
        rows, tree, filtering = self._wanted_rows(), self.feeds, bool(self.filter.text().strip())
        self._heading.setVisible(bool(rows) or filtering)
        self.no_match.setVisible(filtering and not rows)
        self.filter.setVisible(
            len(self._catalogue.feeds) >= FILTER_FROM or filtering or self.filter.hasFocus()
        )
        tree.setFocusPolicy(Qt.FocusPolicy.StrongFocus if rows else Qt.FocusPolicy.NoFocus)
        selected, scrolled = tree.selected_keys(), tree.verticalScrollBar().value()
        with self._ignoring_signals():
            changed = tree.set_rows(rows)
            if changed:
                tree.setAutoScroll(False)
                self._select(selected if len(selected) > 1 else [self._shown])
                tree.setAutoScroll(True)
            self._expand_folders(filtering)
        if changed:
            tree.doItemsLayout()
            tree.verticalScrollBar().setValue(scrolled)
        self._annotate()

    def _expand_folders(self, everything: bool) -> None:
        for folder_id in self._catalogue.folders:
            if item := self.feeds.items.get(key := key_of(View(folder_id=folder_id))):
                item.setExpanded(everything or key in self._open)

    def _annotate(self) -> None:
        """Set the rows' tooltips and accessible descriptions. Qt also repaints each row that changes."""
        keys = [*self.fixed.items, *self.feeds.items]
        self._annotate_rows(keys[:ROWS_AT_ONCE])
        if len(keys) > ROWS_AT_ONCE:  # the rest are done in batches, so that painting is not held up
            self._annotator.request()

    async def _annotate_the_rest(self) -> None:
        keys = [*self.fixed.items, *self.feeds.items]
        for start in range(0, len(keys), ROWS_AT_ONCE):
            self._annotate_rows(keys[start : start + ROWS_AT_ONCE])
            await asyncio.sleep(0)

    def _annotate_rows(self, keys: list[str]) -> None:
        for key in keys:
            if (item := self.feeds.items.get(key) or self.fixed.items.get(key)) is None:
                continue
            view = view_of(key)
            subject, unseen = self._catalogue.subject(view), self._catalogue.unseen(view)
            remarks = _remarks(subject)
            noted = self._annotations.get(key)
            if noted and noted[0] is item and noted[1:] == (remarks, unseen):
                continue
            self._annotations[key] = (item, remarks, unseen)
            state = _("Has unseen stories") if unseen else ""
            if unseen and self._context.preferences.show_counts:
                state = ngettext("{count} unseen", "{count} unseen", unseen).format(
                    count=formatting.capped_count(unseen)
                )
            item.setData(
                0, Qt.ItemDataRole.AccessibleDescriptionRole, ". ".join(filter(None, (state, *remarks)))
            )
            if subject:
                item.setToolTip(0, plain_tooltip("\n".join((item.text(0), *remarks))))

    def _preferences_changed(self) -> None:
        self._annotations = {}
        self._annotate()
        self._repaint()

    def _icon_loaded(self, subject: str | int | None) -> None:
        if subject is None:
            self._repaint()
        elif isinstance(subject, int) and (item := self.feeds.items.get(feed_key(subject))):
            self.feeds.viewport().update(self.feeds.visualItemRect(item))

    def _repaint(self) -> None:
        for tree in self.trees:
            tree.viewport().update()

    def _select(self, keys: list[str]) -> None:
        for tree in self.trees:
            tree.clearSelection()
            for item in filter(None, map(tree.items.get, keys)):
                tree.setCurrentItem(item, 0, QItemSelectionModel.SelectionFlag.Select)

    def _selected_in(self, tree: Tree) -> None:
        keys = tree.selected_keys()
        if self._ignore_signals or not keys:
            return
        with self._ignoring_signals():
            for other in self.trees:
                if other is not tree:
                    other.clearSelection()
        if len(keys) == 1 and keys[0] != self._shown:
            self._shown = keys[0]
            self.view_chosen.emit(view_of(keys[0]))

    def _clicked(self) -> None:
        if len(self.selection()) == 1:
            self.clicked_one.emit()

    def _move_to_next_tree(self, left: Tree, step: int) -> None:
        for tree in self.trees[self.trees.index(left) :: step][1:]:
            if item := tree.topLevelItem(0 if step > 0 else tree.topLevelItemCount() - 1):
                tree.setFocus(Qt.FocusReason.TabFocusReason)
                tree.setCurrentItem(item, 0, QItemSelectionModel.SelectionFlag.ClearAndSelect)
                return

    def _enter_first_match(self) -> None:
        items = self.feeds.items.values()
        if item := next((each for each in items if not each.childCount()), None):
            self.feeds.setFocus(Qt.FocusReason.TabFocusReason)
            self.feeds.setCurrentItem(item, 0, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def _remember_expansion(self, item: QTreeWidgetItem) -> None:
        if not self._ignore_signals and not self.filter.text().strip():
            (self._open.add if item.isExpanded() else self._open.discard)(item.data(0, KEY))
            self._context.save(self._context.library.settings.remember(OPEN_FOLDERS, sorted(self._open)))

    def _dropped(self, views: list[View], target: View | None) -> None:
        self.dropped.emit(views, self._catalogue.folder_id_of(target))


def _heading(text: str) -> Label:
    heading = Label(text, tone="muted", size=12, weight=SEMIBOLD)
    heading.setContentsMargins(20, 18, 20, 6)
    return heading


def _remarks(subject: Feed | Folder | None) -> list[str]:
    remarks = [_("Favourite")] if subject and subject.favourite else []
    remarks += [_("Kept out of the main river")] if subject and subject.effective.apart else []
    if isinstance(subject, Feed):
        remarks += [_("Has left its reading list")] if subject.reason is ScheduleReason.LEFT_LIST else []
        remarks += [subject.error] if subject.error else []
    elif subject and subject.follows:
        remarks += filter(None, (_("Follows a reading list"), subject.follows.error))
    return remarks
