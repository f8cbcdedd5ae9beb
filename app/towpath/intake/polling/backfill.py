"""Walking back through a feed's older pages: to close a gap, or because the user asked."""

from dataclasses import replace
from functools import partial

from towpath.intake.ingest import Arrival, Ingested
from towpath.intake.polling.fetch_session import NO_SUCH_PAGE, FetchSession, own_links
from towpath.logic.polling.pagination import backward_link
from towpath.logic.prepared_entries import PreparedDocument
from towpath.model.errors import TowpathError
from towpath.model.feeds import Feed
from towpath.model.polling import PollState
from towpath.store.db.database import Connection


async def close_gap(visit: FetchSession) -> None:
    def settle(onward: str | None, db: Connection, feed: Feed, ingested: Ingested) -> PollState:
        paging = visit.state.paging
        # Pages shift, so a story that this very visit brought does not close the gap.
        if any(story_id <= paging.gap_floor for story_id in ingested.recognised):
            onward = None
        if onward and visit.spent:
            paging, onward = replace(paging, older_url=onward, older_ended=False), None
        return replace(visit.state, paging=replace(paging, gap_url=onward))

    while (url := visit.state.paging.gap_url) and url != visit.state.paging.probe_url:
        page, onward = await _read_older(visit, url)
        await visit.commit(page, Arrival.BACKFILL, partial(settle, onward))


async def load_older(visit: FetchSession) -> None:
    """Read on until a page brings something, or there are no more."""

    def settle(onward: str | None, db: Connection, feed: Feed, ingested: Ingested) -> PollState:
        return replace(
            visit.state, paging=replace(visit.state.paging, older_url=onward, older_ended=not onward)
        )

    while (url := visit.state.paging.older_url) and not visit.added and not visit.spent:
        page, onward = await _read_older(visit, url)
        await visit.commit(page, Arrival.BACKFILL, partial(settle, onward))


async def _read_older(visit: FetchSession, url: str) -> tuple[PreparedDocument | None, str | None]:
    """The page, and the address of the one before it."""
    try:
        page = own_links(await visit.read_page(url))
    except TowpathError as error:
        if error.kind in NO_SUCH_PAGE:
            return None, None
        raise
    onward = backward_link(visit.state.paging, page) if page else None
    return page, None if visit.has_read(onward) else onward
