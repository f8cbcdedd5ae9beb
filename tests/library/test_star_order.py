"""Starred lists the latest star first."""

from dataclasses import replace

import pytest

from tests.support.feeds import rss
from tests.support.libraries import follow, stories, titles
from tests.support.stores import daily_items
from towpath.model.stories import WHOLE_RIVER, View

STARRED = View(starred=True)
ORDER = ["Day 4", "Day 1", "Day 3", "Day 5", "Day 0"]


@pytest.fixture(autouse=True)
async def starred(library, publisher, clock):
    """Days 1, 3 and 5 are starred together, so they are in the river's order."""
    await follow(library, publisher.serve("/days", rss(*daily_items(7))))
    river = await stories(library)
    for days in ([0], [5, 1, 3], [4]):
        clock.advance(hours=1)
        await library.stories.star_all(river[day].id for day in days)


async def test_paging_in_both_directions(library):
    cards = await stories(library, STARRED)
    assert [card.title for card in cards] == ORDER == await titles(library, replace(STARRED, query="day"))
    assert [card.place.moment for card in cards] == [card.starred_at for card in cards]
    assert await library.stories.landmarks(STARRED, [], 10) == [card.place for card in cards]
    oldest_first = replace(STARRED, oldest_first=True)
    for at, card in enumerate(cards):
        assert await library.stories.older(STARRED, card.place, 2) == cards[at + 1 : at + 3]
        assert await library.stories.count_newer(STARRED, card.place) == at
        assert await library.stories.around(STARRED, card.place, 9, 9, []) == cards
        assert await library.stories.around(oldest_first, card.place, 9, 9, []) == cards[::-1]


async def test_marking_and_finding_unseen_stories_follow_that_order(library):
    cards = await stories(library, STARRED)
    await library.stories.mark_all_seen(STARRED, WHOLE_RIVER.above(cards[2].place))
    assert [card.seen for card in await stories(library, STARRED)] == [True, True, False, False, False]
    assert (await library.stories.first_unseen(STARRED, cards[2].place)).place == cards[3].place


async def test_undo_restores_a_stars_time_and_a_new_star_goes_first(library, clock):
    last = (await stories(library, STARRED))[-1]
    undo = await library.stories.unstar(last.id)
    clock.advance(hours=1)
    assert await titles(library, STARRED) == ORDER[:-1]
    await undo()
    await library.stories.star(last.id)  # it has one already
    assert await titles(library, STARRED) == ORDER
    await library.stories.unstar(last.id)
    await library.stories.star(last.id)
    assert await titles(library, STARRED) == [ORDER[-1], *ORDER[:-1]]
