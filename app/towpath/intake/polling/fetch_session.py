"""One visit to a feed: the pages that it reads, each committed with the state that it leads to."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from gettext import gettext as _

from towpath.intake import feed_request
from towpath.intake.feed_request import Fetched
from towpath.intake.ingest import Arrival, Ingested, ingest
from towpath.intake.polling import move_feed
from towpath.intake.polling.batch_writer import BatchWriter
from towpath.intake.services import Services
from towpath.logic.prepared_entries import PreparedDocument
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.feeds import Feed
from towpath.model.limits import MEGABYTE
from towpath.model.polling import Pagination, PollState, Validators
from towpath.model.status import Change
from towpath.net.conditional import DELTA, NOT_MODIFIED
from towpath.net.messages import Head, Response
from towpath.net.rate_limits import same_site
from towpath.store.db.database import Connection
from towpath.store.feeds import feeds, schedule
from towpath.store.search.index import Unindexed

PAGES_A_VISIT = 25
BYTES_A_VISIT = 50 * MEGABYTE
# After any other failure, a page is tried again later.
NO_SUCH_PAGE = (
    ErrorKind.NOT_FOUND,
    ErrorKind.GONE,
    ErrorKind.REFUSED,
    ErrorKind.WEB_PAGE,
    ErrorKind.WRONG_FORMAT,
    ErrorKind.TOO_LARGE,
    ErrorKind.FORBIDDEN_ADDRESS,
    ErrorKind.REDIRECT_LOOP,
)

Settle = Callable[[Connection, Feed, Ingested], PollState]


class Unsubscribed(Exception):
    """The feed was removed, or merged into another, while it was being fetched."""


class FetchSession:
    def __init__(self, services: Services, commits: BatchWriter, feed: Feed, state: PollState) -> None:
        self.services = services
        self._commits = commits
        self.feed = feed
        self.state = state
        self.added = 0
        self._visited = {feed.url}
        self._bytes = 0

    @property
    def spent(self) -> bool:
        return len(self._visited) > PAGES_A_VISIT or self._bytes > BYTES_A_VISIT

    def has_read(self, url: str | None) -> bool:
        return url in self._visited

    async def read_head(self, validators: Validators, copy: Response | None = None) -> Fetched:
        feed = self.feed
        credentials = await self.services.vault.credentials(feed.login, feed.url)
        ask = partial(feed_request.ask, self.services, feed.url, feed.trusted, credentials)
        response = copy or await ask(validators)
        if self._is_rerouted(response.head):
            # The validators are another address's, and any page can answer 304 to a date.
            validators = Validators()
            if response.head.status in (NOT_MODIFIED, DELTA):
                response = await ask(validators)
            await self._forget_route()
            if response.head.status == 401:
                # No password follows a redirect to another site, so the user has to be offered the move.
                await self.record_redirect(response.head)
        if response.head.status == 410 and response.head.url != feed.url:
            # The redirect may be a mistake, so only the feed's own address can stop its checks.
            raise TowpathError(
                ErrorKind.NOT_FOUND, _("The feed redirects, for now, to something that is gone.")
            )
        fetched = await feed_request.read(
            self.services,
            response,
            validators,
            known=set(self.state.stories),
            salvage=feed.fetched_at is None,
        )
        self._visited.add(fetched.head.url)
        return fetched

    def redirect_target(self, head: Head) -> str | None:
        return None if head.moved_to == self.feed.url else head.moved_to

    async def record_redirect(self, head: Head) -> None:
        """Count this answer towards the feed's move, if it came through a permanent redirect."""
        if (target := self.redirect_target(head)) is None:
            return
        before, trusted = self.feed, self.feed.trusted and head.private

        def transaction(db: Connection) -> tuple[Feed, PollState]:
            feed = self._current(db)
            if feed.url == before.url:  # the user may have changed it during the fetch
                move_feed.record_redirect(db, feed, target, self.services.clock.now(), trusted=trusted)
            return self._current(db), schedule.state(db, feed.id)

        self.feed, self.state = await self.services.db.write(transaction)
        self.services.changes.announce(
            Change.FEEDS, *([Change.STORIES] if self.feed.url != before.url else [])
        )

    def _is_rerouted(self, head: Head) -> bool:
        """Whether a permanent redirect has begun, ended or changed. An error by itself shows none of them."""
        target = self.redirect_target(head)
        return target != self.feed.moving_to and (target is not None or head.status < 400)

    async def _forget_route(self) -> None:
        """Drop the pending move, and the validators and page links, which may be another feed's."""

        def settle(db: Connection, feed: Feed, ingested: Ingested) -> PollState:
            move_feed.end_redirect(db, feed, self.services.clock.now())
            return replace(self.state, validators=Validators(), paging=Pagination())

        await self.commit(None, Arrival.POLL, settle)

    async def read_page(self, url: str, validators: Validators | None = None) -> Fetched:
        """A page that the feed links to. One with no body at all is an empty page."""
        self._visited.add(url)
        credentials = await self.services.vault.credentials(self.feed.login, url)
        response = await feed_request.ask(self.services, url, self.feed.private, credentials, validators)
        self._bytes += len(response.body)
        if not same_site(url, response.head.url):
            raise TowpathError(
                ErrorKind.FORBIDDEN_ADDRESS, _("A page of this feed redirects to another site.")
            )
        if response.head.status in (200, 204) and not response.body.strip():
            return Fetched(response.head, Validators(), PreparedDocument())
        return await feed_request.read(self.services, response, validators)

    async def commit(self, document: PreparedDocument | None, source: Arrival, settle: Settle) -> Ingested:
        """Store the document's entries and the state that `settle` gives, in one transaction."""

        def transaction(
            db: Connection, unindexed: Unindexed | None = None
        ) -> tuple[Feed, PollState, Ingested]:
            feed = self._current(db)
            if document and document.site_url and not feed.site_url:
                # Ingest needs it to tell a link blog's essay from the article that it links to.
                feeds.update(db, [feed.id], site_url=document.site_url)
            now, unparsed = self.services.clock.now(), self.state.stories
            ingested = (
                ingest(db, feed, document, source, now, unparsed, unindexed) if document else Ingested()
            )
            state = settle(db, feed, ingested)
            schedule.save_state(db, feed.id, state)
            return self._current(db), state, ingested

        self.feed, self.state, ingested = await self._commits.write(
            transaction, len(document.entries) if document else 0
        )
        self.added += ingested.added
        stories = [Change.STORIES] if ingested.added or ingested.changed else []
        self.services.changes.announce(*stories, Change.FEEDS)
        return ingested

    def _current(self, db: Connection) -> Feed:
        feed = feeds.by_id(db, self.feed.id)
        if feed is None:
            raise Unsubscribed
        return feed


def own_links(fetched: Fetched) -> PreparedDocument | None:
    """The document, without any link to a page on another origin."""

    def own(url: str | None) -> str | None:
        return url if url and same_site(fetched.head.url, url) else None

    document = fetched.document
    return document and replace(document, next_url=own(document.next_url), older_url=own(document.older_url))
