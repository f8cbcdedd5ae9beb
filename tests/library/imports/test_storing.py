"""What an import stores, and that it does so once, and whole or not at all."""

import asyncio
import threading
from datetime import timedelta

import pytest

from tests.support.clock import START
from tests.support.disks import files_limited_to, small_disk
from tests.support.errors import raises
from tests.support.feeds import item, rss
from tests.support.imports import archive, bookmarks, kept, own_export
from tests.support.keyrings import working_keyring
from tests.support.libraries import follow, stories, subscribe, titles
from tests.support.stores import assert_sound
from tests.support.waiting import eventually
from towpath.intake.imports import storing
from towpath.model.documents import OpmlList
from towpath.model.errors import ErrorKind
from towpath.model.imports import Stage, StoryCounts
from towpath.model.stories import UNDATED, Place, View, to_millis

FEED = "https://site.invalid/feed"
STARRED = View(starred=True, with_duplicates=True)


def ago(days):
    return START - timedelta(days=days)


def leftovers(library):
    return list(library.profile.run.glob("import-*"))


async def assert_empty(library):
    assert (await library.subscriptions.all(), await library.stories.last_stored()) == ([], 0)


async def test_it_is_previewed_and_then_stored_as_history(library, tmp_path):
    hostile = '<p onclick="x()">Safe<script>x()</script> <img src="/a.png"></p>'
    export = own_export(
        kept("Late star", ago(9), feed=FEED, starred_at=ago(1).isoformat(), text=hostile),
        kept(
            "Early star", ago(3), feed=FEED, starred_at=ago(2).isoformat(), labels=["Boats"], note="Ask Ann"
        ),
        kept("Read", ago(5), feed=FEED, starred=False, seen=True),
        kept("Read", ago(5), feed=FEED, starred=False, labels=["Boats"]),
        kept("Undated", feed=FEED, starred=False),
        kept("", feed=FEED, link="javascript:x()", text="<script>x()</script>"),
    )
    await library.stories.note_shown(Place(to_millis(START), 0, to_millis(START), 0))
    stages = []

    with await library.imports.read(
        archive(tmp_path / "a.zip", export, feeds=[FEED]), stages.append
    ) as pending:
        counts = StoryCounts(stories=4, seen=1, starred=2, labelled=2, noted=1)
        assert pending.preview.found == counts
        assert list(pending.preview.skipped_stories.values()) == [1]
        await assert_empty(library)
        outcome = await pending.store(on_progress=stages.append)

    assert (outcome.added, outcome.feeds.added, leftovers(library)) == (counts, 1, [])
    assert list(dict.fromkeys(each.stage for each in stages)) == list(Stage)
    assert stages[-1].done == stages[-1].total == 4
    early, read, late, undated = await stories(library)
    assert (early.labels, early.note, read.labels, read.seen) == (("Boats",), "Ask Ann", ("Boats",), True)
    assert (undated.title, undated.place.at, late.place.lift) == ("Undated", UNDATED, 0)
    assert await titles(library, STARRED) == ["Late star", "Early star"]
    assert await titles(library, View(query="Ann")) == ["Early star"]
    body = (await library.stories.bodies([late.id]))[late.id]
    assert "x()" not in body and "https://site.invalid/a.png" in body
    assert (await library.stories.news_since(0))[0] == []
    assert (await library.subscriptions.at(FEED)).fetched_at is None


async def test_a_second_import_brings_back_nothing_that_was_taken_away(library, read, clock):
    export = own_export(
        kept("Unstarred", ago(1), feed=FEED, seen=True, labels=["Boats"], note="Theirs"),
        kept("Pruned", ago(400), feed=FEED, starred=False),
        kept("Unfollowed", ago(2), feed="https://other.invalid/feed"),
        kept("Only text", link=""),
        kept("", link="", text="One"),
        kept("", link="", text="Two"),
    )
    pending = await read(export, bookmarks("https://page.invalid/a", "https://page.invalid/a"), feeds=[FEED])
    assert (await pending.store()).added.stories == 7
    again = await pending.store()
    assert (again.added, again.already_there, again.feeds.added) == (StoryCounts(), 7, 0)

    story = (await stories(library))[0]
    await library.stories.star_all([each.id for each in await stories(library, STARRED)], False)
    await library.stories.mark_seen([story.id], False)
    await library.labels.remove(story.id, "Boats")
    await library.notes.save(story.id, "")
    clock.advance(days=2)
    await library.retention.choose(30)
    await library.tidy()

    assert ((last := await pending.store()).added, last.already_there) == (StoryCounts(), 7)
    assert [(each.title, each.kept, each.seen) for each in await stories(library)] == [
        ("Unstarred", False, False)
    ]
    assert await titles(library, STARRED) == []

    later = await (await read(own_export(kept("Pruned", ago(400), feed=FEED)))).store()
    assert (later.added.starred, await titles(library, STARRED)) == (1, ["Pruned"])
    assert_sound(library.profile.database)


async def test_it_takes_no_mark_or_note_away(library, publisher, read):
    url = publisher.serve("/feed", rss(item("Locks", ago(1))))
    await follow(library, url)
    (story,) = await stories(library)
    await library.stories.star(story.id)
    await library.stories.mark_seen([story.id])
    await library.notes.save(story.id, "Mine")

    theirs = kept("Locks", ago(1), feed=url, starred=False, note="Theirs", text="Other words " * 20)
    await (await read(own_export(theirs))).store()

    (story,) = await stories(library)
    assert (story.starred, story.seen, story.note, story.summary) == (
        True,
        True,
        "Mine\n\nTheirs",
        "About Locks.",
    )


