"""Decides where a new story goes in the river. Only the repair of a wrong clock moves it afterwards."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from towpath.model.stories import UNDATED, Place, to_millis

# One back-dated post is news. This many at once, all this much older than the last fetch, is an archive.
ARCHIVE_ENTRIES = 5
ARCHIVE_AGE = timedelta(days=7)
UNDATED_ARCHIVE_ENTRIES = 20


class ListedEntry(NamedTuple):
    date: datetime | None
    new: bool


class Position(NamedTuple):
    """A Place without its story's id, and whether the story is history rather than news."""

    at: int
    lift: int
    dated: int
    history: bool


def place(
    arrivals: Sequence[ListedEntry],
    *,
    now: datetime,
    newest_shown: Place | None,
    last_fetch: datetime | None,
) -> dict[int, Position]:
    """Return a position for each new entry of a document, by its index.

    `last_fetch` is None where the whole document is history: a first fetch or a back-fill.
    """
    history = set(range(len(arrivals))) if last_fetch is None else _exposed_archive(arrivals, last_fetch)
    estimated_dates = _neighbours_dates(arrivals)
    positions = {}
    for index, arrival in enumerate(arrivals):
        if not arrival.new:
            continue
        if index in history:
            date = arrival.date or estimated_dates[index]
            at = UNDATED if date is None else _time(date, now)
            positions[index] = Position(at, 0, at, history=True)
            continue
        at = _time(arrival.date or now, now)
        if newest_shown is not None and at <= newest_shown.at:
            positions[index] = Position(newest_shown.at, newest_shown.lift + 1, at, history=False)
        else:
            positions[index] = Position(at, 0, at, history=False)
    return positions


def _time(date: datetime, now: datetime) -> int:
    return max(UNDATED + 1, to_millis(min(date, now)))


def _exposed_archive(arrivals: Sequence[ListedEntry], last_fetch: datetime) -> set[int]:
    new = {index: arrival.date for index, arrival in enumerate(arrivals) if arrival.new}
    cutoff = last_fetch - ARCHIVE_AGE
    # What is newer than every known entry is news, whatever the clock said at the last fetch.
    if known_dates := [arrival.date for arrival in arrivals if arrival.date and not arrival.new]:
        cutoff = min(cutoff, max(known_dates))
    old = {index for index, date in new.items() if date is not None and date < cutoff}
    # Without dates, an archive shows as a long tail below the entries that are known.
    last_known = max((index for index in range(len(arrivals)) if index not in new), default=len(arrivals))
    tail = {index for index, date in new.items() if date is None and index > last_known}
    return (old if len(old) >= ARCHIVE_ENTRIES else set()) | (
        tail if len(tail) >= UNDATED_ARCHIVE_ENTRIES else set()
    )


def _neighbours_dates(arrivals: Sequence[ListedEntry]) -> list[datetime | None]:
    """For each entry, the earlier of the nearest dates before and after it in the document."""

    def carried(dates: list[datetime | None]) -> list[datetime | None]:
        last = None
        return [last := date or last for date in dates]

    dates = [arrival.date for arrival in arrivals]
    before, after = carried(dates), carried(dates[::-1])[::-1]
    return [min(filter(None, pair), default=None) for pair in zip(before, after, strict=True)]
