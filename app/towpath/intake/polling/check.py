"""One check of one feed: its own URL, then any newer pages, then any gap. Each step stores a FeedUpdate."""

import logging
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from towpath.intake.feed_request import Fetched
from towpath.intake.ingest import Arrival
from towpath.intake.polling import backfill
from towpath.intake.polling.feed_update import FeedUpdate, Success
from towpath.intake.polling.fetch_session import NO_SUCH_PAGE, FetchSession
from towpath.intake.push.cached_feeds import CachedFeeds
from towpath.intake.push.offers import push_offers
from towpath.logic.polling.pagination import after_probe, moved_cursor
from towpath.logic.polling.validators import validators_to_send
from towpath.logic.prepared_entries import PreparedDocument
from towpath.model.errors import TowpathError
from towpath.model.polling import PollState, Validators
from towpath.model.stories import from_millis, to_millis
from towpath.net.conditional import DELTA, NOT_MODIFIED
from towpath.net.headers import freshness
from towpath.net.messages import Head

log = logging.getLogger(__name__)

FIRST_PAGE_INTERVAL = timedelta(days=1)  # how often a feed that is followed by cursor has its own URL read


class FeedCheck:
    def __init__(self, session: FetchSession, cached_feeds: CachedFeeds, *, prompted: bool) -> None:
        self._session = session
        self._cached_feeds = cached_feeds
        self._prompted = prompted
        self._started = session.services.clock.now()
        self._previous_fetch = session.feed.fetched_at

    async def run(self, *, force: bool = False, fetched: Fetched | None = None) -> None:
        """Check the feed. `fetched` is its document, if the caller already has it."""
        session = self._session
        feed, pagination = session.feed, session.state.pagination
        if (
            fetched
            or force
            or not pagination.cursor
            or feed.moving_to  # If the redirect was a mistake, the cursor is another feed's.
            or from_millis(pagination.head_read_at) + FIRST_PAGE_INTERVAL <= self._started
        ):
            validators, cached = self._to_send(session.state.validators), None
            # Only the publisher can show whether a redirect still stands.
            if not (fetched or force or feed.moving_to):
                cached = await self._cached_feeds.fetch(feed, validators, prompted=self._prompted)
            fetched = fetched or await session.read_first_page(validators, cached)
            await self._store_first_page(fetched, session.state)
        await self._follow_cursor(await self._probe())
        try:
            await backfill.close_gap(session)
        except TowpathError as error:
            log.info("The gap in feed %d stays open until its next check: %s", feed.id, error)

    async def _store_first_page(self, fetched: Fetched, state: PollState) -> None:
        await self._session.store(self._first_page_update(fetched, state))
        if fetched.cut_off:
            raise fetched.cut_off
        await self._session.record_redirect(fetched.head)

    def _first_page_update(self, fetched: Fetched, state: PollState) -> FeedUpdate:
        feed, head, document = self._session.feed, fetched.head, fetched.document
        update = FeedUpdate(state, document, on_private_network=head.on_private_network)
        if fetched.cut_off:
            return replace(update, arrival=Arrival.BACKFILL, sets_details=True)
        pagination = replace(state.pagination, head_read_at=to_millis(self._started))
        is_whole = head.status != DELTA
        # Rules name feeds by title, so a redirect that may be a mistake must not rename one.
        may_rename = self._session.redirect_target(head) is None or feed.publisher_title is None
        return replace(
            update,
            state=self._with_freshness(
                replace(state, validators=fetched.validators, pagination=pagination), head
            ),
            is_whole_feed=is_whole,
            sets_details=is_whole and may_rename,
            offers=push_offers(feed, head, document) if document and is_whole else None,
            success=self._success(),
        )

    async def _probe(self) -> Fetched | None:
        """Find out whether rel="next" leads to older or newer entries. Return its page if to newer."""
        session, page = self._session, None
        pagination = session.state.pagination
        if pagination.probe_url is None or pagination.probe_after > to_millis(self._started):
            return None
        if not session.has_read(pagination.probe_url):
            with suppress(TowpathError):
                page = await session.read_page(pagination.probe_url)
        pagination = after_probe(pagination, page.document if page else None, self._started)
        await session.store(FeedUpdate(replace(session.state, pagination=pagination)))
        return page if pagination.cursor else None

    async def _follow_cursor(self, page: Fetched | None) -> None:
        """Read newer pages up to the last. If the cursor's page is gone, start again from the first, once."""
        session, restarted = self._session, False
        while (url := session.state.pagination.cursor) and not session.at_limit:
            try:
                validators = self._to_send(session.state.pagination.cursor_validators)
                page = page or await session.read_page(url, validators)
            except TowpathError as error:
                if error.kind not in NO_SUCH_PAGE:
                    raise
                if restarted:
                    return  # The first page links to a page that is not published yet.
                restarted = True
                first = await session.read_first_page(Validators())
                pagination = moved_cursor(session.state.pagination, None)
                await self._store_first_page(first, replace(session.state, pagination=pagination))
                continue
            await session.store(self._newer_page_update(page))
            if session.state.pagination.cursor == url:
                return
            page = None

    def _newer_page_update(self, page: Fetched) -> FeedUpdate:
        state, document = self._session.state, page.document or PreparedDocument()
        more_pages = bool(document.entries and document.next_url) and not self._session.has_read(
            document.next_url
        )
        if more_pages:
            pagination = moved_cursor(state.pagination, document.next_url)
        else:
            pagination = replace(state.pagination, cursor_validators=page.validators)
        return FeedUpdate(
            self._with_freshness(replace(state, pagination=pagination), page.head),
            document,
            Arrival.POLL if self._previous_fetch else Arrival.BACKFILL,
            success=self._success(more_pages=more_pages),
        )

    def _with_freshness(self, state: PollState, head: Head) -> PollState:
        fresh_for = freshness(head.headers, self._session.services.clock.now())
        if fresh_for is None and head.status == NOT_MODIFIED:
            return state  # A 304 need not repeat the cache headers.
        return replace(state, fresh_seconds=None if fresh_for is None else fresh_for.total_seconds())

    def _success(self, *, more_pages: bool = False) -> Success:
        added_earlier = self._session.added > 0
        return Success(self._started, self._previous_fetch, self._prompted, added_earlier, more_pages)

    def _to_send(self, validators: Validators) -> Validators:
        added_at, fetched_at = self._session.feed.added_at, self._previous_fetch
        if not (added_at and fetched_at):
            return validators
        return validators_to_send(validators, fetched_at - added_at, self._started - added_at)
