"""The requests and writes of one check, and the feed's state as they leave it."""

from dataclasses import replace
from functools import partial

from towpath.intake import feed_request
from towpath.intake.feed_request import Fetched
from towpath.intake.polling import feed_update, move_feed
from towpath.intake.polling.batch_writer import BatchWriter
from towpath.intake.polling.feed_update import FeedUpdate, current_feed
from towpath.intake.services import Services
from towpath.logic.prepared_entries import PreparedDocument
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.feeds import Feed
from towpath.model.limits import MEGABYTE
from towpath.model.polling import Pagination, PollState, Validators
from towpath.model.status import Change
from towpath.model.translation import _
from towpath.net.conditional import DELTA, NOT_MODIFIED
from towpath.net.messages import Head, Response
from towpath.net.rate_limits import Release, same_site
from towpath.store.db.database import Connection
from towpath.store.feeds import schedule

PAGES_PER_CHECK = 25
BYTES_PER_CHECK = 50 * MEGABYTE
# These errors end the pagination. After any other, the page is tried again at the next check.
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


class FetchSession:
    """The caller holds the feed's lock. Only the event loop reads or changes the attributes."""

    def __init__(
        self,
        services: Services,
        writer: BatchWriter,
        feed: Feed,
        state: PollState,
        release_host: Release | None,
    ) -> None:
        self.services = services
        self.feed = feed
        self.state = state
        self.added = 0
        self._writer = writer
        self._release_host = release_host
        self._read_urls = {feed.url}
        self._bytes = 0

    @property
    def at_limit(self) -> bool:
        return len(self._read_urls) > PAGES_PER_CHECK or self._bytes > BYTES_PER_CHECK

    def has_read(self, url: str | None) -> bool:
        return url in self._read_urls

    def redirect_target(self, head: Head) -> str | None:
        return None if head.moved_to == self.feed.url else head.moved_to

    async def read_first_page(self, validators: Validators, cached: Response | None = None) -> Fetched:
        """Fetch and parse the feed's own URL. With `cached`, the relay's response is parsed instead."""
        feed = self.feed
        credentials = await self.services.passwords.credentials(feed.login, feed.url)
        fetch = partial(
            feed_request.ask, self.services, feed.url, feed.may_reach_private_network, credentials
        )
        response = cached or await fetch(validators)
        if self._release_host:  # Its next feed can be fetched while this one is parsed and stored.
            await self._release_host()
        if self._redirect_changed(response.head):
            # The validators and page links may be another feed's, and any URL can answer 304 to a date.
            validators = Validators()
            if response.head.status in (NOT_MODIFIED, DELTA):
                response = await fetch(validators)
            state = replace(self.state, validators=validators, pagination=Pagination())
            await self.store(FeedUpdate(state, ends_redirect=True))
            if response.head.status == 401:
                # No password follows a redirect to another site, so the user has to be offered the move.
                await self.record_redirect(response.head)
        if response.head.status == 410 and response.head.url != feed.url:
            # The redirect may be a mistake, so only a 410 from the feed's own URL stops its checks.
            raise TowpathError(
                ErrorKind.NOT_FOUND, _("The feed redirects, for now, to something that is gone.")
            )
        known, salvage = set(self.state.stories), feed.fetched_at is None
        fetched = await feed_request.read(self.services, response, validators, known=known, salvage=salvage)
        self._read_urls.add(fetched.head.url)
        return fetched

    async def read_page(self, url: str, validators: Validators | None = None) -> Fetched:
        """Fetch and parse a page that the feed links to. An empty body counts as a page with no entries."""
        self._read_urls.add(url)
        credentials = await self.services.passwords.credentials(self.feed.login, url)
        response = await feed_request.ask(
            self.services, url, self.feed.on_private_network, credentials, validators
        )
        self._bytes += len(response.body)
        if not same_site(url, response.head.url):
            raise TowpathError(
                ErrorKind.FORBIDDEN_ADDRESS, _("A page of this feed redirects to another site.")
            )
        if response.head.status in (200, 204) and not response.body.strip():
            return Fetched(response.head, Validators(), PreparedDocument())
        return await feed_request.read(self.services, response, validators)

    async def store(self, update: FeedUpdate) -> None:
        """Apply the update in one transaction, and take on the state that results."""
        work = partial(feed_update.apply, self.feed.id, update, self.services.clock.now())
        entries = len(update.document.entries) if update.document else 0
        self.feed, self.state, ingested = await self._writer.write(work, entries)
        self.added += ingested.added
        stories = [Change.STORIES] if ingested.added or ingested.changed else []
        self.services.changes.announce(*stories, Change.FEEDS)

    async def record_redirect(self, head: Head) -> None:
        """Count this response towards the feed's move, if it came through a permanent redirect."""
        if (target := self.redirect_target(head)) is None:
            return
        before, now = self.feed, self.services.clock.now()
        allow_private = before.may_reach_private_network and head.on_private_network

        def record(db: Connection) -> tuple[Feed, PollState]:
            feed = current_feed(db, before.id)
            if feed.url == before.url:  # The user may have changed it during the fetch.
                move_feed.record_redirect(db, feed, target, now, may_reach_private_network=allow_private)
            return current_feed(db, feed.id), schedule.state(db, feed.id)

        self.feed, self.state = await self.services.db.write(record)
        stories = [Change.STORIES] if self.feed.url != before.url else []
        self.services.changes.announce(Change.FEEDS, *stories)

    def _redirect_changed(self, head: Head) -> bool:
        """Whether a permanent redirect has begun, ended or changed target. An error does not end one."""
        target = self.redirect_target(head)
        return target != self.feed.moving_to and (target is not None or head.status < 400)
