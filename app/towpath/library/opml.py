"""Subscribing to a list of feeds, and exporting the subscriptions as OPML."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from towpath.formats.urls import split_credentials
from towpath.intake import clock_check
from towpath.intake.services import Services
from towpath.library.output_files import write_file
from towpath.model.documents import FollowedList, ListedFeed, OpmlList
from towpath.model.feeds import Privacy
from towpath.model.status import Change
from towpath.model.subscribing import ImportResult
from towpath.store.db.database import Connection
from towpath.store.feeds import feeds, folders, moves, reading_lists


class Opml:
    def __init__(self, services: Services) -> None:
        self._services = services

    async def already_there(self, listed: OpmlList) -> set[str]:
        """Return the listed URLs that are subscribed, or that a subscription is moving to."""

        def is_there(db: Connection, feed: ListedFeed) -> bool:
            url = split_credentials(feed.url)[0]
            return bool(feeds.by_url(db, url) or (_is_plain(feed) and moves.arriving_at(db, url)))

        return await self._services.db.read(
            lambda db: {feed.url for feed in listed.feeds if is_there(db, feed)}
        )

    async def subscribe(self, listed: OpmlList) -> ImportResult:
        """Subscribe to all the feeds in one transaction. They are due at once, but are not fetched here."""
        async with self.subscribing(listed) as add_all:
            result = await self._services.db.write_durably(add_all)
        self._services.changes.announce(Change.FEEDS, Change.STORIES)
        return result

    @asynccontextmanager
    async def subscribing(self, listed: OpmlList) -> AsyncIterator[Callable[[Connection], ImportResult]]:
        """Store the list's passwords, and yield a function that subscribes in the caller's transaction.

        Leaving with an exception deletes the passwords again.
        """
        services, now = self._services, self._services.clock.now()
        await clock_check.check_clock(services)
        known = await self.already_there(listed)
        logins: dict[str, str] = {}
        not_stored = 0

        def add_all(db: Connection) -> ImportResult:
            added = _add_feeds(db, listed, logins, now)
            # A folder whose feeds are all subscribed may have been renamed since, so it is not recreated.
            used = {feed.folder[:depth] for feed in listed.feeds for depth in range(len(feed.folder) + 1)}
            for path in listed.folders:
                if path not in used or not known:
                    folders.ensure(db, path)
            return ImportResult(len(added), len(listed.feeds) - len(added), listed.skipped, not_stored, added)

        try:
            for feed in listed.feeds:
                url, credentials = split_credentials(feed.url)
                if credentials and feed.url not in known and url not in logins:
                    logins[url], stored = await services.passwords.keep(url, credentials)
                    not_stored += not stored
            yield add_all
        except BaseException:
            for login in logins.values():
                await services.passwords.forget(login)
            raise

    async def export(self) -> bytes:
        def write(db: Connection) -> bytes:
            from towpath.formats.exports.opml import write_opml  # lxml is not needed to paint the window

            every = folders.all_folders(db)
            paths: dict[int | None, tuple[str, ...]] = {each.id: each.path for each in every}
            following = tuple(
                FollowedList(each.path, each.follows.url, tuple(reading_lists.declined(db, each.follows.id)))
                for each in every
                if each.follows
            )
            followed = {each.follows.id for each in every if each.follows}
            subscribed = tuple(
                ListedFeed(
                    feed.url,
                    feed.custom_title or feed.publisher_title,
                    feed.site_url,
                    paths.get(feed.folder_id, ()),
                    feed.privacy,
                    feed.filter,
                    from_list=feed.list_id in followed,
                )
                for feed in feeds.all_feeds(db)
            )
            whole = OpmlList(subscribed, tuple(paths.values()), following=following)
            return write_opml(whole, self._services.clock.now())

        return await self._services.db.read(write)

    async def export_to(self, path: Path) -> None:
        await asyncio.to_thread(write_file, path, await self.export())


def _add_feeds(db: Connection, listed: OpmlList, logins: Mapping[str, str], now: datetime) -> tuple[int, ...]:
    """Return the ids of the feeds that were added. `logins` has the names of passwords by URL."""
    added, lists = [], _resume_following(db, listed, now)
    for feed in listed.feeds:
        url = split_credentials(feed.url)[0]
        if _is_plain(feed) and moves.want_target(db, url):
            continue
        feed_id, new = feeds.add(
            db,
            replace(feed, url=url),
            may_reach_private_network=listed.may_reach_private_network,
            now=now,
            due=now,
        )
        if new:
            added.append(feed_id)
        if new and feed.from_list:
            ancestors = (feed.folder[:depth] for depth in range(len(feed.folder), 0, -1))
            feeds.set_reading_list(db, feed_id, next(filter(None, map(lists.get, ancestors)), None))
        if new and url in logins:
            feeds.set_login(db, feed_id, logins[url])
    return tuple(added)


def _is_plain(feed: ListedFeed) -> bool:
    """Return whether it has no password, privacy setting or filter, so a feed moving there can replace it."""
    return not split_credentials(feed.url)[1] and feed.privacy is Privacy.AUTOMATIC and feed.filter is None


def _resume_following(db: Connection, listed: OpmlList, now: datetime) -> dict[tuple[str, ...], int]:
    """Follow the reading lists in an export, unless already followed. Return their ids by folder path."""
    lists = {}
    for each in listed.following:
        if known := reading_lists.at(db, each.url):
            lists[each.folder] = known.id
            continue
        folder_id = folders.ensure(db, each.folder)
        if folder_id and all(other.folder_id != folder_id for other in reading_lists.followed(db)):
            lists[each.folder] = reading_lists.follow(
                db, each.url, folder_id, may_reach_private_network=listed.may_reach_private_network, now=now
            )
            reading_lists.record_urls(db, lists[each.folder], each.declined, complete=False)
    return lists
