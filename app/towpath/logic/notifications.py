"""When news becomes a notification, and which stories share one."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, time, timedelta

from towpath.model.preferences import Preferences
from towpath.model.rules import News

LULL = timedelta(seconds=0.6)  # a gap this long ends a burst
LONGEST_GATHERING = timedelta(seconds=1.2)  # a pushed story has two seconds in all
LONGEST_ROUND = timedelta(seconds=10)  # polled stories wait for the other feeds, but not for one that hangs
LONGEST_BURST = timedelta(seconds=30)
REST = timedelta(minutes=15)  # between notifications of ordinary stories


@dataclass(frozen=True, slots=True)
class Notification:
    news: tuple[News, ...]  # the urgent first, then the newest
    replaces: bool = False  # its burst went on, and this is the last notice with more in it


@dataclass(frozen=True, slots=True)
class _Waiting:
    news: News
    since: datetime
    pushed: bool


def is_silenced(preferences: Preferences, local_time: time) -> bool:
    if preferences.notifications_paused:
        return True
    start, end = preferences.quiet_from, preferences.quiet_until
    minute = local_time.hour * 60 + local_time.minute
    within = start <= minute < end if start < end else minute >= start or minute < end
    return preferences.quiet_hours and within


class NotificationBatcher:
    """The news that has not been told yet."""

    def __init__(self) -> None:
        self._waiting: dict[int, _Waiting] = {}
        self._last_arrival: datetime | None = None
        self._rested_at: datetime | None = None
        self._told: tuple[News, ...] = ()  # the last notice, until its burst is over
        self._burst_ends: datetime | None = None
        self._goes_on = False  # more of that burst has come since

    @property
    def story_ids(self) -> set[int]:
        return set(self._waiting)

    def add(self, news: News, now: datetime, *, pushed: bool) -> None:
        if self._last_arrival and self._burst_ends:
            if not self._last_arrival <= now < min(self._last_arrival + LULL, self._burst_ends):
                self._told = ()
            self._goes_on = bool(self._told)
        self._waiting[news.story.id] = _Waiting(news, now, pushed)
        self._last_arrival = now

    def keep_only(self, story_ids: Iterable[int]) -> None:
        self._waiting = {each: self._waiting[each] for each in story_ids if each in self._waiting}

    def due(self, now: datetime, *, polling: bool) -> datetime | None:
        """When to `take`, unless more arrives first."""
        return min((self._ready_at(each, now, polling) for each in self._waiting.values()), default=None)

    def take(self, now: datetime) -> Notification | None:
        ordinary_too = self._ordinary_from(now) <= now
        taken = [each.news for each in self._waiting.values() if each.news.urgent or ordinary_too]
        if not taken:
            return None
        self.keep_only(self.story_ids - {each.story.id for each in taken})
        if not all(each.urgent for each in taken):
            self._rested_at = now + REST
        if not self._goes_on:
            self._told, self._burst_ends = (), now + LONGEST_BURST
        together = sorted([*self._told, *taken], key=lambda each: (each.urgent, each.story.place))
        notice = Notification(tuple(reversed(together)), replaces=bool(self._told))
        self._told, self._goes_on = notice.news, False
        return notice

    def _ready_at(self, waiting: _Waiting, now: datetime, polling: bool) -> datetime:
        assert self._last_arrival is not None
        if now < waiting.since:  # the clock has been put back
            ready = now
        elif polling and not waiting.pushed:
            ready = waiting.since + LONGEST_ROUND
        else:
            ready = min(self._last_arrival + LULL, waiting.since + LONGEST_GATHERING)
        return ready if waiting.news.urgent else max(ready, self._ordinary_from(now))

    def _ordinary_from(self, now: datetime) -> datetime:
        """They may join a notice that has ordinary stories already, since that makes no new one."""
        if self._rested_at is None or self._rested_at > now + REST:
            return now
        return now if self._goes_on and not all(each.urgent for each in self._told) else self._rested_at
