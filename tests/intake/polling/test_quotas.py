"""Hosts with quotas, through the whole library, on the injected clock."""

import asyncio
import random
from datetime import timedelta

import pytest

from tests.support import quotas
from tests.support.articles import TEASER, page
from tests.support.clock import START
from tests.support.errors import raises
from tests.support.feeds import item, rss
from tests.support.images import drawn, story_with
from tests.support.libraries import check, follow, subscribe, titles
from tests.support.quotas import FixedWindow, LimitedHost, SlidingWindow, TokenBucket, least_seconds
from tests.support.waiting import eventually
from towpath.cli.refresh import PATIENCE
from towpath.intake.polling import poller
from towpath.library.health import site_notes
from towpath.model.errors import ErrorKind
from towpath.model.feeds import ScheduleReason
from towpath.store.feeds import schedule
from towpath.store.opening import open_database

MINUTE, HOUR = timedelta(minutes=1), timedelta(hours=1)
WALL = "<!doctype html><title>Just a moment...</title>"


def serve(publisher, route, count):
    return [publisher.serve(f"/{n}", route, host="limited.test") for n in range(count)]


def subreddits(publisher, route, count):
    names = ("www", "old")  # which share the quota
    paths = [f"/r/sub{n}/.rss" for n in range(count)]
    publisher.routes |= dict.fromkeys(paths, route)
    return [f"https://{names[n % 2]}.reddit.com{path}" for n, path in enumerate(paths)]


@pytest.fixture
def reddit(clock):
    return LimitedHost(clock, FixedWindow(1, 60, phase=42), quotas.reddit_headers)


@pytest.fixture
async def skip_to_next_check(library, clock):
    db = await open_database(library.profile, clock)

    async def skip():
        due = await db.read(schedule.earliest_due, [])
        clock.set(max(clock.now(), due + timedelta(milliseconds=1)))

    yield skip
    await db.close()


async def assert_no_feed_is_blamed(library):
    assert {(feed.error, feed.failures) for feed in await library.subscriptions.all()} == {(None, 0)}


@pytest.mark.parametrize(
    ("kind", "headers"),
    [
        (FixedWindow, quotas.ietf_headers),
        (SlidingWindow, quotas.retry_after),
        (FixedWindow, quotas.no_headers),
    ],
)
async def test_400_feeds_at_40_an_hour_between_two_processes(
    library, open_library, publisher, clock, skip_to_next_check, kind, headers
):
    phase = random.Random(14).uniform(0, 3600)
    host = LimitedHost(clock, kind(40, 3600, phase), headers)
    libraries = [library, await open_library()]
    await subscribe(libraries[0], *serve(publisher, host, 400))
    deadline = START + 1.2 * timedelta(seconds=least_seconds(kind(40, 3600, phase), 400, START.timestamp()))
    while len(host.first_reads) < 400 and clock.now() <= deadline:
        libraries.reverse()
        await libraries[0].poller.refresh()
        await skip_to_next_check()
    assert len({path for _when, path in host.read[:400]}) == 400
    assert max(host.first_reads.values()) <= deadline
    assert host.refused_share < 0.05
    await assert_no_feed_is_blamed(libraries[0])


async def test_a_running_library_reads_a_subreddit_a_minute_in_turn(big_sites, reddit, clock, monkeypatch):
    monkeypatch.setattr(poller, "DEBOUNCE_SECONDS", 0)  # real time, which each turn would wait for
    library, publisher = big_sites
    await subscribe(library, *subreddits(publisher, reddit, 20))
    library.start()

    async def next_alarm():
        due = min(feed.next_check for feed in await library.subscriptions.all())
        return not library.progress.total and due in clock.alarms and due

    while len(reddit.read) < 40:
        clock.set(await eventually(next_alarm))
    paths = [path for _when, path in reddit.read]
    assert len(set(paths[:20])) == len(set(paths[20:40])) == 20
    assert reddit.read[19][0] - START <= 1.2 * 19 * MINUTE
    assert reddit.refused == 0
    await assert_no_feed_is_blamed(library)


