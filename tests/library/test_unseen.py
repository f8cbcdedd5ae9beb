"""Counting, finding and marking unseen stories, where duplicates and late arrivals complicate it."""

from datetime import timedelta

import pytest

from tests.support.clock import START
from tests.support.feeds import item, opml, rss
from tests.support.libraries import check, follow, stories, subscribe, titles
from towpath.model.stories import View

DAY = timedelta(days=1)
BRIDGE = item("Bridge", START - 3 * DAY, link="https://paper.invalid/2026/bridge-turns-again")
UNSEEN = View(only_unseen=True, with_duplicates=True)


@pytest.mark.parametrize(("oldest_first", "wanted"), [(False, "ABD"), (True, "DBA")])
async def test_unseen_stories_are_found_in_the_order_on_screen(library, publisher, oldest_first, wanted):
    items = [item(name, START - days * DAY) for days, name in enumerate("ABCD")]
    await follow(library, publisher.serve("/", rss(*items)))
    await library.stories.mark_seen([(await stories(library))[2].id])
    found, place = "", None
    while story := await library.stories.first_unseen(View(oldest_first=oldest_first), place):
        found, place = found + story.title, story.place
    assert found == wanted


async def test_an_unseen_duplicate_behind_a_seen_card_is_not_counted(library, publisher):
    await follow(library, publisher.serve("/a", rss(BRIDGE)))
    await library.stories.mark_all_seen(View())
    favourite = await subscribe(library, publisher.serve("/b", rss(BRIDGE)))
    await library.subscriptions.configure([favourite.id], favourite=True)
    await check(library, favourite)
    views = (View(), View(favourites=True), View(feed_id=favourite.id))
    assert [await library.stories.count_unseen(view) for view in views] == [0, 1, 1]


async def test_a_late_arrival_is_as_old_as_its_date(library, publisher):
    feed = await follow(library, publisher.serve("/", rss(item("Fresh", START))))
    await library.stories.note_shown((await stories(library))[0].place)
    publisher.serve("/", rss(item("Fresh", START), BRIDGE))
    await check(library, feed)
    assert await titles(library, UNSEEN) == ["Bridge", "Fresh"]
    await library.stories.mark_all_seen(View(), before=START - DAY)
    assert await titles(library, UNSEEN) == ["Fresh"]


async def test_skipping_a_followed_lists_backlog_spares_what_other_feeds_have_unseen(library, publisher):
    known = await follow(library, publisher.serve("/known", rss(BRIDGE, item("Mine", START - 9 * DAY))))
    new = publisher.serve("/new", rss(BRIDGE, item("Old", START - 5 * DAY), item("Undated")))
    _folder, result = await library.reading_lists.follow(publisher.serve("/list", opml(new, known.url)))
    await library.stories.skip_backlog(result.added_ids)
    await library.poller.refresh(force=True)
    assert len(await titles(library)) == 5
    assert await titles(library, UNSEEN) == ["Bridge", "Bridge", "Mine"]
