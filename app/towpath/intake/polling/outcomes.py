"""Recording how a check went, and when the next one is."""

import random
from dataclasses import replace
from datetime import datetime, timedelta

from towpath.logic.polling.schedule import RHYTHM_STORIES, ScheduleInputs, next_check
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.feeds import Feed
from towpath.model.polling import PollState
from towpath.net.rate_limits import HostPaused
from towpath.store.db.columns import millis
from towpath.store.db.database import Connection
from towpath.store.feeds import feeds, push, reading_lists, schedule


def record_success(
    db: Connection, feed: Feed, state: PollState, now: datetime, *, more_pages: bool, announced: bool
) -> None:
    situation = replace(
        _situation(db, feed, state, now), failures=0, more_pages=more_pages, announced=announced
    )
    feeds.update(
        db, [feed.id], checked_at=millis(now), fetched_at=millis(now), trouble=None, error=None, failures=0
    )
    _schedule(db, feed.id, situation)


def record_failure(
    db: Connection, feed_id: int, error: TowpathError, paused_until: datetime | None, now: datetime
) -> None:
    feed = feeds.by_id(db, feed_id)
    if feed is None:
        return
    push.clear_prompt(db, feed_id, now)
    situation = _situation(db, feed, schedule.state(db, feed_id), now)
    if isinstance(error, HostPaused):
        # It was never asked, so there is nothing wrong with it; it goes when the pause is over.
        _schedule(db, feed_id, replace(situation, paused_until=error.until, waiting=True))
        return
    failures = feed.failures + 1
    feeds.update(
        db, [feed_id], checked_at=millis(now), trouble=error.kind, error=str(error), failures=failures
    )
    gone = error.kind is ErrorKind.GONE
    _schedule(db, feed_id, replace(situation, failures=failures, paused_until=paused_until, gone=gone))


def reschedule(db: Connection, feed_id: int) -> None:
    """Work the next check out again from the last, after the user has changed the interval."""
    feed = feeds.by_id(db, feed_id)
    if feed and feed.checked_at and feed.next_check:
        _schedule(db, feed_id, _situation(db, feed, schedule.state(db, feed_id), feed.checked_at))


def _situation(db: Connection, feed: Feed, state: PollState, now: datetime) -> ScheduleInputs:
    return ScheduleInputs(
        now=now,
        known_since=feed.added_at if feed.fetched_at else None,
        story_times=schedule.story_times(db, feed.id, RHYTHM_STORIES),
        chosen=feed.interval,
        hints=state.hints,
        fresh_for=None if state.fresh_seconds is None else timedelta(seconds=state.fresh_seconds),
        follows_cursor=state.paging.cursor is not None,
        failures=feed.failures,
        luck=random.random(),
    )


def _schedule(db: Connection, feed_id: int, situation: ScheduleInputs) -> None:
    if reading_lists.has_left(db, feed_id):
        return
    ordinary, safety = next_check(situation), next_check(replace(situation, live=True))
    feeds.update(
        db, [feed_id], next_check=millis(ordinary.at), reason=ordinary.reason, safety_check=millis(safety.at)
    )
