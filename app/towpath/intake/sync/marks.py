"""Syncing seen marks and stars. A sync can be cut short at any point, and the next one finishes its work."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from datetime import datetime
from typing import TypeVar

from towpath.formats.google_reader import unexpected_answer
from towpath.intake.polling.poller import Poller
from towpath.intake.services import Services
from towpath.intake.sync.client import ReaderClient
from towpath.intake.sync.items import ServerItems, ServerRebuilt
from towpath.intake.sync.server_only import store_server_only
from towpath.logic.sync.marks import MANY_UNSTARS, Step, has_lost_marks, merge
from towpath.model.status import Change
from towpath.model.sync import ItemState, ServerItem
from towpath.model.sync_marks import ListedItems, Mark, MarksPlan, MarksSynced
from towpath.store.db.database import Connection
from towpath.store.feeds import feeds
from towpath.store.stories import mutations
from towpath.store.sync import agreed_marks, items
from towpath.store.sync.agreed_marks import PairedMark
from towpath.store.views import marks

T = TypeVar("T")

_STATES = {Mark.SEEN: ItemState.READ, Mark.STARRED: ItemState.STARRED}
_PASSES = 3  # a mark that is taken spreads to the story's duplicates, and the next pass sends theirs


class MarkSync:
    """One sync. `feed_ids` has the feed id for each of the server's feeds that is paired."""

    def __init__(
        self, services: Services, poller: Poller, client: ReaderClient, feed_ids: Mapping[str, int]
    ) -> None:
        self._services = services
        self._db = services.db
        self._poller = poller
        self._client = client
        self._feed_ids = feed_ids
        self._server = ServerItems(services, client, feed_ids)
        self._sent = self._taken = 0
        self._held: set[str] = set()

    async def plan(self, unsent_feed_ids: Iterable[int] = ()) -> MarksPlan:
        """Count what `apply` would do. No mark or story changes, but the pairs found are kept for `apply`."""

        async def count() -> MarksPlan:
            lists = await self._catch_up()
            await self._server.look_back()
            return await self._db.read(agreed_marks.plan, lists, list(unsent_feed_ids))

        return await self._afresh_if_rebuilt(count)

    async def apply(self, follow_unstars: bool | None = None) -> MarksSynced:
        """`follow_unstars` says what to do if many stars have been taken off on the server.

        True takes them off here, False puts them back there, and None leaves both sides as they are.
        """

        async def sync() -> MarksSynced:
            lists = await self._catch_up()
            await self._check_feeds_that_lag()
            await self._server.look_back()
            await self._merge(lists, follow_unstars)
            if stored := await store_server_only(self._services, self._server, self._feed_ids, lists.starred):
                await self._server.pair()
                await self._merge(lists, follow_unstars)
            return MarksSynced(self._sent, self._taken, stored, len(self._held))

        return await self._afresh_if_rebuilt(sync)

    async def _afresh_if_rebuilt(self, work: Callable[[], Awaitable[T]]) -> T:
        """Start again as a first sync, which unites the marks of both sides and so removes none."""
        for _attempt in range(2):
            try:
                return await work()
            except ServerRebuilt:
                await self._db.write(items.forget)
        raise unexpected_answer()

    async def _catch_up(self) -> ListedItems:
        lists = await self._server.catch_up()
        if has_lost_marks(*await self._db.read(agreed_marks.survival, lists)):
            raise ServerRebuilt
        return lists

    async def _check_feeds_that_lag(self) -> None:
        """Fetch the feeds in which the server has found something first, to have the publisher's own text."""
        streams = await self._db.read(items.streams_with_unpaired, unchecked=True) & self._feed_ids.keys()
        if streams:
            lagging = await self._db.read(feeds.by_ids, {self._feed_ids[each] for each in streams})
            await self._poller.refresh(feed_ids=[feed.id for feed in lagging if feed.next_check])
            await self._db.write(items.note_feeds_checked, streams)
            await self._server.pair()

    async def _merge(self, lists: ListedItems, follow_unstars: bool | None) -> None:
        for _pass in range(_PASSES):
            to_take: list[PairedMark] = []
            async for batch in self._server.read(await self._db.read(agreed_marks.changed, lists)):
                _correct(lists, batch)
                # If a power cut lost the record of a send, a mark reversed since would be taken back.
                steps = await self._db.write_durably(_decide, batch)
                to_take += steps[Step.TAKE]
                await self._send(steps[Step.SEND], lists)
            if not await self._take(to_take, follow_unstars):
                return

    async def _send(self, changes: Sequence[PairedMark], lists: ListedItems) -> None:
        """Send marks, and read them back, because a server also says OK when it has done nothing."""
        if not changes:
            return
        for (mark, value), item_ids in _grouped(changes).items():
            await self._client.mark(item_ids, _STATES[mark], value)
        async for batch in self._server.read({each.item for each in changes}):
            _correct(lists, batch)
            theirs = {item.id: item for item in batch}
            arrived = [
                each
                for each in changes
                if each.item in theirs and _value(theirs[each.item], each.mark) == each.ours
            ]
            await self._db.write(_agree, arrived)
            self._sent += len(arrived)

    async def _take(self, changes: Sequence[PairedMark], follow_unstars: bool | None) -> bool:
        """Reverse these marks here. Returns whether that may have left something to send."""
        unstars = {each for each in changes if each.mark is Mark.STARRED and each.ours}
        is_refused = len(unstars) > MANY_UNSTARS and follow_unstars is False
        if len(unstars) > MANY_UNSTARS and not follow_unstars:
            changes = [each for each in changes if each not in unstars]
            item_ids = {each.item for each in unstars}
            if is_refused:
                await self._db.write(agreed_marks.record, Mark.STARRED, False, item_ids)
            else:
                self._held = item_ids
        taken = await self._db.write(_reverse, changes, self._services.clock.now()) if changes else 0
        if taken:
            self._taken += taken
            self._services.changes.announce(Change.SEEN, Change.STARS)
        return bool(taken) or is_refused


