"""What a feed's links to other pages mean for the next request."""

from dataclasses import replace
from datetime import datetime, timedelta

from towpath.model.documents import Document
from towpath.model.polling import Direction, Pagination, Validators
from towpath.model.stories import to_millis

FIRST_RECHECK = timedelta(minutes=15)
LONGEST_RECHECK = timedelta(days=1)


def backward_link(paging: Pagination, page: Document) -> str | None:
    return page.older_url or (page.next_url if paging.direction is Direction.OLDER else None)


def after_head(paging: Pagination, head: Document, newest: int | None, gap_floor: int | None) -> Pagination:
    """`gap_floor` is the feed's latest story id before this fetch, if the two have no entry in common."""
    if paging.direction is Direction.UNKNOWN:
        # With no entries at all, any dated page is newer.
        paging = replace(paging, head_newest=newest if head.sources else 0)
        if head.next_url != paging.probe_url:
            paging = replace(paging, probe_url=head.next_url, probe_after=0, probes=0)
    elif paging.direction is Direction.NEWER and paging.cursor is None:
        paging = moved_cursor(paging, head.next_url)
    older = backward_link(paging, head)
    if not paging.older_ended:
        paging = replace(paging, older_url=paging.older_url or older)
    if gap_floor and (start := older or paging.probe_url):
        # A gap that is still open lies further down, and this walk must go on to close it too.
        paging = replace(paging, gap_url=start, gap_floor=paging.gap_floor if paging.gap_url else gap_floor)
    return paging


def after_probe(paging: Pagination, page: Document | None, now: datetime) -> Pagination:
    """Judge where rel="next" leads by the page that it gave, which is None if it could not be read."""
    if page is None or not page.entries:
        wait = min(FIRST_RECHECK * 2 ** min(paging.probes, 10), LONGEST_RECHECK)
        return replace(paging, probes=paging.probes + 1, probe_after=to_millis(now + wait))
    url, newest = paging.probe_url, paging.head_newest
    decided = replace(paging, probe_url=None, probe_after=0, probes=0, head_newest=None)
    if newest is not None and all(entry.date and to_millis(entry.date) > newest for entry in page.entries):
        gap_url = None if paging.gap_url == url else paging.gap_url
        return moved_cursor(replace(decided, direction=Direction.NEWER, gap_url=gap_url), url)
    return replace(decided, direction=Direction.OLDER, older_url=paging.older_url or url)


def moved_cursor(paging: Pagination, url: str | None) -> Pagination:
    return replace(paging, cursor=url, cursor_validators=Validators())
