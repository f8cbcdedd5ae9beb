"""Reading a feed's older pages, to close a gap or because the user asked."""

from dataclasses import replace

from towpath.intake.ingest import Arrival
from towpath.intake.polling.feed_update import FeedUpdate
from towpath.intake.polling.fetch_session import NO_SUCH_PAGE, FetchSession
from towpath.logic.polling.pagination import backward_link
from towpath.logic.prepared_entries import PreparedDocument
from towpath.model.errors import TowpathError


async def close_gap(session: FetchSession) -> None:
    """Read back to a story from before the gap. Pages past the session's limit are left to `load_older`."""
    while (url := session.state.pagination.gap_url) and url != session.state.pagination.probe_url:
        page, older_url = await _read_older(session, url)
        state = session.state
        pagination = replace(state.pagination, gap_url=older_url)
        if older_url and session.at_limit:
            pagination = replace(pagination, gap_url=None, older_url=older_url, older_ended=False)
        closed = replace(state, pagination=replace(state.pagination, gap_url=None))
        await session.store(
            FeedUpdate(
                replace(state, pagination=pagination), page, Arrival.BACKFILL, state_if_gap_closed=closed
            )
        )


async def load_older(session: FetchSession) -> None:
    """Read back until a page adds a story, or there are no more pages."""
    while (url := session.state.pagination.older_url) and not session.added and not session.at_limit:
        page, older_url = await _read_older(session, url)
        pagination = replace(session.state.pagination, older_url=older_url, older_ended=not older_url)
        await session.store(FeedUpdate(replace(session.state, pagination=pagination), page, Arrival.BACKFILL))


async def _read_older(session: FetchSession, url: str) -> tuple[PreparedDocument | None, str | None]:
    """Return the page, and the URL of the next older one."""
    try:
        page = (await session.read_page(url)).document
    except TowpathError as error:
        if error.kind in NO_SUCH_PAGE:
            return None, None
        raise
    older_url = backward_link(session.state.pagination, page) if page else None
    return page, None if session.has_read(older_url) else older_url
