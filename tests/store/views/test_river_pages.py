import random
import re
from datetime import timedelta

import pytest

from tests.support.clock import START
from tests.support.feeds import item, rss
from tests.support.libraries import follow, read_stored, stories
from towpath.model.stories import Place, View
from towpath.store.views import river_pages


@pytest.fixture
async def views(library, publisher):
    """A river with many ties, and each kind of view of it."""
    dice = random.Random(1)
    for name in "abc":
        items = [item(f"{name} {n}", START - timedelta(hours=dice.randrange(5))) for n in range(15)]
        feed = await follow(library, publisher.serve(f"/{name}", rss(*items)), folder=("In",) * (name != "a"))
    for story in dice.sample(await stories(library), 20):
        await library.stories.star(story.id)
        await library.stories.mark_seen([story.id])
    return [
        View(),
        View(feed_id=feed.id),
        View(folder_id=feed.folder_id),
        View(starred=True),
        View(only_unseen=True),
    ]


@pytest.mark.parametrize("size", [1, 4, 100])
async def test_paging_either_way_gives_every_story_once(library, views, size):
    for view, count in zip(views, (45, 15, 30, 20, 25), strict=True):
        whole = await stories(library, view)
        assert len(whole) == count
        assert whole == sorted(whole, key=lambda story: story.place, reverse=True)
        down, up = [], whole[-1:]
        while page := await library.stories.older(view, down[-1].place if down else None, size):
            down += page
        while page := await library.stories.newer(view, up[0].place, size):
            up = page + up
        assert down == up == whole
        assert await library.stories.count_newer(view, whole[7].place) == 7


async def test_a_page_is_a_search_of_an_index_and_is_never_sorted(library, views, monkeypatch):
    monkeypatch.setattr("towpath.store.views.selection.FEW", 1)  # as in a large library

    def plans(db, view):
        statements = []
        db.set_trace_callback(statements.append)
        river_pages.older(db, view, START, Place.just_below(START), 10)
        river_pages.newer(db, view, START, Place.just_below(START), 10)
        db.set_trace_callback(None)
        return [
            " / ".join(row["detail"] for row in db.execute(f"EXPLAIN QUERY PLAN {statement}"))
            for statement in statements
            if "ORDER BY s.at" in statement or "ORDER BY s.starred_at" in statement
        ]

    for view in views:
        down, up = await read_stored(library, plans, view)
        for plan in (down, up):
            key = "starred_at,dated" if view.starred else "at,lift,dated"
            assert re.search(rf"SEARCH s USING (COVERING )?INDEX stories_\w+ \(.*\({key}", plan)
            assert "TEMP B-TREE" not in plan
