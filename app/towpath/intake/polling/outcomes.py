"""Recording how a check went, and scheduling the next one."""

import random
from dataclasses import replace
from datetime import datetime, timedelta

from towpath.logic.polling.schedule import RHYTHM_STORIES, ScheduleInputs, next_check
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.feeds import Feed
from towpath.model.polling import PollState
from towpath.net.rate_limits import HostPaused
from towpath.store.db.database import Connection
from towpath.store.feeds import checks, feeds, push, reading_lists, schedule


def record_success(
    db: Connection, feed: Feed, state: PollState, now: datetime, *, more_pages: bool, announced: bool
) -> None:
    checks.record_success(db, feed.id, now)
    inputs = _inputs(db, feed, state, now)
    _schedule(db, feed.id, replace(inputs, failures=0, more_pages=more_pages, announced=announced))


def record_failure(
    db: Connection, feed_id: int, error: TowpathError, paused_until: datetime | None, now: datetime
) -> None:
    feed = feeds.by_id(db, feed_id)
    if feed is None:
        return
    push.clear_prompt(db, feed_id, now)
    inputs = _inputs(db, feed, schedule.state(db, feed_id), now)
    if isinstance(error, HostPaused):
        # No request was sent, so this is no failure of the feed's. It is checked when the pause ends.
        _schedule(db, feed_id, replace(inputs, paused_until=error.until, waiting=True))
        return
    checks.record_failure(db, feed_id, error, now)
    gone = error.kind is ErrorKind.GONE
    _schedule(db, feed_id, replace(inputs, failures=feed.failures + 1, paused_until=paused_until, gone=gone))


def reschedule(db: Connection, feed_id: int) -> None:
    """Schedule the next check again from the last one, after the user has changed the interval."""
    feed = feeds.by_id(db, feed_id)
    if feed and feed.checked_at and feed.next_check:
        _schedule(db, feed_id, _inputs(db, feed, schedule.state(db, feed_id), feed.checked_at))


def _inputs(db: Connection, feed: Feed, state: PollState, now: datetime) -> ScheduleInputs:
    return ScheduleInputs(
        now=now,
        known_since=feed.added_at if feed.fetched_at else None,
        story_times=schedule.story_times(db, feed.id, RHYTHM_STORIES),
        chosen=feed.interval,
        hints=state.hints,
        fresh_for=None if state.fresh_seconds is None else timedelta(seconds=state.fresh_seconds),
        follows_cursor=state.pagination.cursor is not None,
        failures=feed.failures,
        jitter=random.random(),
    )


def _schedule(db: Connection, feed_id: int, inputs: ScheduleInputs) -> None:
    if not reading_lists.has_left(db, feed_id):
        ordinary, safety = next_check(inputs), next_check(replace(inputs, live=True))
        checks.set_schedule(db, feed_id, ordinary.at, ordinary.reason, safety.at)
