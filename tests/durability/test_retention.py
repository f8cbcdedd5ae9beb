import asyncio

from tests.support.feeds import item, rss
from tests.support.libraries import follow, stories, titles, write_stored
from tests.support.stores import assert_sound, daily_items, furnish, look
from tests.support.waiting import eventually
from towpath.library.maintenance import BACKUP_DEBOUNCE
from towpath.model.backups import FOREVER
from towpath.model.stories import View
from towpath.store.feeds import feed_settings
from towpath.store.stories import labels, retention


async def test_by_default_nothing_is_ever_deleted(library, publisher, clock):
    await furnish(library, publisher)
    publisher.serve("/days", rss())
    clock.advance(days=20_000)
    await library.poller.refresh()
    await library.tidy()
    assert await titles(library) == ["Day 0", "Day 1", "Day 3", "Day 4"]


async def test_it_removes_what_it_said_spares_stars_and_gives_the_space_back(library, publisher):
    feed = await follow(library, publisher.serve("/", rss(*daily_items(500, words=300))))
    await library.stories.star((await stories(library))[400].id)
    await library._services.db.checkpoint()
    file = library.profile.database
    size, said = file.stat().st_size, await library.retention.preview(9)
    assert len(await stories(library)) == 500

    assert await library.retention.choose(9) == said.stories == 489
    kept = [f"Day {day}" for day in (*range(10), 400)]
    assert await titles(library) == await titles(library, View(query="day")) == kept
    assert size - sum(each.stat().st_size for each in file.parent.glob(f"{file.name}*")) > 0.85 * said.size
    assert not look(file, "SELECT story_id FROM twin_keys EXCEPT SELECT id FROM stories")
    assert look(file, "SELECT count(DISTINCT story_id) FROM twin_keys") == [(11,)]
    assert_sound(file)

    await library.retention.choose(None)
    publisher.serve("/", rss(*daily_items(500, words=5)))  # every one edited
    assert (await library.poller.refresh(feed_ids=[feed.id])).new_stories == 0
    assert await titles(library) == kept
    assert_sound(file)


async def test_a_feeds_own_setting_wins(library, publisher):
    short, long, usual = [
        await follow(library, publisher.serve(f"/{name}", rss(*daily_items(10, name)))) for name in "ABC"
    ]
    assert (
        (await library.retention.preview(1, short.id)).stories
        == await library.retention.choose(1, short.id)
        == 8
    )
    await library.retention.choose(FOREVER, long.id)
    assert (await library.retention.preview(4)).stories == await library.retention.choose(4) == 5
    assert [await library.stories.count(View(feed_id=each.id)) for each in (short, long, usual)] == [2, 10, 5]
    assert (await library.retention.preview(None, long.id)).stories == 5


async def test_what_changes_after_stories_are_listed_for_removal_spares_them(library, publisher, clock):
    lengthened, unsubscribed, usual = [
        await follow(library, publisher.serve(f"/{name}", rss(*daily_items(6, name)))) for name in "ABC"
    ]
    await write_stored(library, feed_settings.change, [lengthened.id, unsubscribed.id, usual.id], keep_days=2)
    [batch] = await write_stored(library, retention.expired, clock.now())

    await write_stored(library, feed_settings.change, [lengthened.id], keep_days=30)
    undo = await library.subscriptions.unsubscribe([unsubscribed.id])
    *_newer, starred, labelled = await stories(library, View(feed_id=usual.id))
    await library.stories.star(starred.id)
    await write_stored(library, labels.add, labelled.id, ["Locks"])
    assert await write_stored(library, retention.prune, batch, clock.now()) == 1
    await undo()
    assert await titles(library, View(feed_id=usual.id)) == ["C 0", "C 1", "C 2", "C 4", "C 5"]
    assert len(await stories(library)) == 17
    assert_sound(library.profile.database)


async def test_a_sweep_drops_the_keys_of_every_removed_story(library, publisher, clock):
    short, _long, gone = [
        await follow(library, publisher.serve(f"/{name}", rss(*daily_items(10, name)))) for name in "ABC"
    ]
    file, left_over = library.profile.database, "SELECT story_id FROM twin_keys EXCEPT SELECT id FROM stories"
    await write_stored(library, feed_settings.change, [short.id], keep_days=1)
    assert await library.retention.choose(7) == 12
    assert not look(file, left_over)
    await library.subscriptions.unsubscribe([gone.id])
    clock.advance(days=2)
    await library.tidy()
    assert not look(file, f"SELECT id FROM stories WHERE feed_id = {gone.id}")
    assert not look(file, left_over)


async def test_an_undated_story_ages_from_its_arrival_and_a_running_library_prunes(library, publisher, clock):
    await follow(library, publisher.serve("/", rss(item("Undated"))))
    assert await library.retention.choose(3) == 0
    library.start()
    await eventually(lambda: not library.backups.behind and clock.alarms)
    clock.advance(days=4)
    await eventually(lambda: clock.now() + BACKUP_DEBOUNCE in clock.alarms)
    clock.set(clock.now() + BACKUP_DEBOUNCE)
    await eventually(lambda: not look(library.profile.database, "SELECT id FROM stories"))


async def test_the_user_gets_a_turn_during_a_purge_and_can_stop_it(library, publisher, clock, monkeypatch):
    monkeypatch.setattr(retention, "STORIES_AT_ONCE", 1)
    feed = await follow(library, publisher.serve("/", rss(*daily_items(300))))
    undo = await library.subscriptions.unsubscribe([feed.id])
    clock.advance(days=2)
    purging = asyncio.create_task(library.tidy())
    await eventually(lambda: look(library.profile.database, "SELECT count(*) < 300 FROM stories")[0][0])
    await undo()
    await purging
    assert 0 < len(await stories(library)) < 300
    assert_sound(library.profile.database)


async def test_the_command_says_first_and_needs_a_yes(library, publisher, towpath):
    feed = await furnish(library, publisher)
    look(library.profile.database, "UPDATE stories SET at = 1000 + id")  # long ago, by any clock
    assert "removes 4 stories" in towpath("retention", "30", status=1).stderr
    assert len(await stories(library)) == 4
    done = towpath("retention", "30", "--feed", feed.url, "--yes")
    assert done.stdout == f"By default: for ever\nHarbour Notes <{feed.url}>: 30 days\n"
    assert await titles(library) == ["Day 1"]
    towpath("retention", "0", status=2)
