"""Of duplicates, the fullest is shown, in the place of the first."""

from datetime import timedelta

import pytest

from tests.support.feeds import item, rss
from tests.support.libraries import follow
from towpath.model.stories import View

RIVER = View()
LINK = "https://essays.invalid/windlass"
TEASER = "The windlass is older than the canals that it now serves, and it has hardly changed."
ESSAY = TEASER + " Every lock on the line takes the same iron key, forged in one of three sizes." * 8


@pytest.fixture
def publish(library, publisher, clock):
    async def publish(name, text, hours_ago, **options):
        story = item(
            "A history of the windlass", clock.now() - timedelta(hours=hours_ago), text=text, link=LINK
        )
        return await follow(library, publisher.serve(f"/{name}", rss(story, title=name)), **options)

    return publish


async def shown(library, view=RIVER):
    stories = await library.stories.around(view, None, 0, 10)
    assert stories == await library.stories.older(view, None, 10)
    return stories


@pytest.mark.parametrize("first_text", [TEASER, ""])
async def test_a_fuller_copy_takes_the_place_and_marks_of_the_first(library, publish, first_text):
    await publish("Teasers", first_text, 5)
    (first,) = await shown(library)
    await library.stories.mark_opened(first.id)
    await publish("Essays", ESSAY, 1)
    (card,) = await shown(library)
    assert (card.feed_title, card.place, card.seen, card.opened) == ("Essays", first.place, True, True)
    assert [each.feed_title for each in card.duplicates] == [card.first_copy.feed_title] == ["Teasers"]
    assert await library.stories.older(View(), card.place, 10) == []
    assert await library.stories.count_newer(View(), card.place) == 0
    await library.stories.mark_seen([card.id], False)
    assert [story.id for story in await shown(library, View(only_unseen=True))] == [card.id]


@pytest.mark.parametrize("later_text", [TEASER, ESSAY, ESSAY + " Read it on our site."])
async def test_a_copy_that_is_not_clearly_fuller_changes_nothing(library, publish, later_text):
    await publish("Essays", ESSAY, 5)
    await publish("Mirror", later_text, 1)
    assert [story.feed_title for story in await shown(library)] == ["Essays"]


async def test_a_starred_copy_stays_on_its_card(library, publish):
    await publish("Teasers", TEASER, 5)
    (first,) = await shown(library)
    await library.stories.star(first.id, True)
    await publish("Essays", ESSAY, 1)
    assert [(story.id, story.starred) for story in await shown(library)] == [(first.id, True)]


async def test_a_copy_from_outside_the_view_is_not_shown(library, publish):
    teasers = await publish("Teasers", TEASER, 5, folder=("Short",))
    await publish("Essays", ESSAY, 1)
    for view in (View(feed_id=teasers.id), View(folder_id=teasers.folder_id), View(query="windlass -forged")):
        assert [story.feed_title for story in await shown(library, view)] == ["Teasers"]
    assert [story.feed_title for story in await shown(library, View(query="windlass"))] == ["Essays"]
