"""Decides when to notify the user of new stories, and which stories share a notification."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, time, timedelta

from towpath.model.preferences import Preferences
from towpath.model.rules import News

DEBOUNCE = timedelta(seconds=0.6)  # a gap this long ends a burst
LONGEST_WAIT = timedelta(seconds=1.2)  # a pushed story should be notified within two seconds
LONGEST_REFRESH_WAIT = timedelta(seconds=10)  # polled stories wait for other feeds, but not one that hangs
LONGEST_BURST = timedelta(seconds=30)
COOL_DOWN = timedelta(minutes=15)  # between notifications of ordinary stories


@dataclass(frozen=True, slots=True)
class Notification:
    news: tuple[News, ...]  # the urgent first, then the newest
    replaces: bool = False  # it updates the previous notification with more stories of the same burst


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
    """Debounces new stories into notifications, and rate-limits those that are not urgent."""

    def __init__(self) -> None:
        self._waiting: dict[int, _Waiting] = {}
        self._last_arrival: datetime | None = None
        self._cool_down_ends: datetime | None = None
        self._notified: tuple[News, ...] = ()  # the last notification's stories, until its burst is over
        self._burst_ends: datetime | None = None
        self._burst_continues = False  # more stories of that burst have arrived since

    @property
    def story_ids(self) -> set[int]:
        return set(self._waiting)

    def add(self, news: News, now: datetime, *, pushed: bool) -> None:
        if self._last_arrival and self._burst_ends:
            if not self._last_arrival <= now < min(self._last_arrival + DEBOUNCE, self._burst_ends):
                self._notified = ()
            self._burst_continues = bool(self._notified)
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
            self._cool_down_ends = now + COOL_DOWN
        if not self._burst_continues:
            self._notified, self._burst_ends = (), now + LONGEST_BURST
        together = sorted([*self._notified, *taken], key=lambda each: (each.urgent, each.story.place))
        notification = Notification(tuple(reversed(together)), replaces=bool(self._notified))
        self._notified, self._burst_continues = notification.news, False
        return notification

    def _ready_at(self, waiting: _Waiting, now: datetime, polling: bool) -> datetime:
        assert self._last_arrival is not None
        if now < waiting.since:  # the clock has been put back
            ready = now
        elif polling and not waiting.pushed:
            ready = waiting.since + LONGEST_REFRESH_WAIT
        else:
            ready = min(self._last_arrival + DEBOUNCE, waiting.since + LONGEST_WAIT)
        return ready if waiting.news.urgent else max(ready, self._ordinary_from(now))

    def _ordinary_from(self, now: datetime) -> datetime:
        """Return when non-urgent stories may next be notified. They may join a notification of others."""
        if self._cool_down_ends is None or self._cool_down_ends > now + COOL_DOWN:
            return now
        joins_others = self._burst_continues and not all(each.urgent for each in self._notified)
        return now if joins_others else self._cool_down_ends
