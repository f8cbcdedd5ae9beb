from datetime import datetime
from itertools import groupby, islice

from hypothesis import given
from hypothesis import strategies as st

from towpath.logic.folding import Line, cards, day_of
from towpath.model.stories import WHOLE_RIVER, Place, PlaceRange, to_millis

NOON, DAY = to_millis(datetime(2026, 6, 10, 12).astimezone()), 86_400_000


class Listed:
    """A river made from (feed, how many, days since the run above). Feed None is a favourite."""

    def __init__(self, runs):
        self.all, self.read, at = [], 0, NOON
        for feed_id, count, days in runs:
            at -= days * DAY
            self.all += [Line(Place(at, 0, at, 10**6 - len(self.all) - n), feed_id) for n in range(count)]

    def lines(self, span, down):
        for line in self._within(span, down):
            self.read += 1
            yield line

    def first_other(self, feed_id, span, down):
        return next((line.place for line in self._within(span, down) if line.feed_id != feed_id), None)

    def _within(self, span, down):
        return (line for line in self.all[:: 1 if down else -1] if span.holds(line.place))

    def shown(self, span=WHOLE_RIVER, unfolded=(), down=True):
        return [card.place for card in cards(self, span, unfolded, down=down)]


def as_the_manual_says(river):
    for (feed_id, at), run in groupby(river.all, lambda line: (line.feed_id, line.place.at)):
        places = [line.place for line in run]
        days_to_others = [abs(line.place.at - at) // DAY for line in river.all if line.feed_id != feed_id]
        nearest = min(days_to_others, default=99)
        flood = (len(places) >= 5 and nearest == 0) or (len(places) >= 20 and nearest <= 7)
        yield from places[:2] if flood and feed_id else places


RIVERS = st.lists(
    st.tuples(
        st.sampled_from([1, 1, 2, None]),
        st.sampled_from([1, 2, 4, 5, 6, 19, 20, 30]),
        st.sampled_from([0, 0, 0, 1, 7, 8]),
    ),
    min_size=1,
    max_size=7,
).map(Listed)


@given(RIVERS)
def test_a_flood_keeps_its_newest_two(river):
    assert river.shown() == list(as_the_manual_says(river))


@given(RIVERS, st.data())
def test_from_any_place_either_way_the_cards_are_those_and_the_unfolded(river, data):
    places = st.sampled_from([line.place for line in river.all])
    unfolded, start = (
        data.draw(st.lists(st.builds(PlaceRange, places, places), max_size=4)),
        data.draw(places),
    )
    asked_for = {line.place for line in river.all if any(span.holds(line.place) for span in unfolded)}
    upwards = river.shown(WHOLE_RIVER.above(start), unfolded, down=False)
    downwards = river.shown(PlaceRange(start, WHOLE_RIVER.oldest), unfolded)
    assert upwards[::-1] + downwards == sorted({*as_the_manual_says(river), *asked_for}, reverse=True)


def test_a_run_of_thousands_is_not_read_whether_folded_or_opened():
    river = Listed([(2, 1, 0), (1, 5000, 0), (2, 1, 0)])
    assert len(river.shown()) == 4
    assert len(list(islice(cards(river, WHOLE_RIVER, [WHOLE_RIVER], down=False), 50))) == 50
    assert river.read < 100


@given(st.integers(0, 2 * NOON))
def test_every_place_is_in_its_day(at):
    assert day_of(Place(at, 0, at, 1)).holds(Place(at, 0, at, 1))
