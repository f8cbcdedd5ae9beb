"""What a star and a seen mark cause to be read again."""

import pytest

from tests.gui.window_driver import Site
from tests.support.libraries import stories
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
