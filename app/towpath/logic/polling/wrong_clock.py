"""Telling when the computer's clock is or was wrong, from its earlier readings and from publishers' dates.

A story *agrees* with the clock if it arrived soon after its own date. A time is *confirmed* once two feeds
have agreed with it, or one feed on two days; where only one feed has dates, one story is enough. A clock that
is behind a confirmed time is slow. Any other clock that goes back is taken to have been fast.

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
# The largest difference that is normal between two readings, or between a story's date and its arrival.
LONGEST_STEP = 7 * DAY


class Stamp(NamedTuple):
    """A story's arrival time by our clock, and its date by the publisher's."""

    story_id: int
    feed_id: int
    arrived: int
    published: int | None

    @property
    def agrees(self) -> bool:
        return self.published is not None and 0 <= self.arrived - self.published <= LONGEST_STEP


Witnesses = tuple[tuple[int, int, int], ...]  # (date, feed id, day of arrival) of the last two agreements


@dataclass(frozen=True, slots=True)
class ClockRecord:
    """What the library remembers of the clock."""

    reading: int  # the last reading that was recorded
    trusted: int  # how far time has come without counting jumps; deletions go by this
    created: int  # when the first feed was added, which stands in for a confirmed reading until there is one
    witnesses: Witnesses = ()
    story_id: int = 0  # the stamps up to this story have been examined
    slow: bool = False
    # The clock last jumped ahead to `jumped_to`. If it had been slow, a story that it stamped after
    # `jumped_from` may really have arrived just before the jump.
    jumped_from: int = 0
    jumped_to: int = 0

    @property
    def floor(self) -> int:
        """The latest time that is known to have passed."""
        return _confirmed(self.witnesses) or self.created


def has_jumped(record: ClockRecord, now: int) -> bool:
    """Whether the clock has moved so far that every stamp must be examined again."""
    return not -TOLERANCE <= now - record.reading <= LONGEST_STEP


def advance(record: ClockRecord, stamps: Iterable[Stamp], now: int) -> ClockRecord:
    """Return the record after this reading. While the clock is slow, new stamps are left for later."""
    witnesses, last = record.witnesses, record.story_id
    for stamp in stamps:
        witnesses, last = _add_witness(witnesses, stamp), stamp.story_id
    step = now - record.reading
    trusted = max(record.trusted + (step if 0 < step <= LONGEST_STEP else 0), _confirmed(witnesses))
    if step > LONGEST_STEP:
        record = replace(record, jumped_from=max(record.floor, record.jumped_to) - TOLERANCE, jumped_to=now)
    record = replace(record, reading=now, witnesses=witnesses, jumped_to=min(record.jumped_to, now))
    if now < record.floor - TOLERANCE:
        return replace(record, slow=True)
    return replace(
        record,
        trusted=min(trusted, now),
        created=min(record.created, now),
        # A date in the future that one feed agreed with must not help to confirm that time later.
        witnesses=tuple((min(date, now), feed_id, day) for date, feed_id, day in witnesses),
        story_id=last,
        slow=False,
    )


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
        if 2 * sum(date > day * DAY + LONGEST_STEP for date in of_day.values()) > len(of_day)
    }


def corrections(
    stamps: Iterable[Stamp], witnesses: Witnesses, created: int, slow_days: Set[int], now: int
) -> dict[int, int]:
    """Return a corrected arrival time, by story id, for each stamp that a wrong clock made.

    `stamps` are in the order of storing, and `witnesses` are those from before the first. The corrected time
    is that of the next correct stamp, or else `now`.
    """
    corrected: dict[int, int] = {}
    wrong: list[int] = []
    for stamp in stamps:
        too_early = stamp.arrived < (_confirmed(witnesses) or created) - TOLERANCE
        too_late = stamp.arrived > now + TOLERANCE
        # If its publisher agreed, the clock may be slow now, by too little for `days_of_slow_clock` to tell.
        vouched_for = stamp.agrees and now < (stamp.published or 0) <= now + LONGEST_STEP
        if too_early or (too_late and not vouched_for) or stamp.arrived // DAY in slow_days:
            wrong.append(stamp.story_id)
        else:
            corrected |= dict.fromkeys(wrong, min(stamp.arrived, now))
            wrong = []
            witnesses = _add_witness(witnesses, stamp)
    return corrected | dict.fromkeys(wrong, now)


def _confirmed(witnesses: Witnesses) -> int:
    """Return the latest confirmed time, or 0 if there is none."""
    return witnesses[-1][0] if witnesses else 0


def _add_witness(witnesses: Witnesses, stamp: Stamp) -> Witnesses:
    """Add a stamp to the witnesses. One that disagrees with the clock is added with 0 for its date."""
    if stamp.published is None:
        return witnesses
    new = (stamp.published if stamp.agrees else 0, stamp.feed_id, stamp.arrived // DAY)
    # A feed counts once a day, so that a dormant feed cannot hold back what an active one confirms.
    same = [old for old in witnesses if old[1] == new[1] and (old[2] == new[2] or len(witnesses) == 1)]
    others = [old for old in witnesses if old not in same]
    return tuple(sorted([max([new, *same]), *others], reverse=True)[:2])
