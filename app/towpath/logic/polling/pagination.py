"""What a feed's links to other pages mean for the next request."""

from dataclasses import replace
from datetime import datetime, timedelta

from towpath.model.background import backoff
from towpath.model.documents import Document
from towpath.model.polling import Direction, Pagination, Validators
from towpath.model.stories import to_millis

FIRST_RECHECK = timedelta(minutes=15)
LONGEST_RECHECK = timedelta(days=1)


def backward_link(pagination: Pagination, page: Document) -> str | None:
    return page.older_url or (page.next_url if pagination.direction is Direction.OLDER else None)


def after_head(
    pagination: Pagination, first_page: Document, newest: int | None, gap_floor: int | None
) -> Pagination:
    """Return the pagination after the first page was fetched.

    `gap_floor` is the latest story id of the previous fetch, if the two fetches have no entry in common.
    """
    if pagination.direction is Direction.UNKNOWN:
        # With no entries at all, any dated page is newer.
        pagination = replace(pagination, head_newest=newest if first_page.sources else 0)
        if first_page.next_url != pagination.probe_url:
            pagination = replace(pagination, probe_url=first_page.next_url, probe_after=0, probes=0)
    elif pagination.direction is Direction.NEWER and pagination.cursor is None:
        pagination = moved_cursor(pagination, first_page.next_url)
    older = backward_link(pagination, first_page)
    if not pagination.older_ended:
        pagination = replace(pagination, older_url=pagination.older_url or older)
    if gap_floor and (start := older or pagination.probe_url):
        # An older gap that is still open keeps its floor, so that one walk closes both.
        pagination = replace(
            pagination, gap_url=start, gap_floor=pagination.gap_floor if pagination.gap_url else gap_floor
        )
    return pagination


def after_probe(pagination: Pagination, page: Document | None, now: datetime) -> Pagination:
    """Decide the direction of rel="next" from its page, which is None if it could not be read."""
    if page is None or not page.entries:
        wait = backoff(FIRST_RECHECK, LONGEST_RECHECK, pagination.probes)
        return replace(pagination, probes=pagination.probes + 1, probe_after=to_millis(now + wait))
    url, newest = pagination.probe_url, pagination.head_newest
    decided = replace(pagination, probe_url=None, probe_after=0, probes=0, head_newest=None)
    if newest is not None and all(entry.date and to_millis(entry.date) > newest for entry in page.entries):
        gap_url = None if pagination.gap_url == url else pagination.gap_url
        return moved_cursor(replace(decided, direction=Direction.NEWER, gap_url=gap_url), url)
    return replace(decided, direction=Direction.OLDER, older_url=pagination.older_url or url)


def moved_cursor(pagination: Pagination, url: str | None) -> Pagination:
    return replace(pagination, cursor=url, cursor_validators=Validators())
