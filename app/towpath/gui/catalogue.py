"""The feeds, the folders and what is unseen in them, kept in memory for painting."""

from collections import Counter

from PySide6.QtCore import QObject, Signal

from towpath.gui.context import Context
from towpath.gui.reloading import Reloader
from towpath.library.stories import COUNT_UP_TO
from towpath.model.feeds import Feed, Folder
from towpath.model.status import Change
from towpath.model.stories import View

REST_SECONDS = 0.4


class Catalogue(QObject):
    changed = Signal()
    counted = Signal()

    def __init__(self, context: Context, parent: QObject) -> None:
        super().__init__(parent)
        self.loaded = False
        self.feeds: dict[int, Feed] = {}  # by title
        self.folders: dict[int, Folder] = {}  # by name, each after its parent
        self._library = context.library
        self._unseen: dict[int, int] = {}
        self._unseen_in_folders: Counter[int] = Counter()
        Reloader(context, self, self.load, Change.FEEDS, rest=REST_SECONDS).request()
        self._counter = Reloader(
            context, self, self._count, Change.STORIES, Change.MARKS, Change.PREFERENCES, rest=REST_SECONDS
        )

    async def load(self) -> None:
        feeds, folders = await self._library.subscriptions.all(), await self._library.folders.all()
        self.feeds = {feed.id: feed for feed in feeds}
        self.folders = {folder.id: folder for folder in folders}
        self.loaded = True
        self.changed.emit()
        self._counter.request()

    def subject(self, view: View) -> Feed | Folder | None:
        if view.feed_id is not None:
            return self.feeds.get(view.feed_id)
        return None if view.folder_id is None else self.folders.get(view.folder_id)

    def has(self, view: View) -> bool:
        return (view.feed_id is None and view.folder_id is None) or self.subject(view) is not None

    def folder_id_of(self, view: View | None) -> int | None:
        """The folder that a view shows, or that its feed is in."""
        match view and self.subject(view):
            case Feed(folder_id=folder_id) | Folder(id=folder_id):
                return folder_id
        return None

    def lineage(self, folder_id: int | None) -> list[int]:
        """A folder and those around it, innermost first."""
        found = []
        while folder_id is not None and folder_id in self.folders:
            found.append(folder_id)
            folder_id = self.folders[folder_id].parent_id
        return found

    def feeds_in(self, view: View) -> list[Feed]:
        if view.feed_id is not None:
            return [self.feeds[view.feed_id]] if view.feed_id in self.feeds else []
        feeds = self.feeds.values()
        return [each for each in feeds if view.folder_id in (None, *self.lineage(each.folder_id))]

    def unseen(self, view: View) -> int:
        if view.feed_id is not None:
            return self._unseen.get(view.feed_id, 0)
        if view.folder_id is not None:
            return self._unseen_in_folders[view.folder_id]
        return 0 if view.starred else sum(self._unseen.values())

    async def _count(self) -> None:
        most = COUNT_UP_TO if self._library.settings.preferences.show_counts else 1
        self._unseen = await self._library.stories.unseen_counts(most)
        self._unseen_in_folders.clear()
        for feed_id, count in self._unseen.items():
            if feed := self.feeds.get(feed_id):
                for folder_id in self.lineage(feed.folder_id):
                    self._unseen_in_folders[folder_id] += count
        self.counted.emit()
