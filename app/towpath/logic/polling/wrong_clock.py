"""Telling when the computer's clock is or was wrong, from its earlier readings and from publishers' dates.

A reading is *confirmed* when stories of two feeds arrived soon after their own dates, or of one feed where
only one has dates. Time has certainly reached that reading, so a clock that is behind it is slow. Any other
clock that goes back is taken to have been fast.

Times are in milliseconds.
"""

from collections import defaultdict
from collections.abc import Iterable, Set
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import NamedTuple

from towpath.model import clock
from towpath.model.stories import MILLISECOND

TOLERANCE = clock.TOLERANCE // MILLISECOND
DAY = timedelta(days=1) // MILLISECOND
# A longer step between two readings may be a fault, and so may a longer delay before a story arrives.
LONGEST_STEP = 7 * DAY
# One publisher may date a post this far ahead. If most do on the same day, the clock was slow.
FAR_AHEAD = 30 * DAY


class Stamp(NamedTuple):
    """What the clock and the publisher said of one story."""

    story_id: int
    feed_id: int
    arrived: int
    published: int | None

    @property
    def agrees(self) -> bool:
        return self.published is not None and 0 <= self.arrived - self.published <= LONGEST_STEP


Witnesses = tuple[tuple[int, int], ...]  # (date, feed id) for the two feeds that last agreed with the clock


@dataclass(frozen=True, slots=True)
class ClockRecord:
    """What the library remembers of the clock."""

    reading: int  # the last that was noted
    trusted: int  # how far time has come without counting jumps; deletions go by this
    created: int  # when the first feed was added, which stands in for a confirmed reading until there is one
    witnesses: Witnesses = ()
    story_id: int = 0  # the stamps up to this story have been judged
    slow: bool = False

    @property
    def floor(self) -> int:
        """A time that has passed."""
        return _confirmed(self.witnesses) or self.created


def has_jumped(record: ClockRecord, now: int) -> bool:
    """Whether the clock has moved in a way that puts stamps in doubt that were judged before."""
    return not -TOLERANCE <= now - record.reading <= FAR_AHEAD


def advance(record: ClockRecord, stamps: Iterable[Stamp], now: int) -> ClockRecord:
    """The record after this reading. While the clock is slow, new stamps are left to be judged later."""
    witnesses, last = record.witnesses, record.story_id
    for stamp in stamps:
        witnesses, last = _with(witnesses, stamp), stamp.story_id
    step = now - record.reading
    trusted = max(record.trusted + (step if 0 < step <= LONGEST_STEP else 0), _confirmed(witnesses))
    record = replace(record, reading=now, witnesses=witnesses)
    if _is_slow(record, now):
        return replace(record, slow=True)
    # One feed's word for a time that has not come must not help to confirm it later.
    witnesses = tuple((min(date, now), feed_id) for date, feed_id in witnesses)
    return ClockRecord(now, min(trusted, now), min(record.created, now), witnesses, last)


def days_of_slow_clock(stamps: Iterable[Stamp], now: int) -> set[int]:
    """The days on which most feeds' newest stories were dated far ahead, at times that have since come."""
    newest: defaultdict[int, dict[int, int]] = defaultdict(dict)
    for _story_id, feed_id, arrived, published in stamps:
        if published is not None and published <= now + TOLERANCE:
            of_day = newest[arrived // DAY]
            of_day[feed_id] = max(published, of_day.get(feed_id, published))
    return {
        day
        for day, of_day in newest.items()
        if 2 * sum(date > day * DAY + FAR_AHEAD for date in of_day.values()) > len(of_day)
    }


def corrections(
    stamps: Iterable[Stamp], witnesses: Witnesses, created: int, slow_days: Set[int], now: int
) -> dict[int, int]:
    """By story id, a better arrival time for each stamp that a wrong clock made.

    `stamps` are in the order of storing, and `witnesses` are those from before the first. The better time is
    the next sound stamp's, or else `now`.
    """
    corrected: dict[int, int] = {}
    wrong: list[int] = []
    for stamp in stamps:
        too_early = stamp.arrived < (_confirmed(witnesses) or created) - TOLERANCE
        too_late = stamp.arrived > now + TOLERANCE
        # If its publisher agreed, the clock may be slow now, by too little for `days_of_slow_clock` to tell.
        vouched_for = stamp.agrees and now < (stamp.published or 0) <= now + FAR_AHEAD
        if too_early or (too_late and not vouched_for) or stamp.arrived // DAY in slow_days:
            wrong.append(stamp.story_id)
        else:
            corrected |= dict.fromkeys(wrong, min(stamp.arrived, now))
            wrong = []
            witnesses = _with(witnesses, stamp)
    return corrected | dict.fromkeys(wrong, now)


def _is_slow(record: ClockRecord, now: int) -> bool:
    return now < record.floor - TOLERANCE


def _confirmed(witnesses: Witnesses) -> int:
    """0 if no reading is confirmed."""
    return witnesses[-1][0] if witnesses else 0


def _with(witnesses: Witnesses, stamp: Stamp) -> Witnesses:
    """A feed whose dates disagree with the clock is a witness too, with 0 for its date."""
    if stamp.published is None:
        return witnesses
    dates = {feed_id: date for date, feed_id in witnesses}
    dates[stamp.feed_id] = max(dates.get(stamp.feed_id, 0), stamp.published if stamp.agrees else 0)
    return tuple(sorted(((date, feed_id) for feed_id, date in dates.items()), reverse=True)[:2])
