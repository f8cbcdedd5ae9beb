from datetime import timedelta

import pytest

from tests.support.clock import START
from tests.support.feeds import item, rss
from tests.support.libraries import check, follow, stories, titles, write_stored
from towpath.intake import jobs
from towpath.intake.ingest import Arrival, ingest

HOUR = timedelta(hours=1)


def tombstone(name, when):
    return f'<at:deleted-entry ref="{name}" when="{when.isoformat()}"/>'


async def test_an_edit_changes_the_text_but_not_the_place_or_marks(library, publisher):
    feed = await follow(
        library, publisher.serve("/", rss(item("B", START - HOUR), item("A", START - 2 * HOUR)))
    )
    before = (await stories(library))[1]
    await library.stories.mark_seen([before.id])
    publisher.serve("/", rss(item("A", START, text="Corrected."), item("B", START - HOUR)))
    await check(library, feed)
    after = (await stories(library))[1]
    assert (after.place, after.seen, after.summary) == (before.place, True, "Corrected.")


async def test_late_arrivals_go_above_what_was_shown(library, publisher):
    feed = await follow(library, publisher.serve("/", rss(item("Shown", START - HOUR))))
    for name, hours in (("Late", 5), ("Later still", 9)):
        await library.stories.note_shown((await stories(library))[0].place)
        publisher.serve("/", rss(item(name, START - hours * HOUR)))
        await check(library, feed)
    await follow(library, publisher.serve("/new", rss(item("History", START - 3 * HOUR), item("Beside it"))))
    assert await titles(library) == ["Later still", "Late", "Shown", "History", "Beside it"]
    assert [story.history for story in await stories(library)] == [False, False, True, True, True]


async def test_an_undated_feed_starts_at_the_foot_and_its_news_goes_on_top(library, publisher):
    await follow(library, publisher.serve("/dated", rss(item("Old", START - 9000 * HOUR))))
    feed = await follow(library, publisher.serve("/", rss(item("Two"), item("One"))))
    publisher.serve("/", rss(item("Four"), item("Three"), item("Two")))
    await check(library, feed)
    assert await titles(library) == ["Four", "Three", "Old", "Two", "One"]


async def test_a_pruned_story_does_not_return(library, publisher):
    feed = await follow(library, publisher.serve("/", rss(item("A"))))
    await write_stored(library, lambda db: db.execute("DELETE FROM stories"))
    publisher.serve("/", rss(item("B"), item("A", text="Edited.")))
    await check(library, feed)
    assert await titles(library) == ["B"]


async def test_tombstones_withdraw_all_but_the_starred(library, publisher):
    items = [item(name, START - HOUR) for name in "abcd"]
    feed = await follow(library, publisher.serve("/", rss(*items)))
    other = await follow(library, publisher.serve("/other", rss(item("a", START - 2 * HOUR))))
    await library.stories.star((await stories(library))[1].id)
    graves = tombstone("a", START - HOUR) + tombstone("b", START) + tombstone("c", START - 2 * HOUR)
    publisher.serve("/", rss(head=graves))
    await check(library, feed)
    assert [(story.title, story.feed_id) for story in await stories(library)] == [
        *((name, feed.id) for name in "bcd"),
        ("a", other.id),
    ]


async def test_a_withdrawn_story_returns_only_when_published_again(library, publisher):
    feed = await follow(
        library, publisher.serve("/", rss(item("a", START - 3 * HOUR), head=tombstone("a", START - HOUR)))
    )
    publisher.serve("/", rss(item("a", START - 3 * HOUR)))
    await check(library, feed)
    assert await titles(library) == []
    publisher.serve("/", rss(item("a", START)))
    await check(library, feed)
    assert await titles(library) == ["a"]


async def test_an_entry_with_nothing_to_know_it_by_is_not_new_each_time(library, publisher):
    bare = "<item><pubDate>Mon, 01 Jun 2026 10:00:00 GMT</pubDate></item>"
    feed = await follow(library, publisher.serve("/", rss(bare)))
    publisher.serve("/", rss(item("A"), bare))
    await check(library, feed)
    assert await titles(library) == ["A", None]


@pytest.mark.parametrize(
    ("source", "text", "hours", "taken"),
    [
        (Arrival.PUSH, "The wh", 0, False),
        (Arrival.PUSH, "The whole story, corrected.", 0, True),
        (Arrival.PUSH, "Retracted.", 1, True),
        (Arrival.PUSH, "A replay of an earlier version.", -1, False),
        (Arrival.POLL, "A cached copy of an earlier version.", -1, False),
        (Arrival.POLL, "Shorter.", 0, True),
        (Arrival.BACKFILL, "The version in an archive page.", 0, False),
    ],
)
async def test_which_version_of_a_story_is_kept(library, publisher, source, text, hours, taken):
    def version(text, hours):
        updated = (START + (hours - 5) * HOUR).isoformat()
        return rss(item("A", text=text, extra=f"<atom:updated>{updated}</atom:updated>"))

    feed = await follow(library, publisher.serve("/", version("The whole story.", 0)))
    await write_stored(
        library, ingest, feed, jobs.parse_feed(version(text, hours), feed.url, None), source, START
    )
    assert [story.summary for story in await stories(library)] == [text if taken else "The whole story."]
