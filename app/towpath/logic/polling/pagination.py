"""What a feed's links to other pages mean for the next request."""

from dataclasses import replace
from datetime import datetime, timedelta

from towpath.model.background import backoff
from towpath.model.documents import Document
from towpath.model.polling import Direction, Pagination, Validators
from towpath.model.stories import to_millis

FIRST_RECHECK = timedelta(minutes=15)
LONGEST_RECHECK = timedelta(days=1)


def backward_link(paging: Pagination, page: Document) -> str | None:
    return page.older_url or (page.next_url if paging.direction is Direction.OLDER else None)


def after_head(
    paging: Pagination, first_page: Document, newest: int | None, gap_floor: int | None
) -> Pagination:
    """Return the pagination after the first page was fetched.

    `gap_floor` is the latest story id of the previous fetch, if the two fetches have no entry in common.
    """
    if paging.direction is Direction.UNKNOWN:
        # With no entries at all, any dated page is newer.
        paging = replace(paging, head_newest=newest if first_page.sources else 0)
        if first_page.next_url != paging.probe_url:
            paging = replace(paging, probe_url=first_page.next_url, probe_after=0, probes=0)
    elif paging.direction is Direction.NEWER and paging.cursor is None:
        paging = moved_cursor(paging, first_page.next_url)
    older = backward_link(paging, first_page)
    if not paging.older_ended:
        paging = replace(paging, older_url=paging.older_url or older)
    if gap_floor and (start := older or paging.probe_url):
        # An older gap that is still open keeps its floor, so that one walk closes both.
        paging = replace(paging, gap_url=start, gap_floor=paging.gap_floor if paging.gap_url else gap_floor)
    return paging


def after_probe(paging: Pagination, page: Document | None, now: datetime) -> Pagination:
    """Decide the direction of rel="next" from its page, which is None if it could not be read."""
    if page is None or not page.entries:
        wait = backoff(FIRST_RECHECK, LONGEST_RECHECK, paging.probes)
        return replace(paging, probes=paging.probes + 1, probe_after=to_millis(now + wait))
    url, newest = paging.probe_url, paging.head_newest
    decided = replace(paging, probe_url=None, probe_after=0, probes=0, head_newest=None)
    if newest is not None and all(entry.date and to_millis(entry.date) > newest for entry in page.entries):
        gap_url = None if paging.gap_url == url else paging.gap_url
        return moved_cursor(replace(decided, direction=Direction.NEWER, gap_url=gap_url), url)
    return replace(decided, direction=Direction.OLDER, older_url=paging.older_url or url)


def moved_cursor(paging: Pagination, url: str | None) -> Pagination:
    return replace(paging, cursor=url, cursor_validators=Validators())
