from datetime import time, timedelta
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.clock import START
from towpath.logic.notifications import NotificationBatcher, is_silenced
from towpath.model.preferences import Preferences
from towpath.model.rules import News
from towpath.model.stories import Place, Story

URGENT, ORDINARY = True, False


def news(number, urgent):
    return News(Story(number, Place(number, 0, 0, number), 1, "Feed", "", START), urgent)


def play(*arrivals, polling_until=0, pushed=True):
    """From (seconds, urgent) for stories 0, 1, 2… to (seconds, their numbers, replaces) for each notice."""
    gathering, told, now = NotificationBatcher(), [], START
    events = [(at, news(number, urgent)) for number, (at, urgent) in enumerate(arrivals)]
    for seconds, arrival in sorted([*events, (polling_until, None), (1e6, None)], key=lambda each: each[0]):
        moment, polling = START + timedelta(seconds=seconds), seconds <= polling_until
        while (due := gathering.due(now, polling=polling)) and due <= moment:
            now = max(now, due)
            notice = gathering.take(now)
            told.append(((now - START).total_seconds(), [n.story.id for n in notice.news], notice.replaces))
        now = moment
        if arrival:
            gathering.add(arrival, now, pushed=pushed)
    return told


def test_a_burst_is_one_notification_with_the_urgent_first():
    assert play((0, ORDINARY), (0.2, URGENT), (0.4, ORDINARY)) == [(1.0, [1, 2, 0], False)]


def test_a_long_burst_fills_in_its_one_notification():
    told = play(*[(n / 2, ORDINARY) for n in range(8)])
    assert [replaces for _at, _stories, replaces in told] == [False, True, True]
    assert told[-1][1] == [7, 6, 5, 4, 3, 2, 1, 0]


def test_ordinary_stories_wait_a_quarter_of_an_hour_and_urgent_ones_pass_them():
    assert play((0, ORDINARY), (60, ORDINARY), (120, ORDINARY), (895, URGENT)) == [
        (0.6, [0], False),
        (895.6, [3], False),
        (900.6, [2, 1], False),
    ]


def test_polled_stories_wait_for_the_end_of_their_refresh():
    assert play((0, URGENT), (3, URGENT), polling_until=5, pushed=False) == [(5, [1, 0], False)]


def test_a_hanging_refresh_holds_them_up_only_briefly_and_a_push_not_at_all():
    assert play((0, URGENT), polling_until=60, pushed=False) == [(10, [0], False)]
    assert play((0, URGENT), polling_until=60) == [(0.6, [0], False)]


def test_a_clock_put_back_does_not_silence_it():
    gathering, earlier = NotificationBatcher(), START - timedelta(days=1)
    gathering.add(news(1, ORDINARY), START, pushed=True)
    gathering.take(START)
    gathering.add(news(2, ORDINARY), START + timedelta(minutes=1), pushed=True)
    assert gathering.due(earlier, polling=False) == earlier
    assert [each.story.id for each in gathering.take(earlier).news] == [2]


@given(st.lists(st.tuples(st.sampled_from([0, 0.1, 0.5, 0.7, 2, 40, 500, 899]), st.booleans()), max_size=80))
def test_the_promises_hold_for_any_arrivals(gaps):
    arrivals = [(sum(gap for gap, _ in gaps[: n + 1]), urgent) for n, (_, urgent) in enumerate(gaps)]
    shown, first_told = [], {}  # what the user sees: a notice that replaces takes the last one's place
    for at, stories, replaces in play(*arrivals):
        if replaces:
            assert set(shown.pop()) < set(stories)
        shown.append(stories)
        for story in stories:
            first_told.setdefault(story, at)
    assert sorted(story for stories in shown for story in stories) == list(range(len(arrivals)))
    assert all(first_told[n] - at < 2 for n, (at, urgent) in enumerate(arrivals) if urgent)
    ordinary = [[first_told[n] for n in stories if not arrivals[n][1]] for stories in shown]
    assert all(min(later) - min(sooner) >= 899.999 for sooner, later in pairwise(filter(None, ordinary)))


@pytest.mark.parametrize(
    ("start", "end", "quiet", "loud"),
    [
        (22, 7, ["22:00", "00:00", "06:59"], ["07:00", "12:00", "21:59"]),
        (9, 17, ["09:00", "16:59"], ["08:59", "17:00", "00:00"]),
        (8, 8, ["07:59", "08:00", "20:00"], []),
    ],
)
def test_quiet_hours(start, end, quiet, loud):
    hours = {"quiet_from": start * 60, "quiet_until": end * 60}
    for moment in quiet + loud:
        at = time.fromisoformat(moment)
        assert is_silenced(Preferences(quiet_hours=True, **hours), at) == (moment in quiet)
        assert not is_silenced(Preferences(**hours), at)
        assert is_silenced(Preferences(notifications_paused=True, **hours), at)
