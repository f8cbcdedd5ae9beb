from datetime import timedelta

import pytest

from tests.support.clock import START
from tests.support.feeds import item, rss
from tests.support.libraries import check, follow, stories, subscribe, titles
from tests.support.publisher import Reply
from tests.support.waiting import eventually
from towpath.intake.polling import batch_writer
from towpath.intake.polling.poller import FEEDS_FOR_WARM_UP
from towpath.model.errors import ErrorKind
from towpath.model.feeds import ScheduleReason
from towpath.model.stories import View

HOUR = timedelta(hours=1)
ETAG, DATE = 'W/"caf\xe9-1"', "Tuesday, 09-Jun-26 10:00:00 GMT"


def conditions(asked):
    return asked.headers["If-None-Match"], asked.headers["If-Modified-Since"], asked.headers["A-IM"]


async def test_validators_go_back_byte_for_byte(library, publisher):
    url = publisher.serve("/", rss(item("A")), headers={"ETag": ETAG, "Last-Modified": DATE})
    feed = await follow(library, url)
    publisher.serve("/", status=304, headers={"ETag": '"2"'})
    await check(library, feed)
    publisher.serve("/", rss(item("A")), headers={"ETag": '"3"'})
    await check(library, feed)
    await check(library, feed)
    assert list(map(conditions, publisher.requests)) == [
        (None, None, None),
        (ETAG, DATE, "feed"),
        ('"2"', DATE, "feed"),
        ('"3"', None, "feed"),
    ]
    assert await titles(library) == ["A"]


async def test_an_unchanged_body_is_not_parsed(library, publisher):
    feed = await follow(library, publisher.serve("/", rss(item("A"))))
    library._services.workers.close()  # any parsing would now fail
    assert (await check(library, feed)).error is None
    publisher.serve("/", rss(item("B")))
    assert (await check(library, feed)).error_kind is ErrorKind.INTERNAL


async def test_a_delta_is_merged(library, publisher):
    feed = await follow(
        library, publisher.serve("/", rss(item("A"), head="<ttl>180</ttl>"), headers={"ETag": '"1"'})
    )
    publisher.serve("/", rss(item("B"), title=""), status=226, headers={"ETag": '"2"', "IM": "feed"})
    feed = await check(library, feed)
    assert await titles(library) == ["B", "A"]
    assert (feed.title, feed.reason) == ("Harbour Notes", ScheduleReason.TTL)
    await check(library, feed)
    assert conditions(publisher.requests[-1]) == ('"2"', None, "feed")


@pytest.mark.parametrize(
    ("head", "headers", "reason"),
    [
        ("<ttl>240</ttl>", {}, ScheduleReason.TTL),
        (
            "<sy:updatePeriod>daily</sy:updatePeriod><sy:updateFrequency>6</sy:updateFrequency>",
            {},
            ScheduleReason.UPDATE_PERIOD,
        ),
        ("", {"Cache-Control": "max-age=14400"}, ScheduleReason.CACHE),
        ("", {"Expires": "Wed, 10 Jun 2026 16:00:00 GMT"}, ScheduleReason.CACHE),
        (
            f"<skipHours>{''.join(f'<hour>{n}</hour>' for n in range(12, 16))}</skipHours>",
            {},
            ScheduleReason.SKIP,
        ),
    ],
)
async def test_a_restart_polls_nothing_early(open_library, publisher, clock, head, headers, reason):
    feed = await follow(await open_library(), publisher.serve("/", rss(head=head), headers=headers))
    assert feed.reason is reason
    restarted = await open_library()
    clock.advance(hours=3, minutes=59)
    assert (await restarted.poller.refresh()).checked == 0
    clock.advance(minutes=30)
    assert (await restarted.poller.refresh()).checked == 1


async def test_hints_outlast_a_304(library, publisher):
    headers = {"ETag": '"1"', "Cache-Control": "max-age=12600"}
    feed = await follow(library, publisher.serve("/", rss(), headers=headers))
    publisher.serve("/", status=304)
    assert (await check(library, feed)).next_check >= START + 3.5 * HOUR