async def test_an_unticked_feed_gives_only_its_kept_stories(library, read):
    export = own_export(kept("Star", ago(1), feed=FEED), kept("Plain", ago(2), feed=FEED, starred=False))
    pending = await read(export, feeds=[FEED])

    outcome = await pending.store(feeds=OpmlList())
    assert (outcome.left_out, await library.subscriptions.all()) == (1, [])
    await pending.store()
    assert await titles(library) == ["Star", "Plain"]


async def test_a_password_goes_to_the_keyring_and_nowhere_else(library, read):
    secret, other = "https://ann:sesame@site.invalid/feed", "https://ann:sesame@other.invalid/feed"
    export = own_export(kept("One", feed=secret, link="/one"), kept("Two", feed=other, link="/two"))
    with working_keyring() as keyring:
        await (await read(export, feeds=[secret])).store()

    assert len(keyring.entries) == 1 and (await library.subscriptions.at(FEED)).login
    assert await titles(library) == ["One"]
    files = [file for file in library.profile.data.rglob("*") if file.is_file() and "-shm" not in file.name]
    staged = [file for file in files if "import-" in str(file) or file.name.endswith("-wal")]
    assert staged and not any(b"sesame" in file.read_bytes() for file in staged)


@pytest.fixture
def paused(monkeypatch):
    """Stops the transaction of an import once its stories are written. Yields (reached, resume)."""
    reached, resume, store_stories = threading.Event(), threading.Event(), storing.store_stories

    def store_and_wait(*arguments):
        stored = store_stories(*arguments)
        reached.set()
        resume.wait()
        return stored

    monkeypatch.setattr("towpath.library.imports.pending.store_stories", store_and_wait)
    yield reached, resume
    resume.set()


async def test_cancelling_stores_nothing_and_it_can_be_stored_after_all(library, read, paused):
    reached, resume = paused
    pending = await read(own_export(kept("One", feed=FEED)), feeds=["https://ann:sesame@site.invalid/feed"])
    with working_keyring() as keyring:
        task = asyncio.create_task(pending.store())
        await eventually(reached.is_set)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        resume.set()
        await library.settings.remember("test", 1)  # waits for the writer's thread

    await assert_empty(library)
    assert keyring.entries == {}
    assert (await pending.store()).added.starred == 1


async def test_another_process_reads_meanwhile_and_its_writes_wait(
    library, open_library, publisher, read, paused
):
    reached, resume = paused
    url = publisher.serve("/feed", rss(item("Polled", ago(1)), item("Both", ago(2))))
    await subscribe(library, url)
    task = asyncio.create_task((await read(own_export(kept("Both", ago(2), feed=url)))).store())
    await eventually(reached.is_set)

    other = await open_library()
    assert await titles(other) == []
    refresh = asyncio.create_task(other.poller.refresh())
    await asyncio.wait([refresh], timeout=0.6)  # longer than SQLite's own wait for the lock
    resume.set()
    await asyncio.gather(task, refresh)

    assert [(each.title, each.starred) for each in await stories(other)] == [
        ("Polled", False),
        ("Both", True),
    ]


async def test_cancelling_the_reading_leaves_nothing(library, tmp_path):
    file = archive(tmp_path / "a.zip", own_export(kept("One")))

    def cancel_when_prepared(progress):
        if progress.stage is Stage.PREPARING:
            task.cancel()

    task = asyncio.create_task(library.imports.read(file, cancel_when_prepared))
    with pytest.raises(asyncio.CancelledError):
        await task
    assert leftovers(library) == []


async def test_a_damaged_file_is_refused_whole(library, tmp_path):
    export = own_export(*(kept(f"Story {number}") for number in range(500)))
    with raises(ErrorKind.TRUNCATED):
        await library.imports.read(archive(tmp_path / "a.zip", export[:-50], feeds=[FEED]))
    await assert_empty(library)
    assert leftovers(library) == []


async def test_a_disk_that_fills_up_keeps_neither_feeds_nor_stories(library, read):
    many = [kept(f"Story {number}", feed=FEED, text=f"{number} " * 300) for number in range(500)]
    pending = await read(own_export(*many), feeds=[FEED])
    room = library.profile.database.with_name("library.sqlite-wal").stat().st_size + 200_000

    with files_limited_to(room), raises(ErrorKind.UNWRITABLE):
        await pending.store()
    await assert_empty(library)

    assert (await pending.store()).added.stories == 500


async def test_a_disk_that_fills_up_while_reading_is_named(open_library, tmp_path):
    file = archive(tmp_path / "a.zip", own_export(kept("Long", text="word " * 400_000)))
    with small_disk(tmp_path / "small") as disk:
        library = await open_library("small")
        disk.fill(leaving=500_000)
        with raises(ErrorKind.FILE, "temporary files cannot be saved"):
            await library.imports.read(file)
        assert (leftovers(library), library.write_error) == ([], None)
        await library.close()


async def test_copies_in_two_feeds_are_one_card_despite_a_standard_opening(library, read):
    other, opening = (
        "https://other.invalid/feed",
        "This newsletter is brought to you by the friends of the canal.",
    )
    export = own_export(
        *(kept(f"Issue {n}", ago(1), feed=FEED, text=opening) for n in range(20)),
        kept("Issue 7", ago(1), feed=other, text=opening),
    )
    await (await read(export, feeds=[FEED, other])).store()

    assert [each.title for each in await stories(library, View()) if each.duplicates] == ["Issue 7"]
