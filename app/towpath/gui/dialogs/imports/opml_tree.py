"""The feeds of an imported file, with a tick box for each that is new, and what was skipped."""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPalette, QResizeEvent
from PySide6.QtWidgets import (
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeWidget,
    QTreeWidgetItem,
    QTreeWidgetItemIterator,
)

from towpath.formats.urls import for_display, site_name, split_credentials
from towpath.gui.runtime.timers import once
from towpath.gui.theme.fonts import SEMIBOLD, font
from towpath.gui.theme.theme import Theme
from towpath.gui.widgets import formatting
from towpath.gui.widgets.basic import plain_tooltip
from towpath.gui.widgets.row_list import Index
from towpath.model.documents import ListedFeed, OpmlList, Skipped
from towpath.model.translation import _, ngettext

EXPAND_UP_TO = 5  # a larger group starts collapsed, so that it does not hide the new feeds

_Path = tuple[str, ...]


class OpmlTree(QTreeWidget):
    ticked = Signal()

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._listed = OpmlList()
        self._known: list[ListedFeed] = []
        self._boxes: list[tuple[ListedFeed, QTreeWidgetItem]] = []
        self._outermost: list[QTreeWidgetItem] = []
        self.setAccessibleName(_("Feeds in the list"))
        self.setHeaderLabels([_("Name"), _("Address or reason")])
        self.setHeaderHidden(True)
        self.setUniformRowHeights(True)
        self.setItemDelegateForColumn(1, _MutedDelegate(theme, self))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFont(font(13))
        # Ticking a folder emits one signal for each feed in it.
        debounce = once(self, 0, self.ticked.emit)
        self.itemChanged.connect(lambda: debounce.start())

    def show_list(
        self,
        listed: OpmlList,
        subscribed: Container[str],
        unticked: Container[str],
        skipped_stories: Mapping[str, int],
    ) -> None:
        self._listed, self._known, self._boxes = listed, [], []
        folders: dict[_Path, QTreeWidgetItem] = {(): QTreeWidgetItem()}
        urls: set[str] = set()
        known_items = []
        for feed in listed.feeds:
            url = _url(feed)
            if feed.url in subscribed or url in urls:
                self._known.append(feed)
                why = _("You are subscribed.") if feed.url in subscribed else _("It is listed twice.")
                known_items.append(_item(_name(feed), why))
            else:
                item = _item(_name(feed), url.partition("://")[2])
                item.setCheckState(0, Qt.CheckState.Unchecked if url in unticked else Qt.CheckState.Checked)
                _folder(folders, feed.folder).addChild(item)
                self._boxes.append((feed, item))
            urls.add(url)
        self.clear()
        self._outermost = folders[()].takeChildren()
        self.addTopLevelItems(self._outermost)
        self.expandAll()
        self._add_group(_("Already there ({count})"), len(known_items), known_items)
        self._add_skipped(listed.skipped, skipped_stories)
        self.setCurrentIndex(self.model().index(0, 0))

    def show_skipped(self, feeds: Sequence[Skipped], stories: Mapping[str, int]) -> None:
        self._boxes, self._outermost = [], []
        self.clear()
        self._add_skipped(feeds, stories)

    def row_count(self, most: int) -> int:
        """Count the rows up to `most`, including those of collapsed groups."""
        rows, count = QTreeWidgetItemIterator(self), 0
        while count < most and rows.value():
            rows += 1
            count += 1
        return count

    def tick_all(self, ticked: bool) -> None:
        for item in self._outermost:  # Qt applies a folder's state to its children
            item.setCheckState(0, Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)

    def offered(self) -> int:
        return len(self._boxes)

    def ticked_feeds(self) -> list[ListedFeed]:
        return [feed for feed, item in self._boxes if item.checkState(0) == Qt.CheckState.Checked]

    def unticked_urls(self) -> set[str]:
        return {_url(feed) for feed, _item in self._boxes} - set(map(_url, self.ticked_feeds()))

    def choice(self) -> OpmlList:
        """Return the list without the unticked feeds, and without the folders that this leaves empty."""
        ticked_feeds, unticked_urls = self.ticked_feeds(), self.unticked_urls()
        feeds = (*ticked_feeds, *(feed for feed in self._known if _url(feed) not in unticked_urls))
        emptied = _folders_of(self._listed.feeds) - _folders_of(feeds)
        folders = tuple(path for path in self._listed.folders if emptied.isdisjoint(_lineage(path)))
        following = tuple(
            replace(each, declined=(*each.declined, *unticked_urls))
            for each in self._listed.following
            if each.folder not in emptied
        )
        return replace(self._listed, feeds=feeds, folders=folders, following=following)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # The tick box is in the first column, whichever was clicked last.
        if event.key() == Qt.Key.Key_Space and self.currentColumn() > 0 and (item := self.currentItem()):
            self.setCurrentItem(item, 0)
        super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.setColumnWidth(0, self.viewport().width() * 45 // 100)

    def _add_skipped(self, feeds: Sequence[Skipped], stories: Mapping[str, int]) -> None:
        """`stories` has a count for each reason."""
        items = [_item(each.name, each.reason) for each in feeds]
        for reason, count in stories.items():
            name = ngettext("{count} item", "{count} items", count)
            items.append(_item(name.format(count=formatting.number(count)), reason))
        self._add_group(_("Skipped ({count})"), len(feeds) + sum(stories.values()), items)

    def _add_group(self, name: str, count: int, items: list[QTreeWidgetItem]) -> None:
        if items:
            heading = QTreeWidgetItem([name.format(count=formatting.number(count))])
            heading.setFont(0, font(13, SEMIBOLD))
            heading.addChildren(items)
            self.insertTopLevelItem(0, heading)
            heading.setExpanded(len(items) <= EXPAND_UP_TO or not self._boxes)


class _MutedDelegate(QStyledItemDelegate):
    def __init__(self, theme: Theme, tree: QTreeWidget) -> None:
        super().__init__(tree)
        self._theme = theme

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        palette: QPalette = option.palette  # type: ignore[attr-defined, unused-ignore]
        palette.setColor(QPalette.ColorRole.Text, QColor(self._theme.colours.muted))


def _item(name: str, detail: str) -> QTreeWidgetItem:
    item = QTreeWidgetItem([name, detail])
    item.setToolTip(1, plain_tooltip(detail))
    return item


def _folder(folders: dict[_Path, QTreeWidgetItem], path: _Path) -> QTreeWidgetItem:
    if path not in folders:
        item = folders[path] = QTreeWidgetItem(_folder(folders, path[:-1]), [path[-1]])
        item.setFont(0, font(13, SEMIBOLD))
        item.setFlags(item.flags() | Qt.ItemFlag.ItemIsAutoTristate)
    return folders[path]


def _name(feed: ListedFeed) -> str:
    name = feed.title or site_name(feed.url)
    return for_display(name) if "://" in name else name  # some exporters use the URL as the title


def _url(feed: ListedFeed) -> str:
    return split_credentials(feed.url)[0]


def _lineage(path: _Path) -> list[_Path]:
    """Return the path and those of all its ancestors."""
    return [path[:depth] for depth in range(1, len(path) + 1)]


def _folders_of(feeds: Iterable[ListedFeed]) -> set[_Path]:
    return {each for path in {feed.folder for feed in feeds} for each in _lineage(path)}
