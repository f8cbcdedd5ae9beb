"""The feeds that the user has, and changes to them."""

from collections.abc import Iterable
from datetime import timedelta
from gettext import gettext as _

from towpath.formats.urls import split_credentials, web_address
from towpath.intake.services import Services
from towpath.library import health
from towpath.library.moves import Moves
from towpath.library.undo import Undo
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.feeds import Credentials, Feed, FeedKind, Notify, Privacy
from towpath.model.health import Health
from towpath.model.status import Change
from towpath.store.db.columns import millis
from towpath.store.db.database import Connection
from towpath.store.feeds import feeds, renaming


def tidied(typed: str) -> str:
    """A name or a query as it is stored: on one line, and whole however long."""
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
        """By title."""
        return await self._db.read(feeds.all_feeds)

    async def get(self, feed_id: int) -> Feed | None:
        return await self._db.read(feeds.by_id, feed_id)

    async def at(self, address: str) -> Feed:
        """The feed that is, or used to be, at an address as the user writes it."""
        url = split_credentials(web_address(address))[0]
        feed = await self._db.read(feeds.by_url, url)
        if feed is None and "://" not in address:
            feed = await self._db.read(feeds.by_url, url.replace("https://", "http://", 1))
        if feed is None:
            raise TowpathError(ErrorKind.NOT_POSSIBLE, _("You are not subscribed to {url}.").format(url=url))
        return feed

    async def health(self) -> list[Health]:
        """Troubled feeds first, then proposed merges, then silent ones."""
        return await self._db.read(health.of_feeds, await self.all(), self._services.clock.now())

    async def health_of(self, feed_id: int) -> Health | None:
        feed = await self.get(feed_id)
        return (await self._db.read(health.of_feeds, [feed], self._services.clock.now()))[0] if feed else None

    async def rename(self, feed_id: int, title: str) -> None:
        """An empty title goes back to the publisher's."""
        await self._db.write_durably(renaming.rename_feed, feed_id, tidied(title) or None)
        self._services.changes.announce(Change.FEEDS, Change.STORIES, Change.RULES)

    async def move(self, feed_ids: Iterable[int], folder_id: int | None) -> None:
        await self._update(list(feed_ids), folder_id=folder_id)

    async def configure(
        self,
        feed_ids: Iterable[int],
        *,
        favourite: bool | None = None,
        apart: bool | None = None,
        full_text: bool | None = None,
        notify: Notify | None = None,
        privacy: Privacy | None = None,
    ) -> None:
        """None leaves a setting as it is."""
        given = {
            "favourite": favourite,
            "apart": apart,
            "full_text": full_text,
            "notify": notify,
            "privacy": privacy,
        }
        if columns := {name: value for name, value in given.items() if value is not None}:
            await self._update(list(feed_ids), **columns)
            self._services.changes.announce(Change.STORIES)

    async def set_filter(self, feed_id: int, text: str) -> None:
        """For the entries still to come. An empty one keeps them all."""
        feed = await self.get(feed_id)
        if feed and feed.kind is not FeedKind.FIREHOSE and feed.trouble is not ErrorKind.FIREHOSE:
            raise no_firehose()
        await self._db.write_durably(feeds.set_filter, feed_id, tidied(text))
        self._services.changes.announce(Change.FEEDS)

    async def set_interval(self, feed_id: int, interval: timedelta | None) -> None:
        """None goes back to following the feed's rhythm."""

        def change(db: Connection) -> None:
            from towpath.intake.polling import outcomes  # not needed to list the feeds

            feeds.update(db, [feed_id], interval_seconds=interval.total_seconds() if interval else None)
            outcomes.reschedule(db, feed_id)

        await self._db.write_durably(change)
        self._services.changes.announce(Change.FEEDS)

    async def set_credentials(self, feed_id: int, credentials: Credentials | None) -> bool:
        """False if there is no keyring, so that the password lasts only until exit."""
        feed, vault = await self.get(feed_id), self._services.vault
        if feed is None:
            return True
        login, kept = await vault.keep(feed.url, credentials) if credentials else (None, True)
        await self._update([feed_id], login=login)
        await vault.forget(feed.login)
        return kept

    async def unsubscribe(self, feed_ids: Iterable[int]) -> Undo:
        """Their stories leave the river, but for the starred, which stay in Starred."""
        feed_ids, vault = list(feed_ids), self._services.vault
        leaving = await self._db.read(lambda db: [feeds.by_id(db, feed_id) for feed_id in feed_ids])
        await self._update(feed_ids, removed_at=millis(self._services.clock.now()))
        self._services.changes.announce(Change.STORIES)
        passwords = {}
        for feed in leaving:
            if feed and (credentials := await vault.credentials(feed.login, feed.url)):
                passwords[feed.id] = credentials
            await vault.forget(feed.login if feed else None)

        async def undo() -> None:
            await self._update(feed_ids, removed_at=None)
            self._services.changes.announce(Change.STORIES)
            for feed_id, credentials in passwords.items():
                await self.set_credentials(feed_id, credentials)

        return undo

    async def _update(self, feed_ids: list[int], **columns: object) -> None:
        await self._db.write_durably(feeds.update, feed_ids, **columns)
        self._services.changes.announce(Change.FEEDS)
