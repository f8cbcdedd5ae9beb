"""Listing subscriptions, changing their settings and passwords, and unsubscribing."""

from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from datetime import datetime
from typing import Unpack

from towpath.formats.urls import split_credentials, web_url
from towpath.intake.polling import outcomes
from towpath.intake.services import Services
from towpath.library import health
from towpath.library.moves import Moves
from towpath.library.undo import Undo
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.feeds import Credentials, Feed, SettingsChanges
from towpath.model.health import Health
from towpath.model.status import Change
from towpath.model.translation import _
from towpath.store.db.database import Connection
from towpath.store.feeds import feed_settings, feeds, folders
from towpath.store.search import renaming


def tidied(typed: str) -> str:
    """Return a name or a query as it is stored: valid UTF-8, on one line, and never truncated."""
    return " ".join(typed.encode(errors="replace").decode().split())


def no_firehose() -> TowpathError:
    words = _("Only a firehose has a filter. To hide some of this feed’s stories, add a mute.")
    return TowpathError(ErrorKind.NOT_POSSIBLE, words)


class Subscriptions:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._db = services.db
        self.moves = Moves(services)

    async def all(self) -> list[Feed]:
        """Return the subscriptions, sorted by title."""
        return await self._db.read(feeds.all_feeds)

    async def get(self, feed_id: int) -> Feed | None:
        return await self._db.read(feeds.by_id, feed_id)

    async def at(self, typed_url: str) -> Feed:
        """Return the feed that is or was at a URL as the user typed it, with or without a scheme."""
        url = split_credentials(web_url(typed_url))[0]
        feed = await self._db.read(feeds.by_url, url)
        if feed is None and "://" not in typed_url:
            feed = await self._db.read(feeds.by_url, url.replace("https://", "http://", 1))
        if feed is None:
            raise TowpathError(ErrorKind.NOT_POSSIBLE, _("You are not subscribed to {url}.").format(url=url))
        return feed

    async def health(self) -> list[Health]:
        """Return every feed's health: failing feeds first, then proposed merges, then silent feeds."""
        return await self._db.read(health.of_feeds, await self.all(), self._services.clock.now())

    async def health_of(self, feed_id: int) -> Health | None:
        feed = await self.get(feed_id)
        return (await self._db.read(health.of_feeds, [feed], self._services.clock.now()))[0] if feed else None

    async def configure(
        self,
        feed_ids: Iterable[int],
        *,
        folder_path: Sequence[str] | None = None,
        **changes: Unpack[SettingsChanges],
    ) -> None:
        """Change these settings of the feeds, in one transaction.

        `folder_path` stands in for `folder_id`, and creates the folder if needed. An empty title restores
        the publisher's. A filter applies to future entries, and an empty one lets them all through.
        """
        feed_ids = list(feed_ids)
        if "custom_title" in changes:
            changes["custom_title"] = tidied(changes["custom_title"] or "") or None
        if "filter" in changes:
            changes["filter"] = tidied(changes["filter"] or "")

        def save(db: Connection) -> None:
            if "filter" in changes and not all(feed.takes_filter for feed in feeds.by_ids(db, feed_ids)):
                raise no_firehose()
            if folder_path is not None:
                changes["folder_id"] = folders.ensure(db, [*filter(None, map(tidied, folder_path))])
            with renaming.renaming_feeds(db, feed_ids) if "custom_title" in changes else nullcontext():
                feed_settings.change(db, feed_ids, **changes)
            if "interval" in changes:
                for feed_id in feed_ids:
                    outcomes.reschedule(db, feed_id)

        await self._db.write_durably(save)
        self._services.changes.announce(Change.FEEDS, Change.STORIES)
        if "custom_title" in changes:
            self._services.changes.announce(Change.RULES)

    async def rename(self, feed_id: int, title: str) -> None:
        await self.configure([feed_id], custom_title=title)

    async def set_credentials(self, feed_id: int, credentials: Credentials | None) -> bool:
        """Set or forget a feed's password. Return False if there is no keyring, so it lasts until exit."""
        feed, passwords = await self.get(feed_id), self._services.passwords
        if feed is None:
            return True
        login, stored = await passwords.keep(feed.url, credentials) if credentials else (None, True)
        await self._db.write_durably(feeds.set_login, feed_id, login)
        self._services.changes.announce(Change.FEEDS)
        await passwords.forget(feed.login)
        return stored

    async def unsubscribe(self, feed_ids: Iterable[int]) -> Undo:
        """Remove the feeds' stories from the river and forget their passwords. Kept stories stay."""
        feed_ids, passwords = list(feed_ids), self._services.passwords
        leaving = await self._db.read(feeds.by_ids, feed_ids)
        await self._set_removed(feed_ids, self._services.clock.now())
        forgotten = {}
        for feed in leaving:
            if credentials := await passwords.credentials(feed.login, feed.url):
                forgotten[feed.id] = credentials
            await passwords.forget(feed.login)

        async def undo() -> None:
            await self._set_removed(feed_ids, None)
            for feed_id, credentials in forgotten.items():
                await self.set_credentials(feed_id, credentials)

        return undo

    async def _set_removed(self, feed_ids: list[int], at: datetime | None) -> None:
        await self._db.write_durably(feeds.set_removed, feed_ids, at)
        self._services.changes.announce(Change.FEEDS, Change.STORIES)