async def test_the_users_interval_applies_at_once(library, publisher):
    feed = await follow(library, publisher.serve("/", rss()))
    await library.subscriptions.configure([feed.id], interval=10 * HOUR)
    feed = await library.subscriptions.get(feed.id)
    assert feed.reason is ScheduleReason.CHOSEN
    assert START + 9 * HOUR <= feed.next_check <= START + 11 * HOUR


@pytest.mark.parametrize(
    ("reply", "error_kind"),
    [
        (Reply(b""), ErrorKind.EMPTY),
        (Reply("<!doctype html><html><body>Hello</body></html>"), ErrorKind.WEB_PAGE),
        (Reply(rss(item("B"), item("C"))[:-60]), ErrorKind.TRUNCATED),
        (Reply(rss(item("B")), headers={"Content-Length": "9999"}), ErrorKind.TRUNCATED),
        (Reply(rss(*["<item><title>x</title></item>"] * 20_001)), ErrorKind.TOO_LARGE),
        (Reply("<html><title>Just a moment...</title></html>", 403), ErrorKind.BOT_WALL),
        (Reply("<html><title>Just a moment...</title></html>"), ErrorKind.BOT_WALL),
        (Reply(status=403), ErrorKind.REFUSED),
        (Reply(status=404), ErrorKind.NOT_FOUND),
        (Reply(status=500), ErrorKind.SERVER_ERROR),
    ],
)
async def test_a_bad_answer_names_its_cause_and_changes_nothing(library, publisher, reply, error_kind):
    feed = await follow(library, publisher.serve("/", rss(item("A")), headers={"ETag": '"good"'}))
    before = await stories(library)
    publisher.serve("/", reply.body, status=reply.status, headers=reply.headers | {"ETag": '"bad"'})
    feed = await check(library, feed)
    assert (feed.error_kind, feed.failures) == (error_kind, 1)
    assert await stories(library) == before
    publisher.serve("/", rss(item("A")))
    assert (await check(library, feed)).error is None
    assert publisher.requests[-1].headers["If-None-Match"] == '"good"'


async def test_errors_back_off_but_never_give_up(library, publisher, clock):
    feed, waits = await subscribe(library, publisher.serve("/", status=500)), []
    for _ in range(10):
        assert (await library.poller.refresh()).checked == 1
        due = (await library.subscriptions.get(feed.id)).next_check
        waits.append(due - clock.now())
        clock.set(due)
    assert waits[2:] == sorted(waits[2:])
    assert (waits[0] < 2 * HOUR, waits[-1]) == (True, 24 * HOUR)


async def test_410_stops_the_feed_until_the_user_retries(library, publisher):
    feed = await follow(library, publisher.serve("/", status=410))
    assert (feed.next_check, feed.error_kind) == (None, ErrorKind.GONE)
    assert (await library.poller.refresh(force=True)).checked == 0
    publisher.serve("/", rss())
    assert (await check(library, feed)).next_check is not None


@pytest.mark.parametrize("status", [429, 503])
async def test_retry_after_pauses_the_whole_host_across_restarts(open_library, publisher, clock, status):
    library = await open_library()
    urls = [
        publisher.serve(f"/{n}", status=status, headers={"Retry-After": "18000"}, host="busy.test")
        for n in range(9)
    ]
    await follow(library, *urls)
    assert len(publisher.requests) <= 2
    failing = sum(feed.error is not None for feed in await library.subscriptions.all())
    assert failing == (0 if status == 429 else len(publisher.requests))
    assert all(feed.next_check >= START + 5 * HOUR for feed in await library.subscriptions.all())
    await library.close()

    library = await open_library()
    publisher.requests.clear()
    await subscribe(library, publisher.serve("/calm", rss(), host="calm.test"))
    clock.advance(hours=4)
    result = await library.poller.refresh(force=True)
    assert ([asked.path for asked in publisher.requests], result.paused) == (["/calm"], 9)
    clock.advance(hours=1, minutes=2)
    publisher.serve("/0", rss(item("Back")))
    await check(library, await library.subscriptions.at(urls[0]))
    assert await titles(library) == ["Back"]


