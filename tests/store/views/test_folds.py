import random
from datetime import timedelta

import pytest

from tests.support.clock import START
from tests.support.feeds import item, rss
from tests.support.libraries import follow, stories
from towpath.model.rules import RuleKind
from towpath.model.stories import View


@pytest.fixture
async def feeds(library, publisher):
    """Three feeds that take turns, in runs of up to 30, over several days."""
    dice, items, number = random.Random(3), {name: [] for name in "abc"}, 0
    for _run in range(30):
        name = dice.choice("aabc")
        for _story in range(dice.choice([1, 3, 6, 30])):
            number += 1
            items[name].append(item(f"{name} {number}", START - number * timedelta(minutes=20)))
    return [
        await follow(library, publisher.serve(f"/{name}", rss(*each)), folder=("In",) * (name != "c"))
        for name, each in items.items()
    ]


async def cards(library, view, unfolded=()):
    return await library.stories.around(view, None, 0, 10_000, unfolded)


@pytest.mark.parametrize("few", [1, 2000], ids=["walk", "sort"])
async def test_every_story_is_a_card_or_in_the_fold_of_one(library, feeds, monkeypatch, few):
    monkeypatch.setattr("towpath.store.views.selection.FEW", few)
    await library.rules.add(RuleKind.MUTE, "1*")
    await library.stories.mark_seen(story.id for story in (await stories(library))[::7])
    for view in (View(), View(folder_id=feeds[0].folder_id), View(only_unseen=True)):
        whole, shown = await stories(library, view), await cards(library, view)
        folds = [card.fold for card in shown if card.fold]
        assert len(folds) > 3
        assert [story.feed_id for story in whole] == [
            card.feed_id for card in shown for _each in range(1 + (card.fold.stories if card.fold else 0))
        ]
        assert await cards(library, view, [fold.span for fold in folds]) == whole
        assert await library.stories.landmarks(view, (), 1000) == [card.place for card in shown]
        for row in range(0, len(shown), 3):
            page = await library.stories.around(view, shown[row].place, 4, 3)
            assert page == shown[max(0, row - 4) : row + 3]


async def test_what_was_asked_for_is_never_folded(library, feeds):
    saved = await library.rules.add(RuleKind.RIVER, "about")
    for story in (await stories(library))[:60]:
        await library.stories.star(story.id)
    for view in (View(feed_id=feeds[0].id), View(starred=True), View(query="about"), View(river_id=saved.id)):
        assert await cards(library, view) == await stories(library, view) != []
    await library.folders.set_favourite(feeds[0].folder_id, True)
    assert {card.feed_id for card in await cards(library, View()) if card.fold} == {feeds[2].id}


async def test_a_story_that_a_favourite_also_has_stays_a_card(library, feeds, publisher):
    fold = next(card.fold for card in await cards(library, View()) if card.fold)
    hidden = (await library.stories.older(View(), fold.span.newest, 2))[1]
    copy = item(hidden.title, hidden.published, link=hidden.link)
    loved = await follow(library, publisher.serve("/loved", rss(copy)))
    assert hidden.id not in [card.id for card in await cards(library, View())]
    await library.subscriptions.configure([loved.id], favourite=True)
    [card] = [card for card in await cards(library, View()) if card.id == hidden.id]
    assert [copy.favourite for copy in card.duplicates] == [True]
