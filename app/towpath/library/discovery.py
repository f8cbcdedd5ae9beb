"""Finding feeds and subscribing to them."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from towpath.intake.discovery.finder import Find, find_feeds
from towpath.intake.polling.connectivity import is_online, loop_time
from towpath.intake.polling.move_feed import move_as_asked
from towpath.intake.polling.poller import Poller
from towpath.intake.services import Services
from towpath.intake.sources import SOURCES
from towpath.library.subscriptions import no_firehose, tidied
from towpath.model.documents import ListedFeed
from towpath.model.errors import ErrorKind, MaybeOffline, TowpathError
from towpath.model.feeds import Credentials, Feed, Privacy
from towpath.model.status import Change
from towpath.model.subscribing import FoundFeed, Subscribed
from towpath.model.translation import _
from towpath.net.rate_limits import origin_of, same_site
from towpath.store import feed_merges
from towpath.store.db.database import Connection
from towpath.store.feeds import feed_settings, feeds, firehoses, moves, reading_lists

# A new feed's document is stored right after the feed is added. If that fails, it is checked after this.
FIRST_CHECK = timedelta(minutes=2)
REMEMBERED_FINDS = 24


class Discovery:
    def __init__(self, services: Services, poller: Poller) -> None:
        self._services = services
        self._poller = poller
        self._finds: dict[str, Find] = {}

    async def find(self, pasted: str, credentials: Credentials | None = None) -> list[FoundFeed]:
        """Return at least one feed, best first. On ErrorKind.NEEDS_PASSWORD, call again with credentials."""
        return await self._search(pasted, credentials, may_reach_private_network=True)

    async def find_again(self, feed: Feed) -> list[FoundFeed]:
        """Return the feeds that a failing feed's site links to now."""
        site = feed.site_url or origin_of(feed.url)
        credentials = await self._services.passwords.credentials(feed.login, site)
        trusted = await self._site_may_be_private(feed, site)
        found = await self._search(site, credentials, may_reach_private_network=trusted)
        if cause := found[0].unread_because:  # It may be only the site's page, and must not replace a feed.
            raise TowpathError(ErrorKind.RATE_LIMITED, cause)
        return found

    async def _site_may_be_private(self, feed: Feed, site: str) -> bool:
        """Whether the feed is on the user's own network, even if it has never loaded."""
        if feed.on_private_network:
            return True
        # Once a public server has answered, a site elsewhere is that server's choice and not the user's.
        chosen_by_user = feed.may_reach_private_network and (
            feed.fetched_at is None or same_site(feed.url, site)
        )
        return chosen_by_user and await self._services.client.is_public(feed.url) is False

    async def _search(
        self, pasted: str, credentials: Credentials | None, *, may_reach_private_network: bool
    ) -> list[FoundFeed]:
        started = loop_time()
        try:
            finds = await find_feeds(
                self._services, pasted, credentials, may_reach_private_network=may_reach_private_network
            )
        except MaybeOffline as error:
            if await is_online(self._services, started, failed_hosts=set()):
                raise error.if_online from error
            raise
        return await self._results(finds)

    async def subscribe(
        self,
        found: FoundFeed,
        folder: Sequence[str] = (),
        title: str = "",
        *,
        filter_: str | None = None,
        privacy: Privacy = Privacy.AUTOMATIC,
    ) -> Subscribed:
        """Subscribe and store the first stories. A firehose needs a filter, which may be empty."""
        if filter_ is not None and not found.kind.has_filter:
            raise no_firehose()
        if filter_ is None and found.kind.has_filter and not found.subscribed:
            raise SOURCES[found.kind].not_set_up()
        now, allow_private = self._services.clock.now(), found.may_reach_private_network
        listed = ListedFeed(found.url, tidied(title) or None, folder=tuple(filter(None, map(tidied, folder))))

        def add(db: Connection, find: Find | None) -> tuple[int, bool]:
            if find:
                feeds.forget_former_url(db, find.target_url)  # it has just served a feed without redirecting
            # The feed may already be subscribed under the URL that redirected here.
            if find and (known := feeds.by_url(db, find.asked_url) or feeds.by_url(db, find.target_url)):
                if found.credentials is None or same_site(found.url, known.url):
                    return known.id, False
                # The password is stored for the new origin only, so signing in has to move the feed.
                if feed_merges.merge_at(db, known.id, found.url, now) is None:
                    move_as_asked(db, known.id, found, now, merge=False)
            # A password or the "public" setting applies to this URL, and not to one that redirects to it.
            elif (
                found.credentials is None
                and privacy is not Privacy.PUBLIC
                and (moving_id := moves.want_target(db, found.url))
            ):
                return moving_id, False
            feed_id, added = feeds.add(
                db, listed, may_reach_private_network=allow_private, now=now, due=now + FIRST_CHECK
            )
            if find:
                feeds.add_former_url(db, feed_id, find.asked_url)
            return feed_id, added

        def add_and_set(db: Connection) -> tuple[int, bool]:
            find = self._finds.get(found.url)
            feed_id, added = add(db, find)
            reading_lists.make_own(db, feed_id, now)
            # Only a URL that the user gave may pass the SSRF guard, and not one that redirects to it.
            given = (found.url, find.asked_url) if find else (found.url,)
            if allow_private and any(feeds.id_at(db, url) == feed_id for url in given):
                feeds.allow_private_network(db, feed_id)
            if privacy is not Privacy.AUTOMATIC:
                feed_settings.change(db, [feed_id], privacy=privacy)
            if filter_ is not None:
                feed_settings.change(db, [feed_id], filter=tidied(filter_))
            return feed_id, added

        feed_id, added = await self._services.db.write_durably(add_and_set)
        return await self._first_check(feed_id, found, already_there=not added)

    async def replace(self, feed_id: int, found: FoundFeed, *, merge: bool = False) -> Subscribed:
        """Change the URL of a subscription, without losing its name, folder or stories.

        If another feed has that URL, this fails unless `merge` says that the user has agreed to merge them.
        """

        def change(db: Connection) -> None:
            now = self._services.clock.now()
            move_as_asked(db, feed_id, found, now, merge=merge)
            firehoses.forget_cursor(db, feed_id)
            reading_lists.make_own(db, feed_id, now)
            feed = feeds.by_id(db, feed_id)
            if found.kind.is_polled or feed is None or feed.kind is not found.kind:
                feeds.make_ordinary(db, feed_id, due=now + FIRST_CHECK)

        await self._services.db.write_durably(change)
        self._services.changes.announce(Change.RULES)
        return await self._first_check(feed_id, found, already_there=False)

    async def _first_check(self, feed_id: int, found: FoundFeed, *, already_there: bool) -> Subscribed:
        services, stored = self._services, True
        if found.credentials:
            former = await self._subscribed(feed_id)
            login, stored = await services.passwords.keep(found.url, found.credentials)
            await services.db.write_durably(feeds.set_login, feed_id, login)
            await services.passwords.forget(former.login)
        services.changes.announce(Change.FEEDS, Change.STORIES)
        find, feed = self._finds.pop(found.url, None), await self._subscribed(feed_id)
        # A feed that redirects is fetched at its own URL, since only that shows whether it still does.
        if find and find.fetched and feed.url == found.url and feed.moving_to is None:
            await self._poller.take(feed_id, found.url, find.fetched)
        else:
            await self._poller.refresh(feed_ids=[feed_id])
        return Subscribed(await self._subscribed(feed_id), already_there, password_not_kept=not stored)

    async def _subscribed(self, feed_id: int) -> Feed:
        feed = await self._services.db.read(feeds.by_id, feed_id)
        if feed is None:
            raise TowpathError(ErrorKind.NOT_POSSIBLE, _("That feed has been unsubscribed."))
        return feed

    async def _results(self, finds: list[Find]) -> list[FoundFeed]:
        def with_subscribed(db: Connection) -> list[FoundFeed]:
            kinds = {feed.url: feed.kind for feed in feeds.all_feeds(db)}

            def is_subscribed(find: Find) -> bool:
                if not find.feed.kind.is_polled:  # an import may have stored it as an ordinary feed
                    return kinds.get(find.feed.url) is find.feed.kind
                arriving = find.feed.credentials is None and moves.arriving_at(db, find.feed.url)
                return bool(arriving or {find.target_url, find.asked_url} & kinds.keys())

            return [replace(find.feed, subscribed=is_subscribed(find)) for find in finds]

        remembered = self._finds | {find.feed.url: find for find in finds if find.fetched}
        self._finds = dict(list(remembered.items())[-REMEMBERED_FINDS:])
        return await self._services.db.read(with_subscribed)
