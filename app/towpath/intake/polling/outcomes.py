"""Recording how a check went, and scheduling the next one."""

import random
from collections.abc import Collection
from dataclasses import replace
from datetime import datetime, timedelta

from towpath.logic.polling.schedule import DAY, RHYTHM_STORIES, ScheduleInputs, first_allowed, next_check
from towpath.model.background import backoff
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.feeds import Feed, ScheduleReason
from towpath.model.polling import PollState
from towpath.net.rate_limits import HostPaused
from towpath.store.db.database import Connection
from towpath.store.feeds import checks, feeds, push, reading_lists, schedule

FIRST_STEP_BACK = timedelta(minutes=1)
# A missing feed is put down to its site's outage until it has been missing this long, at this many checks.
LONGEST_OUTAGE = timedelta(days=2)
OUTAGE_CHECKS = 12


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
    checks.record_failure(db, feed_id, error, now)
    gone = error.kind is ErrorKind.GONE
    _schedule(db, feed_id, replace(inputs, failures=feed.failures + 1, paused_until=paused_until, gone=gone))


def record_wait(db: Connection, feed_id: int, pause: HostPaused, now: datetime) -> None:
    """Put a feed off until its host's pause ends. That is no failure of the feed's."""
    until = pause.until
    if pause.refused and feeds.by_id(db, feed_id):
        state = schedule.state(db, feed_id)
        schedule.save_state(db, feed_id, replace(state, refusals=state.refusals + 1))
        # A feed that is refused again and again lets the others pass, in case the host refuses only it.
        if state.refusals:
            until = max(
                until, min(until + backoff(FIRST_STEP_BACK, DAY, 2 * (state.refusals - 1)), now + DAY)
            )
    put_off(db, [feed_id], until)


def put_off(db: Connection, feed_ids: Collection[int], until: datetime) -> None:
    checks.put_off(db, feed_ids, until, ScheduleReason.HOST_PAUSED)
    for feed_id, hints in schedule.skip_hints(db, feed_ids).items():
        if (allowed := first_allowed(until, hints, random.random())) != until:
            checks.put_off(db, [feed_id], allowed, ScheduleReason.SKIP)


def record_outage(db: Connection, feed_id: int, now: datetime) -> bool:
    """Put a failed check down to the site's outage. Return False if it has gone on too long for that."""
    feed, state = feeds.by_id(db, feed_id), schedule.state(db, feed_id)
    if feed is None:
        return True
    missing_for = now - (feed.fetched_at or feed.added_at or now)
    if state.outage_checks >= OUTAGE_CHECKS and missing_for > LONGEST_OUTAGE:
        return False
    schedule.save_state(db, feed_id, replace(state, outage_checks=state.outage_checks + 1))
    checks.set_checked_at(db, feed_id, now)
    push.clear_prompt(db, feed_id, now)
    _schedule(db, feed_id, replace(_inputs(db, feed, state, now), failures=0, site_down=True))
    return True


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