async def test_a_hanging_feed_holds_up_no_other(library, publisher):
    def hang(asked):
        publisher.closing.wait()
        return Reply()

    slow = [publisher.serve(f"/slow{n}", hang, host="slow.test") for n in range(100)]
    await subscribe(library, *slow, publisher.serve("/", rss(item("Quick")), host="quick.test"))
    library.start()
    await eventually(lambda: titles(library))
    await eventually(lambda: library.poller.progress.done)
    assert (library.poller.progress.done, library.poller.progress.total) == (1, 101)


async def test_a_hosts_next_feeds_are_fetched_while_others_wait_to_be_stored(library, publisher, monkeypatch):
    def hang(asked):
        publisher.closing.wait()
        return Reply()

    monkeypatch.setattr(batch_writer, "WAIT_SECONDS", 3600)  # The batch waits for the hanging feed.
    urls = [publisher.serve(f"/{n}", rss(item("A"))) for n in range(8)]
    await subscribe(library, publisher.serve("/hang", hang), *urls)
    library.start()
    await eventually(lambda: len(publisher.requests) == 9)


async def test_a_feed_that_queues_at_a_hanging_host_can_be_refreshed_by_name(library, publisher):
    def hang(asked):
        publisher.closing.wait()
        return Reply()

    await subscribe(library, publisher.serve("/1", hang), publisher.serve("/2", hang))
    queued = await subscribe(library, publisher.serve("/3", rss(item("A"))))
    library.start()
    await eventually(lambda: len(publisher.requests) == 2)
    await check(library, queued)
    assert await titles(library) == ["A"]
    assert len(publisher.requests) == 3


async def test_warming_up_starts_parsers_and_sends_nothing(library, publisher):
    await subscribe(library, publisher.serve("/", rss()))
    library.poller.warm_up(FEEDS_FOR_WARM_UP)
    await eventually(lambda: library._services.workers._idle and library._services.client._exchanges)
    assert publisher.requests == []


async def test_the_running_library_polls_on_schedule_and_catches_up_after_sleep(library, publisher, clock):
    library.start()
    feed = await subscribe(library, publisher.serve("/", rss(item("A"))))
    await eventually(lambda: titles(library))
    due = (await library.subscriptions.get(feed.id)).next_check
    await eventually(lambda: due in clock.alarms)
    publisher.serve("/", rss(item("B"), item("A")))
    clock.advance(days=3)
    await eventually(lambda: library.stories.older(View(query="b.")))
    await eventually(lambda: len(publisher.requests) == 2 and clock.alarms)
    assert await titles(library) == ["B", "A"]


async def test_two_processes_share_the_polling_and_hear_of_each_other(open_library, publisher):
    one, other, third = await open_library(), await open_library(), await open_library()
    heard = []
    other.changes.listen(heard.append)
    one.start()
    other.start()
    await subscribe(third, *(publisher.serve(f"/{n}", rss(item(f"Story {n}"))) for n in range(10)))

    async def all_there():
        return len(await titles(other)) == 10

    await eventually(all_there)
    await third.poller.refresh()
    assert len(publisher.requests) == 10
    assert "STORIES" in [change.name for change in heard]


async def test_a_feed_that_is_always_cut_off_gives_what_it_has_and_says_so(library, publisher):
    feed = await follow(
        library, publisher.serve("/", rss(item("A"), item("B"))[:-20], headers={"ETag": '"1"'})
    )
    assert (feed.error_kind, await titles(library)) == (ErrorKind.TRUNCATED, ["A", "B"])
    publisher.serve("/", rss(item("A"), item("B")))
    assert ((await check(library, feed)).error_kind, await titles(library)) == (None, ["A", "B"])
    assert publisher.requests[-1].headers["If-None-Match"] is None
