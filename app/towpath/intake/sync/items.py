"""Reading the sync server's items, and pairing them with stories."""

from collections.abc import AsyncIterator, Iterable, Mapping, Sequence

from towpath.intake.services import Services
from towpath.intake.sync.client import ITEMS_PER_CALL, ReaderClient
from towpath.logic.identity import pairing
from towpath.model.sync import ServerItem
from towpath.model.sync_marks import ListedItems
from towpath.store.db.columns import millis
from towpath.store.db.database import Connection
from towpath.store.sync import items

_SAMPLE = 20  # the items that are read to tell a rebuilt server from an edit
_FEEDS_AT_ONCE = 25


class ServerRebuilt(Exception):
    """What is remembered of the server's items is no longer true."""


class ServerItems:
    """`feeds` has the feed id for each of the server's feeds that is paired."""

    def __init__(self, services: Services, client: ReaderClient, feeds: Mapping[str, int]) -> None:
        self._db = services.db
        self._clock = services.clock
        self._client = client
        self._feeds = feeds

    async def catch_up(self) -> ListedItems:
        """List the server's items, and read and pair the new ones. This changes no mark on either side."""
        unread, starred = set(await self._client.unread_ids()), set(await self._client.starred_ids())
        lists = ListedItems(unread.union(starred, await self._client.all_ids()), unread, starred)
        now = self._clock.now()
        if lists.all and await self._db.read(items.started_at) is None:
            recent = await self._client.all_ids(now - items.FIRST_SYNC_SPAN)
            await self._db.write(items.start, lists.all.difference(unread, starred, recent), now)
        await self._learn(await self._db.write(items.note_listed, lists, now))
        await self.pair()
        return lists

    async def pair(self) -> None:
        streams = list(await self._db.read(items.streams_with_unpaired) & self._feeds.keys())
        for start in range(0, len(streams), _FEEDS_AT_ONCE):
            if pairs := await self._db.read(self._find_pairs, streams[start : start + _FEEDS_AT_ONCE]):
                await self._db.write(items.add_pairs, pairs)

    async def look_back(self) -> None:
        """Read items that the first sync skipped, as far back as a feed has unseen or starred stories."""
        look_backs = await self._db.read(items.look_backs, self._feeds)
        for stream, since in look_backs.items():
            listed = await self._client.ids_in_feed(stream, since if since.timestamp() > 0 else None)
            await self._learn(await self._db.read(items.skipped_among, listed))
            await self._db.write(items.note_looked_back, stream, since)
        if look_backs:
            await self.pair()

    async def read(self, item_ids: Iterable[str]) -> AsyncIterator[list[ServerItem]]:
        """Yield the items that still exist, in batches. One whose id has gone to another item is unpaired."""
        ids = list(item_ids)
        for start in range(0, len(ids), ITEMS_PER_CALL):
            batch = await self._client.items(ids[start : start + ITEMS_PER_CALL])
            described, replaced = await self._db.read(_describe, batch)
            if replaced:
                await self._check_for_rebuild()
            await self._db.write(_remember, described, replaced)
            yield batch

    async def _learn(self, item_ids: Iterable[str]) -> None:
        async for _batch in self.read(item_ids):
            pass

    async def _check_for_rebuild(self) -> None:
        sample = await self._client.items(await self._db.read(items.sample, _SAMPLE))
        _described, replaced = await self._db.read(_describe, sample)
        if 2 * len(replaced) > len(sample):
            raise ServerRebuilt

    def _find_pairs(self, db: Connection, streams: Sequence[str]) -> dict[str, int]:
        pairs: dict[str, int] = {}
        for stream in streams:
            pairs |= items.find_pairs(db, stream, self._feeds[stream])
        return pairs


def _keys_of(item: ServerItem) -> pairing.Keys:
    return pairing.keys_of(item.link, item.title, item.published, item.crawled)


def _describe(db: Connection, batch: Sequence[ServerItem]) -> tuple[dict[str, items.Described], list[str]]:
    """Return what to remember of the items, and the ids that used to stand for other items."""
    now = {item.id: items.Described(item.feed_id, millis(item.crawled), _keys_of(item)) for item in batch}
    replaced = [
        item_id
        for item_id, old in items.described(db, now).items()
        if (old.stream, old.crawled) != (now[item_id].stream, now[item_id].crawled)
        or not pairing.is_same_item(old.keys, now[item_id].keys)
    ]
    return now, replaced


def _remember(db: Connection, described: Mapping[str, items.Described], replaced: Iterable[str]) -> None:
    items.delete(db, replaced)
    items.remember(db, described)