async def test_one_shot_refreshes_each_minute_miss_no_turn(open_big_sites, reddit, clock):
    library, publisher = await open_big_sites()
    await subscribe(library, *subreddits(publisher, reddit, 6))
    rng = random.Random(14)
    for minute in range(6):
        await library.close()
        clock.set(START + minute * MINUTE + timedelta(seconds=rng.uniform(0, 3)))
        library, _publisher = await open_big_sites()
        refresh = asyncio.create_task(library.poller.refresh(patience=PATIENCE))
        await eventually(lambda refresh=refresh: refresh.done() or clock.alarms)
        clock.set(max([clock.now(), *clock.alarms]))
        await refresh
    assert (len(reddit.first_reads), reddit.refused) == (6, 0)


async def test_two_processes_at_once_share_one_turn(open_big_sites, reddit, clock):
    (first, publisher), (second, _publisher) = await open_big_sites(), await open_big_sites()
    urls = subreddits(publisher, reddit, 4)
    await subscribe(first, *urls)
    feeds = [await first.subscriptions.at(url) for url in urls]
    await asyncio.gather(check(first, feeds[0]), check(second, feeds[1]))
    assert (len(reddit.read), reddit.refused) == (1, 0)


async def test_a_redirect_does_not_use_up_the_turn(big_sites, reddit):
    library, publisher = big_sites
    publisher.redirect("/r/Sub0/.rss", subreddits(publisher, reddit, 1)[0])
    await follow(library, "https://old.reddit.com/r/Sub0/.rss")
    assert await titles(library) == ["/r/sub0/.rss"]


async def test_adding_during_a_wait_subscribes_now_and_fetches_later(big_sites, reddit, clock):
    library, publisher = big_sites
    subreddits(publisher, reddit, 2)
    for name in ("r/sub0", "r/sub1"):
        [found] = await library.discovery.find(name)
        feed = (await library.discovery.subscribe(found)).feed
        clock.advance(seconds=20)
    assert [asked.path for asked in publisher.requests] == ["/r/sub0/.rss"]
    assert "pause" in found.unread_because
    assert (feed.error, feed.reason) == (None, ScheduleReason.HOST_PAUSED)
    clock.set(feed.next_check)
    await library.poller.refresh()
    assert sorted(await titles(library)) == ["/r/sub0/.rss", "/r/sub1/.rss"]


async def test_a_feed_that_is_refused_as_it_is_added_is_subscribed(library, publisher, clock):
    url = publisher.serve("/feed", status=429, headers={"Retry-After": "90"})
    feed = (await library.discovery.subscribe((await library.discovery.find(url))[0])).feed
    assert (feed.url, feed.error, feed.next_check) == (url, None, START + timedelta(seconds=90))
    assert len(publisher.requests) == 1


@pytest.mark.parametrize("pasted", ["example.social", "@someone", "www.reddit.com/r/python/s/AbC"])
async def test_a_page_that_is_refused_is_not_taken_for_a_feed(big_sites, pasted):
    library, publisher = big_sites
    for path in ("/", "/@someone", "/r/python/s/AbC"):
        publisher.serve(path, status=429)
    with raises(ErrorKind.RATE_LIMITED):
        await library.discovery.find(pasted)


@pytest.mark.parametrize(
    ("pasted", "path"),
    [("reddit.com", "/.rss"), ("old.reddit.com/top?t=day", "/top/.rss"), ("sh.reddit.com/r/a", "/r/a/.rss")],
)
async def test_reddits_turn_goes_to_the_feed_and_not_to_the_page(big_sites, reddit, pasted, path):
    library, publisher = big_sites
    publisher.serve(path, reddit)
    [found] = await library.discovery.find(pasted)
    assert (found.unread_because, len(publisher.requests), len(reddit.read)) == (None, 1, 1)


async def test_guessed_urls_are_not_offered_unread(library, publisher):
    publisher.serve("/feed", status=429)
    with raises(ErrorKind.RATE_LIMITED):
        await library.discovery.find(publisher.serve("/", "<!doctype html><html><p>Hello</html>"))


