"""Folders that follow an OPML address as it changes."""

import asyncio
import logging
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from gettext import gettext as _
from gettext import ngettext
from itertools import count

from towpath.formats.urls import site_name, split_credentials, web_address
from towpath.intake.discovery.opml_lists import FetchedList, read_list
from towpath.intake.services import Services
from towpath.library.subscriptions import tidied
from towpath.library.undo import Undo
from towpath.model.clock import wait_for_event
from towpath.model.documents import FeedList, ListedFeed
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.feeds import Feed, Folder, ReadingList
from towpath.model.status import Change
from towpath.model.subscribing import ImportResult, ListChecked
from towpath.net.messages import Request
from towpath.net.rate_limits import HostPaused
from towpath.store.db.database import Connection
from towpath.store.feeds import feeds, folders, reading_list_files, reading_lists

log = logging.getLogger(__name__)

INTERVAL = timedelta(hours=1)
FIRST_RETRY = timedelta(minutes=15)
LONGEST_WAIT = timedelta(hours=6)
MOVES_LOOKED_FOR = 20
REST_SECONDS = 0.25  # a refresh announces every feed that it checks


class ReadingLists:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._db = services.db
        self._turn = asyncio.Lock()

    async def preview(self, address: str) -> FeedList:
        """What following it would bring, included lists and all."""
        url, credentials = split_credentials(web_address(address))
        reading = await read_list(self._services, url, credentials, {}, trusted=True)
        return FeedList(
            tuple(feed for feed, _trusted in reading.feeds),
            skipped=tuple(reading.skipped),
            title=reading.title,
        )

    async def folder_of(self, address: str) -> Folder | None:
        url = split_credentials(web_address(address))[0]
        every = await self._db.read(folders.all_folders)
        return next((each for each in every if each.follows and each.follows.url == url), None)

    async def follow(
        self, address: str, folder: Sequence[str] = (), declined: Collection[str] = ()
    ) -> tuple[Folder, ImportResult]:
        """The folder is a new one named after the list, unless given. `declined` feeds are never added."""
        services, (url, credentials) = self._services, split_credentials(web_address(address))
        reading = await read_list(services, url, credentials, {}, trusted=True)
        unwanted = {split_credentials(each)[0] for each in declined}

        def start(db: Connection) -> int:
            list_id = self._start(db, url, tuple(filter(None, map(tidied, folder))), reading.title)
            reading_lists.name(db, list_id, unwanted & reading.addresses, only=False)
            return list_id

        async with self._turn:
            known = await self._db.read(reading_lists.at, url)
            list_id, not_kept = known.id if known else await self._db.write_durably(start), 0
            if credentials:
                login, kept = await services.vault.keep(url, credentials)
                await self._db.write_durably(reading_lists.set_login, list_id, login)
                await services.vault.forget(known.login if known else None)
                not_kept += not kept
            done = await self._apply(list_id, reading, afresh=known is None)
        following = await self.folder_of(url)
        if following is None:
            raise TowpathError(ErrorKind.NOT_POSSIBLE, _("That list is no longer followed."))
        there = await self._db.read(
            lambda db: sum(bool(feeds.by_url(db, each)) for each in reading.addresses)
        )
        skipped, not_kept = tuple(reading.skipped), not_kept + done.passwords_not_kept
        return following, ImportResult(done.added, max(0, there - done.added), skipped, not_kept)

    async def stop(self, reading_list: ReadingList) -> Undo:
        """The folder and its feeds stay."""

        async def set_folder(folder_id: int | None) -> None:
            await self._db.write_durably(reading_lists.set_folder, reading_list.id, folder_id)
            self._services.changes.announce(Change.FEEDS)

        await set_folder(None)
        return lambda: set_folder(reading_list.folder_id)

    async def keep_feed(self, feed_id: int) -> None:
        """It becomes the user's own, and is checked whether or not a list names it."""
        await self._db.write_durably(reading_lists.make_own, feed_id, self._services.clock.now())
        self._services.changes.announce(Change.FEEDS)

    async def check(self, *, force: bool = False, list_id: int | None = None) -> list[ListChecked]:
        """Those that are due; with `force` all; or just the one."""
        results = []
        async with self._turn:
            for each in await self._db.read(reading_lists.followed):
                now = self._services.clock.now()
                wanted = (force or each.next_check <= now) if list_id is None else each.id == list_id
                if wanted and await self._db.write(reading_lists.claim, each, now + FIRST_RETRY):
                    results.append(await self._check(each))
        return results

    async def forget_stopped(self) -> None:
        with suppress(TowpathError):  # it can wait for a day when the store takes writes
            for list_id, login in (await self._db.read(reading_lists.stopped)).items():
                await self._db.write(reading_lists.forget, list_id)
                await self._services.vault.forget(login)

    async def run_forever(self) -> None:
        clock, wake = self._services.clock, asyncio.Event()
        self._services.changes.listen(lambda change: wake.set() if change is Change.FEEDS else None)
        await self.forget_stopped()
        while True:
            try:
                await self.check()
                wake.clear()
                every = await self._db.read(reading_lists.followed)
            except TowpathError as error:
                log.warning("Reading lists are left for later: %s", error)
                await clock.sleep_until(clock.now() + FIRST_RETRY)
            else:
                await wait_for_event(clock, wake, min((each.next_check for each in every), default=None))
                await asyncio.sleep(REST_SECONDS)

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
        return reading_lists.follow(db, url, folder_id, trusted=True, now=self._services.clock.now())

    async def _check(self, followed: ReadingList) -> ListChecked:
        services = self._services
        await self._db.require_writable()  # nothing is asked for that could not be kept
        before = await self._db.read(reading_list_files.parts, followed.id)
        credentials = await services.vault.credentials(followed.login, followed.url)
        try:
            reading = await read_list(services, followed.url, credentials, before, trusted=followed.trusted)
        except HostPaused as paused:
            await self._db.write(reading_lists.postpone, followed.id, paused.until)
            return ListChecked(followed.url, error=str(paused))
        except TowpathError as error:
            reading = FetchedList(parts=before, error=error)
        return await self._apply(followed.id, reading, afresh=False)

    async def _apply(self, list_id: int, reading: FetchedList, *, afresh: bool) -> ListChecked:
        """When the user has just asked to follow it, even what they once unsubscribed from is wanted."""
        services = self._services
        moves = await self._moves(list_id, reading)
        logins, not_kept = {}, 0
        for url, (feed, _trusted) in (await self._db.read(_newcomers, list_id, reading, afresh)).items():
            if url not in moves and (credentials := split_credentials(feed.url)[1]):
                logins[url], kept = await services.vault.keep(url, credentials)
                not_kept += not kept
        now = services.clock.now()

        def apply(db: Connection) -> ListChecked:
            home = next((f for f in folders.all_folders(db) if f.follows and f.follows.id == list_id), None)
            if home is None or home.follows is None:
                return ListChecked("")
            for url, feed_id in moves.items():
                if feeds.by_id(db, feed_id):
                    feeds.add_former_url(db, feed_id, url)
            newcomers = _newcomers(db, list_id, reading, afresh)
            for url, (feed, trusted) in newcomers.items():
                placed = replace(feed, url=url, folder=home.path + feed.folder)
                feed_id, _added = feeds.add(db, placed, trusted=trusted, now=now, due=now)
                feeds.set_reading_list(db, feed_id, list_id)
                feeds.set_login(db, feed_id, logins.get(url))
            whole = reading.error is None
            reading_lists.name(db, list_id, reading.addresses, only=whole)
            left = reading_lists.retire(db, list_id, folders.with_descendants(db, home.id)) if whole else 0
            back = reading_lists.revive(db, now)
            _record(db, home.follows, reading, now)
            error = None if whole else str(reading.error)
            return ListChecked(home.follows.url, len(newcomers) + back, left, error, not_kept)

        done = await (self._db.write_durably if afresh else self._db.write)(apply)
        services.changes.announce(Change.FEEDS, *([Change.STORIES] if done.added else []))
        return done

    async def _moves(self, list_id: int, reading: FetchedList) -> dict[str, int]:
        """A list may learn of a feed's new address before we do. That is one feed, not one out and one in."""

        def leaving(db: Connection) -> list[Feed]:
            ids = reading_lists.unnamed(db, list_id, reading.addresses)[:MOVES_LOOKED_FOR]
            return [feed for each in ids if (feed := feeds.by_id(db, each)) and feed.next_check]

        async def moved_to(feed: Feed) -> str | None:
            with suppress(TowpathError):
                async with self._services.client.stream(Request(feed.url, feed.trusted)) as stream:
                    return stream.head.url
            return feed.moving_to

        new = await self._db.read(_newcomers, list_id, reading, False)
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


def _newcomers(
    db: Connection, list_id: int, reading: FetchedList, afresh: bool
) -> dict[str, tuple[ListedFeed, bool]]:
    met, found = reading_lists.met(db, list_id), {}
    for feed, trusted in reading.feeds:
        url = split_credentials(feed.url)[0]
        if url not in met and url not in found and not (feeds.by_url if afresh else feeds.id_at)(db, url):
            found[url] = (feed, trusted)
    return found


def _record(db: Connection, followed: ReadingList, reading: FetchedList, now: datetime) -> None:
    failures = followed.failures + 1 if reading.error else 0
    wait = min(FIRST_RETRY * 2 ** min(failures - 1, 10), LONGEST_WAIT) if failures else INTERVAL
    reading_list_files.save_parts(db, followed.id, reading.parts)
    reading_lists.record_check(db, followed.id, reading.error, now, next_check=now + wait)
