"""Reading lists: folders that follow an OPML URL as it changes."""

import asyncio
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import count

from towpath.formats.urls import site_name, split_credentials, web_url
from towpath.intake import clock_check
from towpath.intake.discovery.opml_lists import FetchedList, read_list
from towpath.intake.services import Services
from towpath.library.subscriptions import tidied
from towpath.library.undo import Undo
from towpath.model.background import backoff, repeat
from towpath.model.documents import ListedFeed, OpmlList
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.feeds import Feed, Folder, ReadingList
from towpath.model.status import Change
from towpath.model.subscribing import ImportResult, ListChecked
from towpath.model.translation import _, ngettext
from towpath.net.messages import Request
from towpath.net.rate_limits import HostPaused
from towpath.store.db.database import Connection
from towpath.store.feeds import feeds, folders, reading_list_files, reading_lists

INTERVAL = timedelta(hours=1)
FIRST_RETRY = timedelta(minutes=15)
LONGEST_WAIT = timedelta(hours=6)
MOVES_LOOKED_FOR = 20
REST_SECONDS = 0.25  # a refresh announces every feed that it checks


class ReadingLists:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._db = services.db
        self._lock = asyncio.Lock()

    async def preview(self, typed_url: str) -> OpmlList:
        """Return the feeds that following the list would add, with those of the lists that it includes."""
        url, credentials = split_credentials(web_url(typed_url))
        fetched = await read_list(self._services, url, credentials, {}, may_reach_private_network=True)
        return OpmlList(
            tuple(feed for feed, _trusted in fetched.feeds),
            skipped=tuple(fetched.skipped),
            title=fetched.title,
        )

    async def folder_of(self, typed_url: str) -> Folder | None:
        url = split_credentials(web_url(typed_url))[0]
        every = await self._db.read(folders.all_folders)
        return next((each for each in every if each.follows and each.follows.url == url), None)

    async def follow(
        self, typed_url: str, folder: Sequence[str] = (), declined: Collection[str] = ()
    ) -> tuple[Folder, ImportResult]:
        """Follow a list in `folder`, or in a new one named after it. `declined` feeds are never added."""
        services, (url, credentials) = self._services, split_credentials(web_url(typed_url))
        fetched = await read_list(services, url, credentials, {}, may_reach_private_network=True)
        await clock_check.check_clock(services)
        unwanted = {split_credentials(each)[0] for each in declined}

        def start(db: Connection) -> int:
            list_id = self._start(db, url, tuple(filter(None, map(tidied, folder))), fetched.title)
            reading_lists.record_urls(db, list_id, unwanted & fetched.addresses, complete=False)
            return list_id

        async with self._lock:
            known = await self._db.read(reading_lists.at, url)
            list_id, not_stored = known.id if known else await self._db.write_durably(start), 0
            if credentials:
                login, stored = await services.passwords.keep(url, credentials)
                await self._db.write_durably(reading_lists.set_login, list_id, login)
                await services.passwords.forget(known.login if known else None)
                not_stored += not stored
            before = {feed.id for feed in await self._db.read(feeds.all_feeds)}
            done = await self._apply(list_id, fetched, just_followed=known is None)
            after = {feed.id for feed in await self._db.read(feeds.all_feeds) if feed.list_id == list_id}
        following = await self.folder_of(url)
        if following is None:
            raise TowpathError(ErrorKind.NOT_POSSIBLE, _("That list is no longer followed."))
        there = await self._db.read(
            lambda db: sum(bool(feeds.by_url(db, each)) for each in fetched.addresses)
        )
        skipped, not_stored = tuple(fetched.skipped), not_stored + done.passwords_not_kept
        return following, ImportResult(
            done.added, max(0, there - done.added), skipped, not_stored, tuple(after - before)
        )

    async def stop(self, reading_list: ReadingList) -> Undo:
        """Stop following the list. The folder and its feeds stay."""

        async def set_folder(folder_id: int | None) -> None:
            await self._db.write_durably(reading_lists.set_folder, reading_list.id, folder_id)
            self._services.changes.announce(Change.FEEDS)

        await set_folder(None)
        return lambda: set_folder(reading_list.folder_id)

    async def keep_feed(self, feed_id: int) -> None:
        """Make the feed the user's own, so that it is checked whether or not a list has it."""
        await self._db.write_durably(reading_lists.make_own, feed_id, self._services.clock.now())
        self._services.changes.announce(Change.FEEDS)

    async def check(self, *, force: bool = False, list_id: int | None = None) -> list[ListChecked]:
        """Check the lists that are due, or all of them with `force`, or only `list_id`."""
        results = []
        async with self._lock:
            for each in await self._db.read(reading_lists.followed):
                now = self._services.clock.now()
                wanted = (force or each.next_check <= now) if list_id is None else each.id == list_id
                if wanted and await self._db.write(reading_lists.claim, each, now + FIRST_RETRY):
                    results.append(await self._check(each))
        return results

    async def forget_stopped(self) -> None:
        with suppress(TowpathError):  # if the store is not writable, the next start does it
            for list_id, login in (await self._db.read(reading_lists.stopped)).items():
                await self._db.write(reading_lists.forget, list_id)
                await self._services.passwords.forget(login)

    async def run_forever(self) -> None:
        wake = self._services.changes.watch(Change.FEEDS)

        async def check_due() -> datetime | None:
            await self.check()
            wake.clear()  # the check's own changes need no second one
            return min(
                (each.next_check for each in await self._db.read(reading_lists.followed)), default=None
            )

        await self.forget_stopped()
        await repeat(check_due, self._services.clock, wake, retry=FIRST_RETRY, rest_seconds=REST_SECONDS)

    def _start(self, db: Connection, url: str, path: tuple[str, ...], title: str | None) -> int:
        taken = {each.path: each for each in folders.all_folders(db)}
        if not path:
            name = title or site_name(url)
            names = (name if number == 1 else f"{name} {number}" for number in count(1))
            path = next((each,) for each in names if (each,) not in taken)
        elif path in taken and taken[path].follows:
            words = _("The folder “{name}” already follows another list.")
            raise TowpathError(ErrorKind.NOT_POSSIBLE, words.format(name=path[-1]))
        folder_id = folders.ensure(db, path)
        assert folder_id is not None
        return reading_lists.follow(
            db, url, folder_id, may_reach_private_network=True, now=self._services.clock.now()
        )

    async def _check(self, followed: ReadingList) -> ListChecked:
        services = self._services
        await self._db.require_writable()  # do not fetch what could not be stored
        before = await self._db.read(reading_list_files.parts, followed.id)
        credentials = await services.passwords.credentials(followed.login, followed.url)
        try:
            fetched = await read_list(
                services,
                followed.url,
                credentials,
                before,
                may_reach_private_network=followed.may_reach_private_network,
            )
        except HostPaused as paused:
            await self._db.write(reading_lists.postpone, followed.id, paused.until)
            return ListChecked(followed.url, error=str(paused))
        except TowpathError as error:
            fetched = FetchedList(parts=before, error=error)
        return await self._apply(followed.id, fetched, just_followed=False)

    async def _apply(self, list_id: int, fetched: FetchedList, *, just_followed: bool) -> ListChecked:
        """Add and retire feeds to match the list. If `just_followed`, add unsubscribed ones too."""
        services = self._services
        moves = await self._moves(list_id, fetched)
        logins, not_stored = {}, 0
        for url, (feed, _trusted) in (
            await self._db.read(_new_feeds, list_id, fetched, just_followed)
        ).items():
            if url not in moves and (credentials := split_credentials(feed.url)[1]):
                logins[url], stored = await services.passwords.keep(url, credentials)
                not_stored += not stored
        now = services.clock.now()

        def apply(db: Connection) -> ListChecked:
            folder = next((f for f in folders.all_folders(db) if f.follows and f.follows.id == list_id), None)
            if folder is None or folder.follows is None:
                return ListChecked("")
            for url, feed_id in moves.items():
                if feeds.by_id(db, feed_id):
                    feeds.add_former_url(db, feed_id, url)
            new_feeds = _new_feeds(db, list_id, fetched, just_followed)
            for url, (feed, may_reach_private_network) in new_feeds.items():
                placed = replace(feed, url=url, folder=folder.path + feed.folder)
                feed_id, _added = feeds.add(
                    db, placed, may_reach_private_network=may_reach_private_network, now=now, due=now
                )
                feeds.set_reading_list(db, feed_id, list_id)
                if url in logins:
                    feeds.set_login(db, feed_id, logins[url])
            complete = fetched.error is None
            reading_lists.record_urls(db, list_id, fetched.addresses, complete=complete)
            left = (
                reading_lists.retire(db, list_id, folders.with_descendants(db, folder.id)) if complete else 0
            )
            back = reading_lists.revive(db, now)
            _record_check(db, folder.follows, fetched, now)
            error = None if complete else str(fetched.error)
            return ListChecked(folder.follows.url, len(new_feeds) + back, left, error, not_stored)

        done = await (self._db.write_durably if just_followed else self._db.write)(apply)
        services.changes.announce(Change.FEEDS, *([Change.STORIES] if done.added else []))
        return done

    async def _moves(self, list_id: int, fetched: FetchedList) -> dict[str, int]:
        """Map each new URL that a dropped feed redirects to, to that feed, so that it is not added twice."""

        def leaving(db: Connection) -> list[Feed]:
            ids = reading_lists.feeds_missing_from(db, list_id, fetched.addresses)[:MOVES_LOOKED_FOR]
            return [feed for each in ids if (feed := feeds.by_id(db, each)) and feed.next_check]

        async def moved_to(feed: Feed) -> str | None:
            with suppress(TowpathError):
                async with self._services.client.stream(
                    Request(feed.url, feed.may_reach_private_network)
                ) as stream:
                    return stream.head.url
            return feed.moving_to

        new = await self._db.read(_new_feeds, list_id, fetched, False)
        going = await self._db.read(leaving) if new else []
        targets = await asyncio.gather(*map(moved_to, going))
        return {url: feed.id for feed, url in zip(going, targets, strict=True) if url and url in new}