async def test_a_feed_that_is_always_refused_does_not_block_the_queue(
    library, publisher, clock, skip_to_next_check
):
    urls = [publisher.serve("/never", status=429, headers={"Retry-After": "600"})]
    await follow(library, *urls)
    await subscribe(library, *(publisher.serve(f"/{n}", rss(item(f"S{n}"))) for n in range(5)))
    while clock.now() < START + HOUR / 2:
        await skip_to_next_check()
        await library.poller.refresh()
    assert len(await titles(library)) == 5


async def test_a_waiting_feed_keeps_to_its_skip_hours(library, publisher, clock):
    skipping = rss(head="<skipHours><hour>14</hour></skipHours>")
    feed = await follow(library, publisher.serve("/a", skipping))
    await follow(library, publisher.serve("/b", status=429, headers={"Retry-After": "7500"}))
    assert (await check(library, feed)).next_check.hour == 15


async def test_health_names_the_host_once_and_blames_no_feed(library, publisher, clock):
    await follow(library, *serve(publisher, LimitedHost(clock, TokenBucket(2, 600), quotas.retry_after), 7))
    report = await library.subscriptions.health()
    assert site_notes(report) == [
        f"limited.test:{publisher.port} limits how often it may be asked, so 5 feeds are waiting their turn."
    ]
    assert {each.remedies for each in report} == {()}
    await assert_no_feed_is_blamed(library)


@pytest.mark.parametrize(("body", "headers"), [("", {"x-vercel-mitigated": "challenge"}), (WALL, {})])
async def test_a_bot_wall_that_answers_429_is_the_feeds_trouble_alone(library, publisher, body, headers):
    url = publisher.serve("/", body, status=429, headers=headers)
    assert (await follow(library, url)).error_kind is ErrorKind.BOT_WALL
    assert (await follow(library, publisher.serve("/open", rss()))).fetched_at == START


@pytest.mark.parametrize(
    "spent",
    [
        {"RateLimit-Remaining": "0", "RateLimit-Reset": "600"},
        {"RateLimit": "limit=1, remaining=0, reset=600"},
        {"RateLimit": '"day";r=50;t=80000, "burst";r=0;t=600'},
        {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": f"{START.timestamp() + 600:.0f}"},
    ],
)
async def test_a_spent_quota_holds_back_a_forced_refresh_of_that_host_only(library, publisher, clock, spent):
    await follow(library, publisher.serve("/a", rss(), headers=spent, host="limited.test"))
    waiting = await follow(library, publisher.serve("/b", rss(), host="limited.test"))
    await subscribe(library, publisher.serve("/healthy", rss()))
    clock.advance(seconds=599)
    done = await library.poller.refresh(force=True)
    await check(library, waiting)
    assert (done.checked, done.paused, done.failed) == (1, 2, ())
    clock.advance(seconds=2)
    await library.poller.refresh()
    assert [asked.path for asked in publisher.requests][:3] == ["/a", "/healthy", "/b"]


async def test_pictures_and_full_texts_stop_when_a_200_says_the_quota_is_spent(library, publisher, clock):
    story = await story_with(library, publisher, TEASER, link=publisher.serve("/page", page()))
    picture = publisher.serve("/a", drawn(), headers=quotas.reddit_headers(True, 0, 42))
    await library.media.images.whole(story, picture, 9)
    with raises(ErrorKind.RATE_LIMITED):
        await library.media.full_texts.fetch(story.id)
    assert publisher.asked("/page") == []
    clock.advance(seconds=43)
    assert await library.media.full_texts.fetch(story.id)


async def test_a_bot_wall_before_a_full_text_is_named_and_stops_no_picture(library, publisher):
    story = await story_with(library, publisher, TEASER, link=publisher.serve("/page", WALL, status=429))
    with raises(ErrorKind.BOT_WALL):
        await library.media.full_texts.fetch(story.id)
    await library.media.images.whole(story, publisher.serve("/a", drawn()), 9)
    assert len(publisher.asked("/a")) == 1
