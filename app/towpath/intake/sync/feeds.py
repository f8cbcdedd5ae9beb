"""Syncs subscriptions and folders. A sync runs `apply`, then syncs marks, and ends with `send_removals`."""

from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import replace
from datetime import timedelta

from towpath.formats.urls import absolute, split_credentials
from towpath.intake.services import Services
from towpath.intake.sync.client import ReaderClient
from towpath.intake.sync.local_feeds import store_merge
from towpath.logic.privacy.secret_feeds import why_secret
from towpath.logic.sync.feed_merge import FeedMerge, merge_feeds
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.feeds import Credentials, Feed
from towpath.model.limits import UNDO_UNSUBSCRIBE
from towpath.model.status import Change
from towpath.model.sync import ServerFeed
from towpath.model.sync_feeds import (
    Agreed,
    FeedAnswers,
    FeedPair,
    FeedPlan,
    LocalFeed,
    PendingFeed,
    PendingReason,
)
from towpath.store.db.database import Connection
from towpath.store.feeds import feeds
from towpath.store.sync import feed_pairs

RETRY_REFUSED = timedelta(hours=1)
NO_ANSWERS = FeedAnswers()

Fetch = Callable[[list[int]], Awaitable[object]]


async def plan(services: Services, client: ReaderClient, answers: FeedAnswers = NO_ANSWERS) -> FeedPlan:
    """Return what a sync would change on each side, and change nothing."""
    sync = _FeedSync(services, client, answers)
    await sync.list_server()
    return await sync.described(await services.db.read(sync.merge))


async def apply(
    services: Services, client: ReaderClient, fetch: Fetch, answers: FeedAnswers = NO_ANSWERS
) -> FeedPlan:
    """Make the changes, except removals from the server. `fetch` checks the feeds with these ids."""
    sync = _FeedSync(services, client, answers)
    merge = await sync.merge_and_store()
    done = await sync.described(merge)
    # Only a fetch shows whether a feed wants a password, has a key in its links or is on a private network.
    if unchecked := [feed.id for feed in merge.add_there if feed.checked_at is None]:
        await fetch(unchecked)
    for feed in merge.add_there:
        await sync.add_there(feed.id)
    if merge.add_there:
        merge = await sync.merge_and_store()
    for pair in sync.unsent(merge):
        await sync.change_there(pair)
    return replace(
        done,
        add_there=sync.titles(sync.added),
        refused=sync.titles([*(feed.id for feed in merge.refused), *sync.refused]),
        secret=tuple(merge.secret),
        feed_ids=await services.db.read(feed_pairs.feed_ids),
    )


async def send_removals(services: Services, client: ReaderClient) -> None:
    """Remove from the server the feeds whose undo has run out here. The server deletes their stars too."""
    db = services.db
    for server_id, feed_id in (await _due_removals(services)).items():
        if await db.read(feeds.by_id, feed_id):  # subscribed to again meanwhile
            continue
        await db.write(feed_pairs.set_pending, feed_id, PendingFeed(PendingReason.SENDING))
        await client.unsubscribe(server_id)
        await db.write(_record_removal, server_id, feed_id)


async def _due_removals(services: Services) -> dict[str, int]:
    before = services.clock.now() - UNDO_UNSUBSCRIBE
    return await services.db.read(feed_pairs.unsubscribed_before, before)


def _record_removal(db: Connection, server_id: str, feed_id: int) -> None:
    feed_pairs.delete(db, server_id)
    feed_pairs.set_pending(db, feed_id, None)