def checked_in_words(checked: ListChecked) -> str:
    came = ngettext(
        "{count:,} feed has joined the list.", "{count:,} feeds have joined the list.", checked.added
    )
    went = ngettext("{count:,} feed has left the list.", "{count:,} feeds have left the list.", checked.left)
    said = [words.format(count=n) for words, n in ((came, checked.added), (went, checked.left)) if n]
    if checked.error:
        said.append(_("{cause} Nothing has been removed.").format(cause=checked.error))
    return " ".join(said) or _("The list has not changed.")


def _new_feeds(
    db: Connection, list_id: int, fetched: FetchedList, just_followed: bool
) -> dict[str, tuple[ListedFeed, bool]]:
    listed_before, found = reading_lists.urls_ever_listed(db, list_id), dict[str, tuple[ListedFeed, bool]]()
    for feed, may_reach_private_network in fetched.feeds:
        url = split_credentials(feed.url)[0]
        if url not in listed_before and not (feeds.by_url if just_followed else feeds.id_at)(db, url):
            found.setdefault(url, (feed, may_reach_private_network))
    return found


def _record_check(db: Connection, followed: ReadingList, fetched: FetchedList, now: datetime) -> None:
    failures = followed.failures + 1 if fetched.error else 0
    wait = backoff(FIRST_RETRY, LONGEST_WAIT, failures - 1) if failures else INTERVAL
    reading_list_files.save_parts(db, followed.id, fetched.parts)
    reading_lists.record_check(db, followed.id, fetched.error, now, next_check=now + wait)
