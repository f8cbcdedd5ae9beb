"""A clock that is wrong, and is then put right, does no lasting harm."""

import random
from datetime import timedelta

import pytest

from tests.support.clock import START
from tests.support.feeds import item, opml, rss
from tests.support.libraries import stories, subscribe, titles
from tests.support.stores import look
from tests.support.waiting import eventually
from towpath.library import backups
from towpath.model.rules import RuleKind
from towpath.store.db import settings
from towpath.store.views import marks

HOUR, DAY, YEAR = timedelta(hours=1), timedelta(days=1), timedelta(days=365)
FAST, SLOW = YEAR, -10 * YEAR


class World:
    """Publishers who know the real time, and a library whose clock is off by `error`."""

    def __init__(self, library, publisher, clock):
        self.library, self.publisher, self.clock = library, publisher, clock
        self.now, self.error = START, timedelta()
        self.items = {}
        self.posted = []  # the titles, newest first

    def wait(self, span=2 * DAY, *, error=None):
        self.now += span
        self.error = self.error if error is None else error
        self.clock.set(self.now + self.error)

    async def post(self, *feeds):
        """A story in each feed, a minute apart. The feed "undated" gives no dates."""
        for feed in feeds:
            self.wait(timedelta(minutes=1))
            self.posted.insert(0, f"{feed} {len(self.posted)}")
            await self.serve(feed, item(self.posted[0], None if feed == "undated" else self.now))

    async def serve(self, feed, *items):
        self.items[feed] = [*items, *self.items.get(feed, ())]
        await subscribe(self.library, self.publisher.serve(f"/{feed}", rss(*self.items[feed])))

    async def refresh(self, *, reading=False):
        """As `towpath refresh` does it. With `reading`, the window then shows the top of the river."""
        await self.library.tidy()
        done = await self.library.poller.refresh()
        await self.library.backups.ensure_daily()
        if reading:
            await self.library.stories.note_shown((await stories(self.library))[0].place)
        return done

    async def news(self, *feeds, error=None, reading=False):
        self.wait(error=error)
        await self.post(*feeds)
        return await self.refresh(reading=reading)

    async def assert_nothing_is_in_the_future(self):
        for story in await stories(self.library):
            assert story.arrived <= self.now and story.place.at <= self.now.timestamp() * 1000
        shown = await self.library._services.db.read(marks.newest_shown)
        assert shown is None or shown.at <= self.now.timestamp() * 1000
        assert all(each.next_check <= self.now + DAY for each in await self.library.subscriptions.all())
        assert all(each.taken <= self.now for each in await backups.kept(self.library.profile))


@pytest.fixture
async def world(library, publisher, clock):
    world = World(library, publisher, clock)
    await world.serve("undated")
    await world.news("a", "b")
    return world


@pytest.mark.parametrize("seed", range(8))
async def test_any_run_of_wrong_clocks_loses_buries_and_stops_nothing(world, seed):
    jitter, library = random.Random(seed), world.library
    await library.retention.choose(40)
    await library.rules.add(RuleKind.MUTE, "nothing", lasting=40 * DAY)
    errors = [timedelta(), FAST, SLOW, 50 * DAY, -50 * DAY, 3 * DAY, -3 * DAY, 20 * YEAR]
    for _episode in range(4):
        error = jitter.choice(errors)
        for _refresh in range(jitter.randint(1, 2)):
            feeds = jitter.sample(["a", "b", "undated"], jitter.randint(1, 3))
            await world.news(*feeds, error=error, reading=jitter.random() < 0.5)
    await world.news("a", error=timedelta())
    await world.assert_nothing_is_in_the_future()
    await world.news("b")
    await library.tidy()
    assert sorted(await titles(library)) == sorted(world.posted)
    assert (await titles(library))[0] == world.posted[0]
    assert all(story.place.at >= START.timestamp() * 1000 for story in await stories(library))
    assert len(await library.rules.all()) == 1


@pytest.mark.parametrize("reading", [False, True])
@pytest.mark.parametrize("error", [FAST, SLOW])
async def test_the_river_is_in_order_during_the_fault_and_after_it(world, error, reading):
    await world.library.retention.choose(30)
    for feed in ("a", "undated"):
        await world.news(feed, error=error, reading=reading)
        assert await titles(world.library) == world.posted
    world.wait(HOUR, error=timedelta())
    await world.refresh()
    await world.news("b")
    assert await titles(world.library) == world.posted
    await world.assert_nothing_is_in_the_future()


@pytest.mark.parametrize("error", [FAST, SLOW])
async def test_a_library_that_was_begun_with_a_wrong_clock(library, publisher, clock, error):
    world = World(library, publisher, clock)
    await library.retention.choose(30)
    await world.news("a", "b", error=error)
    for feed in "ab":
        await world.news(feed, error=timedelta())
    assert await titles(library) == world.posted
    await world.assert_nothing_is_in_the_future()


@pytest.mark.parametrize("error", [FAST, SLOW])
async def test_damage_from_before_there_was_a_record_is_repaired(world, error, monkeypatch):
    async def unchecked(services):
        await services.db.write(settings.put, "clock.record", None)

    with monkeypatch.context() as earlier_version:
        earlier_version.setattr("towpath.intake.clock_check.check_clock", unchecked)
        world.wait(error=error)
        await world.post("a", "undated")
        await world.library.poller.refresh(force=True)
    world.wait(HOUR, error=timedelta())
    await world.library.retention.choose(30)
    await world.news("b")
    assert await titles(world.library) == world.posted
    await world.assert_nothing_is_in_the_future()


