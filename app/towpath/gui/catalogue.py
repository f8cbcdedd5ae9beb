"""The feeds, folders, rules, labels and unseen counts, held in memory for painting."""

from collections import Counter
from typing import Literal

from PySide6.QtCore import QObject, Signal

from towpath.gui.context import Context
from towpath.gui.runtime.reloader import Reloader
from towpath.library.stories import COUNT_UP_TO
from towpath.model.feeds import Feed, Folder
from towpath.model.labels import Label
from towpath.model.rules import Rule, RuleKind
from towpath.model.status import Change
from towpath.model.stories import View

REST_SECONDS = 0.4

_Total = int | Literal["all", "favourites"]  # a view of several feeds. A number is a folder's id


class Catalogue(QObject):
    changed = Signal()
    counted = Signal()

    def __init__(self, context: Context, parent: QObject) -> None:
        super().__init__(parent)
        self.loaded = False
        self.feeds: dict[int, Feed] = {}  # by title
        self.folders: dict[int, Folder] = {}  # by name, each after its parent
        self.rules: dict[int, Rule] = {}  # oldest first
        self.labels: dict[int, Label] = {}  # by name
        self.favourites: set[int] = set()  # ids of feeds that are favourites or in a favourite folder
        self._library = context.library
        self._launched = context.launched
        self._unseen: dict[int, int] = {}
        self._unseen_duplicates: Counter[frozenset[int]] = Counter()
        self._totals: Counter[_Total] = Counter()
        self._counted_for = self.feeds
        listed = (Change.FEEDS, Change.RULES, Change.LABELS)
        self._loader = Reloader(context, self, self._reload, *listed, rest=REST_SECONDS, busy_rest=1.1)
        # A star can change a count too, since a mute may say `is:starred`.
        counted = (Change.STORIES, Change.SEEN, Change.STARS, Change.PREFERENCES)
        self._uncounted = self._library.changes.watch(*counted)
        self._counter = Reloader(context, self, self._count, *counted, rest=REST_SECONDS, busy_rest=0.6)

    def start(self) -> None:
        self._loader.request()

    async def load(self) -> None:
        feeds, folders = await self._library.subscriptions.all(), await self._library.folders.all()
        labels = await self._library.labels.all()
        self.rules = {rule.id: rule for rule in await self._library.rules.all()}
        self.labels = {label.id: label for label in labels}
        self.feeds = {feed.id: feed for feed in feeds}
        self.folders = {folder.id: folder for folder in folders}
        favoured = {folder.id for folder in folders if folder.favourite or self.favourite_around(folder)}
        self.favourites = {feed.id for feed in feeds if feed.favourite or feed.folder_id in favoured}
        self._add_up()
        self.loaded = True
        self.changed.emit()
        self._uncounted.add()
        self._counter.request()

    def subject(self, view: View) -> Feed | Folder | None:
        if view.feed_id is not None:
            return self.feeds.get(view.feed_id)
        return None if view.folder_id is None else self.folders.get(view.folder_id)

    def saved_river(self, view: View) -> Rule | None:
        return None if view.river_id is None else self.rules.get(view.river_id)

    def label(self, view: View) -> Label | None:
        return None if view.label_id is None else self.labels.get(view.label_id)

    def rules_of(self, kind: RuleKind) -> list[Rule]:
        return [rule for rule in self.rules.values() if rule.kind is kind]

    def folder_around(self, subject: Feed | Folder) -> Folder | None:
        return self.folders.get((subject.folder_id if isinstance(subject, Feed) else subject.parent_id) or 0)

    def favourite_around(self, subject: Feed | Folder) -> Folder | None:
        """Return the nearest enclosing folder that is a favourite."""
        outer = self.lineage(subject.folder_id if isinstance(subject, Feed) else subject.parent_id)
        return next((self.folders[each] for each in outer if self.folders[each].favourite), None)

    def has(self, view: View) -> bool:
        if view.river_id is not None:
            return view.river_id in self.rules
        if view.label_id is not None:
            return view.label_id in self.labels
        return (view.feed_id is None and view.folder_id is None) or self.subject(view) is not None

    def folder_id_of(self, view: View | None) -> int | None:
        """The folder that a view shows, or that its feed is in."""
        match view and self.subject(view):
            case Feed(folder_id=folder_id) | Folder(id=folder_id):
                return folder_id
        return None

    def lineage(self, folder_id: int | None) -> list[int]:
        """Return the ids of a folder and its ancestors, innermost first."""
        found = []
        while folder_id is not None and folder_id in self.folders:
            found.append(folder_id)
            folder_id = self.folders[folder_id].parent_id
        return found

    def feeds_in(self, view: View) -> list[Feed]:
        if view.feed_id is not None:
            return [self.feeds[view.feed_id]] if view.feed_id in self.feeds else []
        feeds = self.feeds.values()
        if view.favourites:
            return [each for each in feeds if each.id in self.favourites]
        return [each for each in feeds if view.folder_id in (None, *self.lineage(each.folder_id))]

    def unseen(self, view: View) -> int:
        if view.feed_id is not None:
            return self._unseen.get(view.feed_id, 0)
        if view.folder_id is not None:
            return self._totals[view.folder_id]
        if view.lists_kept or view.muted or view.river_id:
            return 0
        return self._totals["favourites" if view.favourites else "all"]

    async def _reload(self) -> None:
        await self._launched.wait()  # a thousand feeds take longer to list than the cards take to paint
        await self.load()

    async def _count(self) -> None:
        most = COUNT_UP_TO if self._library.settings.preferences.show_counts else 1
        duplicates = await self._library.stories.unseen_duplicates() if most > 1 else Counter()
        with self._uncounted.take_ids() as story_ids:
            unseen = await self._library.stories.unseen_counts(most, story_ids)
        if story_ids is not None:
            unseen = {feed_id: count for feed_id, count in (self._unseen | unseen).items() if count}
        if (unseen, duplicates) == (
            self._unseen,
            self._unseen_duplicates,
        ) and self._counted_for is self.feeds:
            return
        self._unseen, self._unseen_duplicates, self._counted_for = unseen, duplicates, self.feeds
        self._add_up()
        self.counted.emit()

    def _add_up(self) -> None:
        """Add the feeds' counts up for the views of several feeds, where duplicates count once."""
        totals_of = {each: self._totals_of(self.feeds[each]) for each in self._unseen if each in self.feeds}
        self._totals.clear()
        for feed_id, totals in totals_of.items():
            for total in totals:
                self._totals[total] += self._unseen[feed_id]
        # A count that stopped at its limit may not include the duplicates, so none is taken off it.
        exact = {feed_id for feed_id in totals_of if self._unseen[feed_id] < COUNT_UP_TO}
        for feed_ids, stories in self._unseen_duplicates.items():
            for total, copies in Counter(t for each in feed_ids & exact for t in totals_of[each]).items():
                self._totals[total] -= (copies - 1) * stories

    def _totals_of(self, feed: Feed) -> list[_Total]:
        totals: list[_Total] = [*self.lineage(feed.folder_id)]
        if not feed.effective.apart:
            totals.append("all")
        if feed.id in self.favourites:
            totals.append("favourites")
        return totals
