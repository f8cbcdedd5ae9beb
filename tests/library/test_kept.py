"""A label or a note keeps a story exactly as a star does."""

import pytest

from tests.support.clock import START
from tests.support.editing import TEXT, Edited
from tests.support.feeds import item, rss
from tests.support.images import drawn, story_with
from tests.support.libraries import check, follow, stories, titles
from tests.support.stores import assert_sound, daily_items, overwrite, place_of
from towpath.library import backups
from towpath.model.stories import View


@pytest.fixture(params=["label", "note"])
def keep(request, library):
    """Keep a story. Afterwards, a search for `keep.query` finds it."""

    async def keep(story_id):
        if request.param == "label":
            await library.labels.add(story_id, "Keepsake")
        else:
            await library.notes.save(story_id, "A keepsake")

    keep.query = "label:keepsake" if request.param == "label" else "keepsake has:note"
    return keep


@pytest.fixture
async def feed(library, publisher, keep):
    """Five stories, of which "Day 3" is kept."""
    feed = await follow(library, publisher.serve("/days", rss(*daily_items(5))))
    await keep((await stories(library))[3].id)
    return feed


async def test_retention(library, feed):
    assert (await library.retention.preview(1)).stories == await library.retention.choose(1) == 2
    assert await titles(library) == ["Day 0", "Day 1", "Day 3"]


async def test_unsubscribing(library, feed, keep, clock):
    await library.subscriptions.unsubscribe([feed.id])
    clock.advance(days=3)
    await library.tidy()
    assert await titles(library) == []
    assert await titles(library, View(query="day")) == await titles(library, View(query=keep.query))
    assert [story.title for story in await library.stories.by_ids(range(10))] == ["Day 3"]
    assert await titles(library, View(query=keep.query)) == ["Day 3"]


async def test_tombstones(library, publisher, feed):
    gone = (f'<at:deleted-entry ref="day-{day}" when="{START.isoformat()}"/>' for day in (2, 3))
    publisher.serve("/days", rss(*daily_items(2), *gone))
    await check(library, feed)
    assert await titles(library) == ["Day 0", "Day 1", "Day 3", "Day 4"]


async def test_edits(library, publisher, keep):
    post = await Edited.follow(library, publisher)
    await keep(post.id)
    await post.edit("[removed]")
    assert await post.texts() == ([], TEXT, "[removed]")
    assert_sound(library.profile.database)


async def test_offline_images(library, publisher, keep):
    story = await story_with(library, publisher, f"<img src='{publisher.serve('/red', drawn())}'>")
    await keep(story.id)
    await library.media.offline.catch_up()
    assert [folder.name for folder in library.profile.starred.iterdir()] == [str(story.id)]


async def test_the_daily_backup(library, open_library, feed, keep):
    await library.close()
    [daily] = await backups.kept(library.profile)
    described = backups.in_words(await backups.describe(daily.file))
    assert described == "1 feed and 1 story (0 starred, and 1 more with a label or a note)"
    await backups.restore(library.profile, daily.file, START)
    restored = await open_library()
    assert await titles(restored) == await titles(restored, View(query=keep.query)) == ["Day 3"]


@pytest.mark.parametrize("table", ["stories", "labels", "story_labels", "notes"])
async def test_a_rescue(library, open_library, feed, keep, table):
    await library.close()
    overwrite(library.profile.database, place_of(library.profile.database, table))
    await backups.restore(library.profile, None, START)
    assert await titles(await open_library(), View(query=keep.query)) == ["Day 3"]


async def test_a_label_that_loses_its_name_still_keeps_its_stories(library, open_library, publisher):
    post = await Edited.follow(library, publisher)
    await library.labels.add(post.id, "Bridges")
    await library.close()
    for backup in await backups.kept(library.profile):
        backup.file.unlink()
    overwrite(library.profile.database, place_of(library.profile.database, "labels"))
    await backups.restore(library.profile, None, START)
    assert [story.labels for story in await stories(await open_library())] == [("#1",)]


async def test_merging_feeds_joins_labels_and_notes(library, publisher):
    old = await follow(library, publisher.serve("/old", rss(item("B", START))))
    new = await follow(library, publisher.serve("/new", rss(item("B", START))))
    for story, word in zip(await stories(library), ("lock", "weir"), strict=True):
        await library.labels.add(story.id, word)
        await library.labels.add(story.id, "both")
        await library.notes.save(story.id, f"By the {word}")
    publisher.redirect("/old", new.url)
    await library.poller.refresh(force=True)
    await library.subscriptions.moves.accept(old.id, new.url, merge=True)
    [story] = await stories(library, View(query="lock weir"))
    assert story.labels == ("both", "lock", "weir")
    assert sorted(story.note.split("\n\n")) == ["By the lock", "By the weir"]
    assert_sound(library.profile.database)