class _FeedSync:
    def __init__(self, services: Services, client: ReaderClient, answers: FeedAnswers) -> None:
        self.added: list[int] = []
        self.refused: list[int] = []
        self._services = services
        self._db = services.db
        self._client = client
        self._answers = answers
        self._ours: Mapping[int, LocalFeed] = {}
        self._theirs: dict[str, ServerFeed] = {}
        self._credentials: dict[str, Credentials] = {}

    async def list_server(self) -> None:
        """Read the server's feeds, leaving out those that have no web URL."""
        self._theirs = {}
        for feed in await self._client.feeds():
            url, credentials = split_credentials(feed.url)
            if checked := absolute("", url):
                title, site_url = " ".join(feed.title.split()), absolute("", feed.site_url)
                self._theirs[feed.id] = replace(feed, url=checked, title=title, site_url=site_url)
                if credentials:
                    self._credentials[checked] = credentials

    def merge(self, db: Connection) -> FeedMerge:
        self._ours = feed_pairs.local_feeds(db)
        return merge_feeds(
            self._ours,
            list(self._theirs.values()),
            feed_pairs.all_pairs(db),
            self._answers,
            server_is_private=self._client.on_private_network,
            now=self._services.clock.now(),
        )

    async def merge_and_store(self) -> FeedMerge:
        services = self._services
        await self.list_server()
        logins = await self._keep_new_passwords()

        # The merge is made in the transaction that stores it, so that it cannot overwrite the user's change.
        def merge_and_store(db: Connection) -> FeedMerge:
            merge, is_private = self.merge(db), self._client.on_private_network
            store_merge(db, merge, logins, server_is_private=is_private, now=services.clock.now())
            return merge

        merge = await self._db.write(merge_and_store)
        if merge.add_here or merge.remove_here or merge.titles_here or merge.folders_here:
            services.changes.announce(Change.FEEDS, Change.STORIES, Change.RULES)
        return merge

    async def add_there(self, feed_id: int) -> None:
        """Send a feed, if it may still be sent."""
        feed = await self._db.read(feeds.by_id, feed_id)
        if feed is None or not self._may_send(feed):
            return
        sending = PendingFeed(PendingReason.SENDING)
        refused = replace(sending, retry_at=self._services.clock.now() + RETRY_REFUSED)
        await self._db.write(feed_pairs.set_pending, feed_id, sending)
        try:
            server_id = await self._client.subscribe(feed.url)
        except TowpathError as error:
            if error.kind is ErrorKind.TIMED_OUT:  # or one slow publisher would stop every sync here
                await self._db.write(feed_pairs.set_pending, feed_id, refused)
            raise
        outcome = replace(sending, server_id=server_id) if server_id else refused
        await self._db.write(feed_pairs.set_pending, feed_id, outcome)
        (self.added if server_id else self.refused).append(feed_id)

    def unsent(self, merge: FeedMerge) -> list[FeedPair]:
        """Return the pairs that have a title or a folder name to send."""
        return [
            pair
            for pair in merge.pairs
            if (pair.title.sending, pair.folder_name.sending) != (None, None)
            and self._ours[pair.feed_id].removed_at is None
        ]

    async def change_there(self, pair: FeedPair) -> None:
        """Send a pair's title and folder name."""
        try:
            if pair.title.sending is not None:
                await self._client.rename(pair.server_id, pair.title.sending)
                pair = replace(pair, title=Agreed(pair.title.ours, pair.title.sending))
                await self._db.write(feed_pairs.save, pair)
            if pair.folder_name.sending is not None:
                await self._client.move(self._theirs[pair.server_id], pair.folder_name.sending)
                pair = replace(pair, folder_name=Agreed(pair.folder_name.ours, pair.folder_name.sending))
                await self._db.write(feed_pairs.save, pair)
        except TowpathError as error:
            if error.kind not in (ErrorKind.REFUSED, ErrorKind.NOT_FOUND):
                raise
            self.refused.append(pair.feed_id)

    async def described(self, merge: FeedMerge) -> FeedPlan:
        feed_ids = {pair.server_id: pair.feed_id for pair in merge.pairs}
        due = await _due_removals(self._services)
        return FeedPlan(
            add_here=tuple(feed.title or feed.url for feed in merge.add_here),
            add_there=tuple(feed.title for feed in merge.add_there),
            change_here=self.titles([*merge.titles_here, *merge.folders_here]),
            change_there=self.titles(pair.feed_id for pair in self.unsent(merge)),
            remove_here=tuple(feed.title for feed in merge.remove_here),
            remove_there=self.titles(feed_id for key, feed_id in due.items() if feed_ids.get(key) == feed_id),
            refused=tuple(feed.title for feed in merge.refused),
            secret=tuple(merge.secret),
            missing=tuple(merge.missing),
            server_was_reset=any(
                each.reason is PendingReason.SERVER_RESET for each in merge.pending.values()
            ),
            feed_ids=feed_ids,
        )

    def titles(self, feed_ids: Iterable[int]) -> tuple[str, ...]:
        return tuple(self._ours[each].feed.title for each in dict.fromkeys(feed_ids) if each in self._ours)

    def _may_send(self, feed: Feed) -> bool:
        is_secret = why_secret(feed, to_private_network=self._client.on_private_network)
        return feed.id in self._answers.send_secret or (feed.fetched_at is not None and not is_secret)

    async def _keep_new_passwords(self) -> dict[str, str]:
        """Move the passwords in new feeds' URLs to the keyring. Return their entries, by URL."""
        if not self._credentials:
            return {}
        new_urls = {feed.url for feed in (await self._db.read(self.merge)).add_here}
        return {
            url: (await self._services.passwords.keep(url, credentials))[0]
            for url, credentials in self._credentials.items()
            if url in new_urls
        }
