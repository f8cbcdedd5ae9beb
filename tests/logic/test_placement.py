from datetime import timedelta

from hypothesis import given
from hypothesis import strategies as st

from tests.support.clock import START
from towpath.logic.placement import ListedEntry, place
from towpath.model.stories import UNDATED, Place, to_millis

HOUR = timedelta(hours=1)
dates = st.none() | st.integers(-1000, 50).map(lambda hours: START + hours * HOUR)
documents = st.lists(st.builds(ListedEntry, dates, st.booleans()), max_size=12)
shown = st.builds(
    Place, st.integers(-50, 0).map(lambda n: to_millis(START + n * HOUR)), *[st.integers(0, 3)] * 3
)


def news(arrivals, newest_shown=None):
    return place(arrivals, now=START, newest_shown=newest_shown, last_fetch=START - HOUR)


def history(arrivals, newest_shown=None):
    return place(arrivals, now=START, newest_shown=newest_shown, last_fetch=None)


@given(documents, st.none() | shown, st.sampled_from([news, history]))
def test_each_new_entry_is_placed_and_never_in_the_future(arrivals, newest_shown, kind):
    positions = kind(arrivals, newest_shown)
    assert set(positions) == {index for index, arrival in enumerate(arrivals) if arrival.new}
    assert all(position.at <= to_millis(START) for position in positions.values())


@given(documents, shown)
def test_news_never_lands_where_the_user_has_read(arrivals, newest_shown):
    assert all(
        each[:3] > newest_shown[:3] for each in news(arrivals, newest_shown).values() if not each.history
    )


@given(documents, st.none() | shown)
def test_news_keeps_its_order_by_time(arrivals, newest_shown):
    placed = sorted(
        (each[:3], index) for index, each in news(arrivals, newest_shown).items() if not each.history
    )
    times = [min(arrivals[index].date or START, START) for _key, index in placed]
    assert times == sorted(times)


@given(documents, shown)
def test_history_takes_no_notice_of_what_was_shown(arrivals, newest_shown):
    assert history(arrivals, newest_shown) == history(arrivals)


@given(documents)
def test_undated_history_is_never_above_every_dated_entry(arrivals):
    newest = max((to_millis(arrival.date) for arrival in arrivals if arrival.date), default=UNDATED)
    assert all(position.at <= newest for position in history(arrivals).values())


def test_a_late_arrival_goes_just_above_the_newest_shown():
    newest_shown = Place(to_millis(START - 2 * HOUR), 0, 0, 7)
    late, fresh = news(
        [ListedEntry(START - 5 * HOUR, True), ListedEntry(START - HOUR, True)], newest_shown
    ).values()
    assert newest_shown[:3] < late[:3] < fresh[:3]
    assert late.at == newest_shown.at


def test_one_back_dated_post_is_news_but_an_exposed_archive_is_history():
    old = [ListedEntry(START - timedelta(days=100 + n), True) for n in range(30)]
    assert not news(old[:1])[0].history
    positions = news([ListedEntry(START, True), ListedEntry(START - HOUR, False), *old])
    assert [position.history for position in positions.values()] == [False] + [True] * 30


def test_an_exposed_archive_without_dates_goes_to_the_bottom():
    positions = news([ListedEntry(None, True), ListedEntry(None, False), *[ListedEntry(None, True)] * 30])
    assert [position.at for position in positions.values()] == [to_millis(START)] + [UNDATED] * 30