async def test_after_a_real_year_retention_resumes_once_publishers_confirm_it(world):
    await world.library.retention.choose(30)
    world.wait(YEAR)
    assert (await world.news("a", "b")).new_stories == 2
    await world.library.tidy()
    assert await titles(world.library) == world.posted[:2]


async def test_one_publisher_who_agrees_with_a_fast_clock_deletes_nothing(world):
    await world.library.retention.choose(30)
    world.wait(error=FAST)
    await world.serve("a", item("Liar", world.clock.now()))
    await world.refresh()
    await world.library.tidy()
    assert await titles(world.library) == ["Liar", *world.posted]
    await world.news("b", error=timedelta())
    await world.assert_nothing_is_in_the_future()


async def test_a_post_dated_ahead_stays_where_it_arrived(world):
    await world.serve("a", item("Next season", world.now + 60 * DAY))
    await world.news("b")
    places = [story.place for story in await stories(world.library)]
    world.wait(90 * DAY)
    await world.refresh()
    assert [story.place for story in await stories(world.library)] == places


async def test_a_fast_clock_does_not_purge_an_unsubscribed_feed(world):
    library = world.library
    undo = await library.subscriptions.unsubscribe([each.id for each in await library.subscriptions.all()])
    world.wait(HOUR, error=FAST)
    await library.tidy()
    await undo()
    assert await titles(library) == world.posted


async def test_waits_that_began_under_a_fast_clock_end(world, make_publisher):
    library, busy = world.library, make_publisher()
    world.wait(error=FAST)
    await subscribe(library, busy.serve("/", status=429))
    await library.reading_lists.follow(world.publisher.serve("/list", opml(world.publisher.url("/a"))))
    await library.rules.add(RuleKind.MUTE, "a", lasting=DAY)
    await world.refresh()
    world.wait(HOUR, error=timedelta())
    await world.refresh()
    assert len(await library.rules.all()) == 1
    assert len(await library.reading_lists.check()) == 1
    world.wait()
    busy.serve("/", rss(item("Back")))
    assert (await world.refresh()).new_stories == 1
    assert await library.rules.all() == []


async def test_an_import_under_a_fast_clock_is_checked_once_the_clock_is_right(world):
    world.wait(HOUR, error=FAST)
    await world.post("c")
    world.wait(HOUR, error=timedelta())
    await world.refresh()
    assert world.posted[0] in await titles(world.library)
    await world.assert_nothing_is_in_the_future()


async def test_a_mute_made_under_a_fast_clock_lasts_as_long_as_was_asked(world):
    world.wait(HOUR, error=FAST)
    await world.library.rules.add(RuleKind.MUTE, "a", lasting=DAY)
    world.wait(HOUR, error=timedelta())
    await world.refresh()
    assert [rule.until for rule in await world.library.rules.all()] == [world.now + DAY]


@pytest.mark.parametrize("feeds", [("a", "b"), ("undated",)])
@pytest.mark.parametrize(("slow_days", "keep_days"), [(10, 7), (20, 14)])
async def test_a_clock_that_stood_still_during_a_break_loses_no_news(world, feeds, slow_days, keep_days):
    library, before = world.library, list(world.posted)
    await library.retention.choose(keep_days)
    world.wait(slow_days * DAY)
    await world.news(*feeds, error=-slow_days * DAY)
    world.wait(HOUR, error=timedelta())
    await world.news("a", "b")
    await library.tidy()
    assert await titles(library) == world.posted[: -len(before)]
    # The same stories still expire, once they really are that old.
    for _ in range(keep_days // 5 + 1):
        world.wait(3 * DAY)
        await world.news("a", "b")
    await library.tidy()
    assert not set(world.posted[-len(before) - len(feeds) :]) & set(await titles(library))


@pytest.mark.parametrize(("feed", "slow_days"), [("a", 20), ("undated", 60), ("a", 365)])
async def test_a_dormant_feed_does_not_hide_a_slow_clock(world, feed, slow_days):
    world.wait(400 * DAY)
    for _ in range(3):
        await world.news("a")
    await world.library.retention.choose(14)
    await world.news(feed, error=-slow_days * DAY)
    assert (await titles(world.library))[0] == world.posted[0]
    world.wait(HOUR, error=timedelta())
    await world.news("a", "b")
    await world.library.tidy()
    assert await titles(world.library) == world.posted[:6]


async def test_a_command_under_a_fast_clock_leaves_no_time_in_the_future(world, open_library):
    world.wait(HOUR, error=FAST)
    command = await open_library()
    await command.stories.star((await stories(command))[0].id)
    await command.close()
    world.wait(HOUR, error=timedelta())
    await world.refresh()
    latest = look(world.library.profile.database, "SELECT max(starred_at) FROM stories")
    assert latest == [(world.now.timestamp() * 1000,)]


async def test_a_backlog_under_a_fast_clock_is_news(world):
    await world.news(error=FAST)
    await world.news(*"aaaaaa")
    assert look(world.library.profile.database, "SELECT count(*) FROM stories WHERE NOT history") == [(6,)]


async def test_a_running_library_polls_again_when_the_clock_is_put_back(world):
    library = world.library
    await world.news("a", error=FAST)
    library.start()
    due = min(feed.next_check for feed in await library.subscriptions.all())
    await eventually(lambda: due in world.clock.alarms)
    world.publisher.serve("/b", rss(item("After")))
    world.wait(HOUR, error=timedelta())

    async def arrived():
        return "After" in await titles(library)

    await eventually(arrived)
