"""When to check a feed next, and why."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from math import sqrt
from typing import NamedTuple

from towpath.model.background import backoff
from towpath.model.documents import PollingHints
from towpath.model.feeds import ScheduleReason

SHORTEST = timedelta(minutes=15)
HOUR = timedelta(hours=1)
DAY = timedelta(days=1)
SAFETY_POLL = timedelta(hours=12)  # for a feed that is live by push
JITTER = 0.1
# Many servers send cache headers that were meant for their images, and last for months.
LONGEST_FRESHNESS = timedelta(hours=4)
# A hub often announces a story before the publisher's cache has it. These count from the announcement.
LOOKS = (timedelta(minutes=2), timedelta(minutes=5), timedelta(minutes=16))
ANNOUNCEMENT_LASTS = DAY

# For a given number of requests, delay is least when the interval grows with the square root of the gap
# between stories. This is the interval for one story a day.
DAILY_FEED_INTERVAL = timedelta(hours=2.5)
RHYTHM_STORIES = 20
_BURST_STORIES = 5


@dataclass(frozen=True, slots=True)
class ScheduleInputs:
    now: datetime
    known_since: datetime | None = None  # None on a feed's first check
    story_times: Sequence[datetime] = ()  # of the latest stories, newest first
    chosen: timedelta | None = None
    hints: PollingHints = PollingHints()
    fresh_for: timedelta | None = None
    follows_cursor: bool = False
    more_pages: bool = False
    failures: int = 0
    paused_until: datetime | None = None
    site_down: bool = False
    gone: bool = False
    live: bool = False
    announced: bool = False  # a hub announced a story that the feed does not list yet
    jitter: float = 0.5  # the jitter, from 0 to 1, which spreads out feeds that were added together


class NextCheck(NamedTuple):
    at: datetime | None
    reason: ScheduleReason


def next_check(feed: ScheduleInputs) -> NextCheck:
    if feed.gone:
        return NextCheck(None, ScheduleReason.GONE)
    wanted, reason = _wanted_interval(feed)
    if feed.announced and wanted > HOUR:
        wanted, reason = HOUR, ScheduleReason.ANNOUNCED
    longest = LONGEST_FRESHNESS if reason is ScheduleReason.CACHE else max(DAY, feed.chosen or DAY)
    interval = min(max(wanted * (1 + JITTER * (2 * feed.jitter - 1)), SHORTEST), longest)
    for floor, why in _floors(feed):
        most = LONGEST_FRESHNESS if why is ScheduleReason.CACHE else DAY
        if floor and (least := min(min(floor, most) * (1 + JITTER * feed.jitter), most)) > interval:
            interval, reason = least, why
    at = feed.now + interval
    if feed.paused_until and feed.paused_until > at:
        at, reason = feed.paused_until + SHORTEST * JITTER * feed.jitter, ScheduleReason.HOST_PAUSED
    allowed = first_allowed(at, feed.hints, feed.jitter)
    return NextCheck(allowed, reason if allowed == at else ScheduleReason.SKIP)


def next_look(announced_at: datetime, now: datetime) -> datetime | None:
    """When to look again for a story that a hub has announced, or None to leave it to the schedule."""
    return next((announced_at + after for after in LOOKS if announced_at + after > now), None)


def usual_gap(story_times: Sequence[datetime], now: datetime) -> timedelta:
    """Estimate the current time between stories. A burst shortens it, and a silence stretches it."""
    spans = (story_times[:_BURST_STORIES], story_times[:RHYTHM_STORIES])
    gap = min((now - times[-1]) / len(times) for times in spans)
    return max(gap, (now - story_times[0]) / 2, timedelta(0))


def _wanted_interval(feed: ScheduleInputs) -> tuple[timedelta, ScheduleReason]:
    if feed.site_down:
        return feed.chosen or HOUR, ScheduleReason.SITE_DOWN
    if feed.more_pages:
        return SHORTEST, ScheduleReason.MORE_PAGES
    if feed.chosen:
        return feed.chosen, ScheduleReason.CHOSEN
    if feed.follows_cursor and feed.fresh_for:
        return min(feed.fresh_for, LONGEST_FRESHNESS), ScheduleReason.CACHE
    if feed.known_since is None:
        return HOUR, ScheduleReason.DEFAULT
    if len(feed.story_times) >= 2:
        return DAILY_FEED_INTERVAL * sqrt(usual_gap(feed.story_times, feed.now) / DAY), ScheduleReason.RHYTHM
    silence = feed.now - min([feed.known_since, *feed.story_times])
    interval = DAILY_FEED_INTERVAL * sqrt(max(0, silence / DAY))
    return (interval, ScheduleReason.RHYTHM) if interval > HOUR else (HOUR, ScheduleReason.DEFAULT)


def _floors(feed: ScheduleInputs) -> list[tuple[timedelta | None, ScheduleReason]]:
    relies_on_push = feed.live and not (feed.announced or feed.failures or feed.more_pages or feed.site_down)
    return [
        (feed.hints.ttl, ScheduleReason.TTL),
        (feed.hints.update_period, ScheduleReason.UPDATE_PERIOD),
        (None if feed.more_pages or feed.chosen or feed.site_down else feed.fresh_for, ScheduleReason.CACHE),
        (backoff(SHORTEST, DAY, feed.failures) if feed.failures else None, ScheduleReason.BACKOFF),
        (SAFETY_POLL if relies_on_push else None, ScheduleReason.LIVE),
    ]


def first_allowed(at: datetime, hints: PollingHints, jitter: float) -> datetime:
    """Return `at`, or a later time if the feed asks to be skipped then."""
    start = at.astimezone(UTC).replace(minute=0, second=0, microsecond=0)
    for hours in range(7 * 24):
        hour = start + hours * HOUR
        if hour.hour not in hints.skip_hours and hour.weekday() not in hints.skip_days:
            return hour + SHORTEST * jitter if hours else at
    return at  # Hints that skip every hour are ignored.
