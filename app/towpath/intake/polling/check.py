"""One check of one feed."""

import logging
from dataclasses import replace
from datetime import timedelta

from towpath.intake.feed_request import Fetched
from towpath.intake.ingest import Arrival, Ingested
from towpath.intake.polling import backfill, outcomes
from towpath.intake.polling.fetch_session import NO_SUCH_PAGE, FetchSession, own_links
from towpath.intake.push.cached_feeds import CachedFeeds
from towpath.intake.push.offers import push_offers
from towpath.logic.polling import pagination as pages
from towpath.logic.prepared_entries import PreparedDocument
from towpath.model.errors import TowpathError
from towpath.model.feeds import Feed
from towpath.model.polling import Pagination, PollState, Validators
from towpath.model.stories import from_millis, to_millis
from towpath.net.conditional import DELTA, NOT_MODIFIED
from towpath.net.headers import freshness
from towpath.store.db.database import Connection
from towpath.store.feeds import feeds, push

log = logging.getLogger(__name__)

HEAD_REREAD = timedelta(days=1)  # how often a feed that is followed by cursor has its own address read


class FeedCheck:
    def __init__(self, visit: FetchSession, copies: CachedFeeds, *, prompted: bool) -> None:
        self._copies = copies
        self._visit = visit
        self._prompted = prompted
        self._clock = visit.services.clock
        self._started = self._clock.now()
        self._before = visit.feed

    async def run(self, *, force: bool = False, fetched: Fetched | None = None) -> None:
        """`fetched` is the feed's document where the caller already has it."""
        paging = self._visit.state.paging
        if (
            fetched
            or force
            or not paging.cursor
            or self._visit.feed.moving_to  # the cursor may be another feed's, if the redirect was a mistake
            or from_millis(paging.head_read_at) + HEAD_REREAD <= self._started
        ):
            await self._take_head(
                fetched or await self._read_head(self._visit.state.validators, shared=not force)
            )
        await self._follow_cursor(await self._probe())
        try:
            await backfill.close_gap(self._visit)
        except TowpathError as error:
            log.info("The gap in feed %d stays open until its next check: %s", self._before.id, error)

    async def _read_head(self, validators: Validators, *, shared: bool = False) -> Fetched:
        feed, copy = self._visit.feed, None
        # Only the publisher can show whether a redirect still stands.
        if shared and feed.moving_to is None:
            copy = await self._copies.ask(feed, validators, prompted=self._prompted)
        return await self._visit.read_head(validators, copy)

    async def _take_head(self, fetched: Fetched) -> None:
        if fetched.damage:
            await self._take_damaged(fetched)
            raise fetched.damage
        head, document = fetched.head, own_links(fetched)
        whole = head.status != DELTA

        def settle(db: Connection, feed: Feed, ingested: Ingested) -> PollState:
            state = replace(self._visit.state, validators=fetched.validators)
            paging = replace(state.paging, head_read_at=to_millis(self._started))
            feeds.update(db, [feed.id], private=head.private)
            if document and whole:
                # Rules name feeds by title, so a redirect that may be a mistake must not rename one.
                if self._visit.redirect_target(head) is None or feed.publisher_title is None:
                    feeds.update(
                        db,
                        [feed.id],
                        publisher_title=document.title or feed.publisher_title,
                        site_url=document.site_url or feed.site_url,
                        icon_url=document.icon_url,
                    )
                push.set_offers(db, feed.id, push_offers(head, document))
                # Judged by the last fetch alone: a story that came by push says nothing of those before it.
                listed_before = set(state.stories.values())
                disjoint = ingested.stories and listed_before.isdisjoint(ingested.recognised)
                gap_floor = max(listed_before, default=None) if disjoint else None
                paging = pages.after_head(paging, document, ingested.newest, gap_floor)
                state = replace(state, hints=document.hints, stories=ingested.stories or state.stories)
            return self._went_well(db, feed, replace(state, paging=paging), fetched, ingested)

        await self._visit.commit(document, Arrival.POLL, settle)
        await self._visit.record_redirect(head)

    async def _take_damaged(self, fetched: Fetched) -> None:
        def settle(db: Connection, feed: Feed, ingested: Ingested) -> PollState:
            assert fetched.document is not None
            feeds.update(db, [feed.id], publisher_title=fetched.document.title, private=fetched.head.private)
            return self._visit.state

        await self._visit.commit(fetched.document, Arrival.BACKFILL, settle)

    async def _probe(self) -> Fetched | None:
        """Find out where rel="next" leads. Returns the page if it is the first to follow."""
        paging = self._visit.state.paging
        if paging.probe_url is None or paging.probe_after > to_millis(self._started):
            return None
        try:
            page = (
                None
                if self._visit.has_read(paging.probe_url)
                else await self._visit.read_page(paging.probe_url)
            )
        except TowpathError:
            page = None
        judged = pages.after_probe(paging, page.document if page else None, self._started)
        await self._visit.commit(None, Arrival.POLL, lambda *_: replace(self._visit.state, paging=judged))
        return page if judged.cursor else None

    async def _follow_cursor(self, page: Fetched | None) -> None:
        restarted = False
        while (url := self._visit.state.paging.cursor) and not self._visit.spent:
            try:
                page = page or await self._visit.read_page(url, self._visit.state.paging.cursor_validators)
            except TowpathError as error:
                if error.kind not in NO_SUCH_PAGE:
                    raise
                if restarted:
                    return  # the feed's own address answers, and its next page is not there yet
                restarted = True
                self._visit.state = replace(self._visit.state, paging=self._without_cursor())
                await self._take_head(await self._read_head(Validators()))
                continue
            await self._take_newer(page)
            if self._visit.state.paging.cursor == url:
                return
            page = None

    def _without_cursor(self) -> Pagination:
        return pages.moved_cursor(self._visit.state.paging, None)

    async def _take_newer(self, page: Fetched) -> None:
        document = own_links(page) or PreparedDocument()
        onward = (
            document.next_url if document.entries and not self._visit.has_read(document.next_url) else None
        )

        def settle(db: Connection, feed: Feed, ingested: Ingested) -> PollState:
            paging = self._visit.state.paging
            paging = (
                pages.moved_cursor(paging, onward)
                if onward
                else replace(paging, cursor_validators=page.validators)
            )
            return self._went_well(
                db, feed, replace(self._visit.state, paging=paging), page, ingested, bool(onward)
            )

        await self._visit.commit(
            document, Arrival.POLL if self._before.fetched_at else Arrival.BACKFILL, settle
        )

    def _went_well(
        self,
        db: Connection,
        feed: Feed,
        state: PollState,
        fetched: Fetched,
        ingested: Ingested,
        more_pages: bool = False,
    ) -> PollState:
        now = self._clock.now()
        fresh_for = freshness(fetched.head.headers, now)
        if fresh_for is not None or fetched.head.status != NOT_MODIFIED:
            state = replace(state, fresh_seconds=None if fresh_for is None else fresh_for.total_seconds())
        if ingested.news and not (self._prompted or push.is_prompted(db, feed.id)):
            push.doubt_hub(db, feed.id)
        push.clear_prompt(db, feed.id, self._started)
        outcomes.record_success(
            db,
            replace(feed, fetched_at=self._before.fetched_at),
            state,
            now,
            more_pages=more_pages,
            announced=self._prompted and not (self._visit.added or ingested.added),
        )
        return state
