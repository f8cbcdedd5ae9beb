"""The sidebar's unseen counts, and what a star and a seen mark cause to be read again."""

import random
from dataclasses import replace

import pytest

from tests.gui.window_driver import Site
from tests.support.clock import START
from tests.support.feeds import item, rss
from tests.support.libraries import follow, stories
from tests.support.waiting import eventually
from towpath.gui.catalogue import Catalogue
from towpath.model.rules import RuleKind
from towpath.model.stories import View
from towpath.store.views import kept_stories, marks


@pytest.fixture
def record(monkeypatch):
    """Collects the keys of each result that a query returns: the feeds or stories that it read."""

    def start(module, name):
        query, results = getattr(module, name), []

        def recording(*arguments):
            result = query(*arguments)
            results.append(set(result))
            return result

        monkeypatch.setattr(module, name, recording)
        return results

    return start


@pytest.fixture
async def feeds(library, publisher, clock):
    return [(await Site(publisher, clock, name, name).start(library, 2)).feed for name in ("Lock", "Weir")]


@pytest.fixture
async def catalogue(context, feeds):
    catalogue = Catalogue(context, context)
    await catalogue.load()
    await eventually(lambda: counts(catalogue, feeds) == [1, 1])
    return catalogue


def counts(catalogue, feeds):
    return [min(1, catalogue.unseen(View(feed_id=feed.id))) for feed in feeds]


async def ids_in(library, feed):
    return [story.id for story in await stories(library) if story.feed_id == feed.id]


async def test_a_seen_mark_recounts_one_feed_and_rereads_no_star(library, feeds, catalogue, record):
    await library.stories.star_all(await ids_in(library, feeds[0]))
    await library.media.offline.catch_up()
    counted, kept = record(marks, "unseen_counts"), record(kept_stories, "fingerprints")
    await library.stories.mark_seen(await ids_in(library, feeds[0]))
    await eventually(lambda: counts(catalogue, feeds) == [0, 1])
    await library.media.offline.catch_up()
    assert set().union(*counted) == {feeds[0].id}
    assert not any(kept)


async def test_a_star_rereads_only_itself_and_its_feeds_count(library, feeds, catalogue, record):
    first, second = await ids_in(library, feeds[0])
    await library.stories.star(first)
    await library.media.offline.catch_up()
    counted, kept = record(marks, "unseen_counts"), record(kept_stories, "fingerprints")
    await library.stories.star(second)
    await library.media.offline.catch_up()
    await eventually(lambda: counted)
    assert (set().union(*counted), kept) == ({feeds[0].id}, [{second}])


async def test_a_star_changes_the_count_when_a_mute_depends_on_it(library, feeds, catalogue):
    story_id = (await ids_in(library, feeds[1]))[0]
    await library.rules.add(RuleKind.MUTE, "-is:starred")
    await eventually(lambda: counts(catalogue, feeds) == [0, 0])
    await library.stories.star(story_id)
    await eventually(lambda: counts(catalogue, feeds) == [0, 1])


@pytest.mark.parametrize(("seed", "limit"), [(1, 1000), (2, 1000), (3, 7)])
async def test_each_count_is_that_of_its_views_unseen_cards(
    context, library, publisher, monkeypatch, seed, limit
):
    monkeypatch.setattr("towpath.gui.catalogue.COUNT_UP_TO", limit)
    monkeypatch.setattr("towpath.gui.catalogue.REST_SECONDS", 0)
    dice, feeds = random.Random(seed), []
    shared = [
        item(f"Bridge {n} turns", START, link=f"https://paper.invalid/2026/bridge-{n}-turns")
        for n in range(12)
    ]
    for n, folder in enumerate([(), ("A",), ("A",), ("A", "B"), ("A", "B"), ("C",)]):
        body = rss(*dice.sample(shared, 4 + n), title=f"Feed {n}")
        feeds.append(await follow(library, publisher.serve(f"/{n}", body), folder=folder))
    await library.settings.change(show_counts=True)
    await library.subscriptions.configure([each.id for each in dice.sample(feeds, 3)], favourite=True)
    assert await library.stories.unseen_duplicates()
    views = [View(), View(favourites=True), *(View(feed_id=each.id) for each in feeds)]
    views += [View(folder_id=each.id) for each in await library.folders.all()]
    catalogue = Catalogue(context, context)
    await catalogue.load()

    async def assert_counted():
        cards = [min(limit, await library.stories.count(replace(each, only_unseen=True))) for each in views]
        await eventually(lambda: [min(limit, catalogue.unseen(each)) for each in views] == cards)

    changes = [
        lambda story: library.stories.mark_seen([story.id]),
        lambda story: library.rules.add(RuleKind.MUTE, f'feed:"{story.feed_title}" "{story.title}"'),
        lambda story: library.subscriptions.configure([story.feed_id], apart=True),
        lambda story: library.subscriptions.unsubscribe([story.feed_id]),
    ]
    await assert_counted()
    for change in dice.sample(changes, len(changes)):
        await change(dice.choice(await stories(library)))
        await assert_counted()
