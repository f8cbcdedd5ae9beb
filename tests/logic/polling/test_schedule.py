from dataclasses import replace
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.clock import START
from towpath.logic.polling.schedule import DAY, HOUR, SHORTEST, ScheduleInputs, next_check
from towpath.model.documents import PollingHints
from towpath.model.feeds import ScheduleReason

MINUTE = timedelta(minutes=1)
LONG_AGO = START - 400 * DAY
spans = st.none() | st.timedeltas(timedelta(0), 400 * DAY)
situations = st.builds(
    ScheduleInputs,
    now=st.just(START),
    known_since=st.sampled_from([None, START, LONG_AGO]),
    story_times=st.lists(st.timedeltas(-DAY, 900 * DAY), max_size=25).map(
        lambda ages: [START - age for age in sorted(ages)]
    ),
    hints=st.builds(PollingHints, ttl=spans, update_period=spans),
    fresh_for=spans,
    follows_cursor=st.booleans(),
    failures=st.integers(0, 5000),
    live=st.booleans(),
    announced=st.booleans(),
    jitter=st.floats(0, 1),
)


def every(gap, **others):
    return ScheduleInputs(START, LONG_AGO, [START - gap * (n + 0.5) for n in range(20)], **others)


def wait(situation):
    return next_check(situation).at - START


@given(situations)
def test_always_between_a_quarter_of_an_hour_and_a_day(situation):
    assert SHORTEST <= wait(situation) <= DAY


@given(situations, st.none() | st.timedeltas(SHORTEST, 7 * DAY))
def test_the_publishers_floors_hold_whatever_the_user_chose(situation, chosen):
    for floor in filter(None, (situation.hints.ttl, situation.hints.update_period)):
        assert wait(replace(situation, chosen=chosen)) >= min(floor, DAY)


@given(situations)
def test_cache_headers_hold_a_feed_back_for_four_hours_at_most(situation):
    assert wait(situation) >= min(situation.fresh_for or SHORTEST, 4 * HOUR)
    assert wait(situation) <= max(4 * HOUR, wait(replace(situation, fresh_for=None)))


@given(situations, st.timedeltas(SHORTEST, 7 * DAY))
def test_the_users_interval_beats_cache_headers(situation, chosen):
    situation = replace(situation, chosen=chosen)
    assert next_check(situation) == next_check(replace(situation, fresh_for=None))


@given(situations)
def test_another_failure_never_shortens_the_wait(situation):
    situation = replace(situation, live=False)
    assert wait(replace(situation, failures=situation.failures + 1)) >= wait(situation)


@given(situations, st.timedeltas(timedelta(0), 7 * DAY))
def test_never_before_a_pause_ends(situation, pause):
    assert wait(replace(situation, paused_until=START + pause)) >= pause


@given(
    situations, st.frozensets(st.integers(0, 23), max_size=23), st.frozensets(st.integers(0, 6), max_size=6)
)
def test_never_in_a_skipped_hour_or_day(situation, hours, days):
    at = next_check(replace(situation, hints=replace(situation.hints, skip_hours=hours, skip_days=days))).at
    assert at.hour not in hours
    assert at.weekday() not in days
    assert at >= next_check(situation).at


@given(st.timedeltas(MINUTE, 300 * DAY), st.floats(1, 10))
def test_a_slower_feed_is_asked_no_more_often(gap, slower):
    assert wait(every(gap * slower)) >= wait(every(gap))


def test_jitter_spreads_feeds_out():
    assert [wait(ScheduleInputs(START, jitter=jitter)) for jitter in (0, 1)] == [54 * MINUTE, 66 * MINUTE]


@pytest.mark.parametrize(
    ("situation", "minutes", "reason"),
    [
        (replace(every(MINUTE), known_since=None), 60, ScheduleReason.DEFAULT),
        (ScheduleInputs(START, START - HOUR), 60, ScheduleReason.DEFAULT),
        (ScheduleInputs(START, START - 4 * DAY), 300, ScheduleReason.RHYTHM),
        (every(MINUTE), 15, ScheduleReason.RHYTHM),
        (every(DAY), 142, ScheduleReason.RHYTHM),
        (every(365 * DAY), 1440, ScheduleReason.RHYTHM),
        (every(DAY, chosen=3 * DAY), 4320, ScheduleReason.CHOSEN),
        (every(MINUTE, hints=PollingHints(ttl=2 * HOUR)), 126, ScheduleReason.TTL),
        (every(MINUTE, hints=PollingHints(update_period=30 * DAY)), 1440, ScheduleReason.UPDATE_PERIOD),
        (every(MINUTE, fresh_for=HOUR), 63, ScheduleReason.CACHE),
        (every(DAY, fresh_for=20 * MINUTE, follows_cursor=True), 21, ScheduleReason.CACHE),
        (every(MINUTE, hints=PollingHints(skip_hours=frozenset({12, 13}))), 128, ScheduleReason.SKIP),
        (every(MINUTE, failures=3), 126, ScheduleReason.BACKOFF),
        (every(MINUTE, live=True), 756, ScheduleReason.LIVE),
        (every(30 * DAY, live=True, announced=True), 60, ScheduleReason.ANNOUNCED),
        (every(DAY, more_pages=True), 15, ScheduleReason.MORE_PAGES),
    ],
)
def test_waits_and_their_reasons(situation, minutes, reason):
    assert (round(wait(situation) / MINUTE), next_check(situation).reason) == (minutes, reason)


def test_a_gone_feed_has_no_next_check():
    assert next_check(ScheduleInputs(START, gone=True)) == (None, ScheduleReason.GONE)