def _value(item: ServerItem, mark: Mark) -> bool:
    return item.read if mark is Mark.SEEN else item.starred


def _correct(lists: ListedItems, batch: Iterable[ServerItem]) -> None:
    for item in batch:
        for mark in Mark:
            lists.note(item.id, mark, _value(item, mark))


def _grouped(changes: Iterable[PairedMark]) -> dict[tuple[Mark, bool], list[str]]:
    """Item ids, by the mark and our value of it."""
    groups = defaultdict(list)
    for each in changes:
        groups[each.mark, each.ours].append(each.item)
    return groups


def _agree(db: Connection, changes: Iterable[PairedMark]) -> None:
    for (mark, value), item_ids in _grouped(changes).items():
        agreed_marks.record(db, mark, value, item_ids)


def _decide(db: Connection, batch: Sequence[ServerItem]) -> dict[Step, list[PairedMark]]:
    """Merge the items' marks with ours. Record those that agree, and that the others are being sent."""
    theirs = {item.id: item for item in batch}
    steps: dict[Step, list[PairedMark]] = {step: [] for step in Step}
    for each in agreed_marks.of(db, theirs):
        steps[merge(each.ours, _value(theirs[each.item], each.mark), each.agreed)].append(each)
    _agree(db, steps[Step.AGREE])
    for (mark, _ours), item_ids in _grouped(steps[Step.SEND]).items():
        agreed_marks.record(db, mark, None, item_ids)
    return steps


def _reverse(db: Connection, changes: Sequence[PairedMark], now: datetime) -> int:
    """Take the server's values. If the user has changed a mark meanwhile, it has that value already."""
    changes = [each for each in changes if mutations.exists(db, each.story_id)]
    for value in (False, True):  # seen comes last, so that it wins where duplicates disagree
        reversed_ = [each for each in changes if each.ours != value]
        marks.set_seen(db, [each.story_id for each in reversed_ if each.mark is Mark.SEEN], value)
        marks.set_starred(db, [each.story_id for each in reversed_ if each.mark is Mark.STARRED], value, now)
    _agree(db, [each._replace(ours=not each.ours) for each in changes])
    return len(changes)
