"""Shared copies, as the relay's clients see them."""

import asyncio
import threading
from datetime import timedelta

import pytest

from tests.relay.harness import bodies, watch
from tests.support.clock import START
from tests.support.feeds import item, rss
from tests.support.publisher import Reply, behind_basic
from tests.support.waiting import eventually
from towpath import wire
from towpath.relay.cache import cache_store
from towpath.relay.limits import Limits
from towpath.relay.outbound import feed_cache

FEED, NEWER = rss(item("A")), rss(item("B"), item("A"))


@pytest.fixture
async def relay(start_relay, place):
    return await start_relay(place, share_copies=True)


def tagged(body, **headers):
    def route(asked):
        tag = f'"{len(body)}"'
        return Reply(
            *((b"", 304) if asked.headers["If-None-Match"] == tag else (body, 200)), {"ETag": tag, **headers}
        )

    return route


async def test_nothing_is_fetched_or_watched_unless_the_operator_agrees(relay, client, publisher):
    await relay.start()
    url = publisher.serve("/", FEED)
    assert (await client.request_cached_feed(url)).status_code == 403
    assert (await client.want(watch(url)))[0].reason == "This relay does not share copies."
    assert ((await client.poll())[0].copies, publisher.requests) == (False, [])


async def test_many_clients_cost_one_fetch_and_learn_nothing_of_its_age(relay, publisher):
    headers = {"ETag": '"é"', "Set-Cookie": "a=b", "Age": "20", "Cache-Control": "public, max-age=620"}
    url = publisher.serve("/", FEED, headers=headers)
    clients = [await relay.admit(f"reader {n}") for n in range(6)]
    given = await asyncio.gather(*(each.copy(url) for each in clients))
    relay.clock.advance(seconds=599)
    [copy] = {wire.encode_cached_feed(each): each for each in [*given, await clients[0].copy(url)]}.values()
    assert (copy.body(), copy.headers) == (FEED, {"etag": '"é"', "cache-control": "max-age=600"})
    assert len(publisher.requests) == 1


@pytest.mark.parametrize(
    ("head", "control", "minutes"),
    [("", "", 15), ("<ttl>90</ttl>", "max-age=60", 90), ("", "max-age=9999999", 240)],
)
async def test_a_stale_cached_feed_is_checked_conditionally(client, publisher, clock, head, control, minutes):
    body = rss(item("A"), head=head)
    url = publisher.serve("/", tagged(body, **{"Cache-Control": control} if control else {}))
    await client.copy(url)
    clock.advance(minutes=minutes, seconds=-1)
    await client.copy(url)
    assert len(publisher.requests) == 1
    clock.advance(seconds=1)
    assert (await client.copy(url)).body() == body
    [_first, second] = publisher.requests
    assert (second.headers["If-None-Match"], second.headers["A-IM"]) == (f'"{len(body)}"', None)


async def test_what_may_not_be_shared_gets_one_same_refusal(relay, client, publisher):
    publisher.serve("/feed", FEED)
    urls = [
        publisher.serve("/private", FEED, headers={"Cache-Control": 'max-age=60, Private="x"'}),
        publisher.serve("/no-store", FEED, headers={"Cache-Control": "no-store"}),
        publisher.serve("/members", behind_basic("ann", "pw", FEED)),
        publisher.serve("/page", "<html><body>A page</body></html>"),
        publisher.serve("/json", '{"a": 1}'),
        publisher.serve("/cut", FEED[:-20]),
        publisher.serve("/huge", headers={"Content-Length": wire.PUSH_BYTES + 1}),
        publisher.redirect("/moved", "/feed"),
        publisher.url("/missing"),
        publisher.url("/never", host="ann:pw@127.0.0.1"),
        "ftp://site.invalid/feed",
    ]
    answers = [
        *await asyncio.gather(*map(client.request_cached_feed, urls)),
        *await asyncio.gather(*map(client.request_cached_feed, urls)),
    ]
    [(status, _words)] = {(each.status_code, each.content) for each in answers}
    assert status == wire.NO_CACHED_FEED
    assert len(publisher.requests) == len({asked.path for asked in publisher.requests}) == 10
    assert await relay.context.database.read(cache_store.size) == 9 * cache_store.ROW_BYTES


async def test_the_address_guard_holds_also_for_what_was_fetched_before(relay, client, publisher):
    earlier = publisher.serve("/earlier", FEED)
    assert await client.copy(earlier)
    await relay.start(share_copies=True, allow_private=False)
    private = publisher.serve("/private", FEED)
    for url in (earlier, private, publisher.redirect("/public", private, 302, "site.test")):
        assert await client.copy(url) is None
    assert publisher.asked("/private") == []
    assert await client.copy(publisher.serve("/", FEED, host="site.test"))


async def test_a_cached_feed_at_hand_is_held_back_as_long_as_its_fetch_took(
    relay, client, publisher, monkeypatch
):
    url = publisher.serve("/", FEED)
    await client.copy(url)
    with relay.context.database.transaction() as connection:
        connection.exec_driver_sql("UPDATE copies SET took = 1000")
    monkeypatch.setattr(wire, "CACHED_FEED_SECONDS", 10 * max(feed_cache.MARGIN_SECONDS))
    assert await client.copy(url) is None


async def test_a_publishers_pause_outlasts_a_restart(relay, client, publisher, clock):
    await client.copy(publisher.serve("/busy", status=429, headers={"Retry-After": "7200"}))
    await relay.start(share_copies=True)
    assert await client.copy(publisher.serve("/", FEED)) is None
    assert len(publisher.requests) == 1
    clock.advance(hours=2)
    assert await client.copy(publisher.url("/"))


async def test_a_watch_keeps_the_apps_schedule_and_sends_only_changed_entries(relay, client, publisher):
    url = publisher.redirect("/", publisher.serve("/feed", FEED), 302)
    other, stranger = await relay.admit("other"), await relay.admit("stranger")
    assert (await client.want(watch(url)))[0].state is wire.SubscriptionState.LIVE
    await relay.fetched(1)
    await other.want(watch(url))
    publisher.serve("/feed", rss(item("A"), head="<lastBuildDate>now</lastBuildDate>"))
    await relay.advance(minutes=53)  # hourly, give or take a tenth, until its rhythm is known
    assert len(publisher.asked("/feed")) == 1
    await relay.advance(minutes=14)
    await relay.fetched(2)
    publisher.serve("/feed", NEWER)
    await relay.advance(minutes=67)
    await relay.fetched(3)
    news = await client.news()
    assert (bodies(news), news[-1].base) == ([NEWER], publisher.url("/feed"))
    assert (bodies(await other.news()), await stranger.news()) == ([NEWER], [])


async def test_a_watch_that_fails_sends_its_clients_to_the_publisher(relay, client, publisher, clock):
    url = publisher.serve("/", FEED)
    await client.want(watch(url))
    await relay.fetched(1)
    await client.news()
    publisher.serve("/", NEWER, headers={"Cache-Control": "private"})
    clock.advance(hours=2)
    assert [type(event) for event in await eventually(client.news)] == [wire.Ping]
    newcomer = await relay.admit("newcomer")
    assert (await newcomer.want(watch(url)))[0].state is wire.SubscriptionState.LIVE
    assert [missed.subscriptions for missed in await newcomer.news()] == [(watch(url),)]
    assert (await newcomer.copy(url), len(publisher.requests)) == (None, 2)


async def test_cached_feeds_go_when_unused_or_over_the_limit(relay, client, publisher):
    async def size():
        return await relay.context.database.read(cache_store.size)

    await client.copy(publisher.serve("/", FEED))
    await relay.advance(days=1)
    assert await size()
    await relay.advance(days=1, minutes=1)
    assert not await size()
    await client.copy(publisher.url("/"))
    await relay.start(share_copies=True, limits=Limits(log_megabytes=0))
    await relay.idle()
    assert not await size()


async def test_two_processes_fetch_once(start_relay, cluster, publisher):
    answering, place = threading.Event(), cluster.emptied()
    url = publisher.serve("/", lambda asked: answering.wait(30) and Reply(FEED))
    clients = [await (await start_relay(place, share_copies=True)).admit() for _ in range(2)]
    asking = asyncio.gather(*(client.copy(url) for client in clients * 3))
    await eventually(lambda: publisher.requests)
    answering.set()
    assert ({copy.body() for copy in await asking}, len(publisher.requests)) == ({FEED}, 1)


async def test_the_claim_of_a_process_that_died_runs_out(relay, client, publisher, clock):
    url = publisher.serve("/", FEED)
    await relay.context.database.write(
        cache_store.claim, wire.fingerprint([watch(url)]), 0, START.timestamp(), 60
    )
    asking = asyncio.create_task(client.copy(url))
    clock.set(START + timedelta(seconds=60))
    assert (await asking).body() == FEED


async def test_a_quota_that_a_200_says_is_spent_is_waited_for(relay, client, publisher, clock):
    spent = {"RateLimit": '"default";r=0;t=7000'}
    publisher.serve("/a", FEED, headers=spent)
    assert await client.copy(publisher.serve("/", status=302, headers={"Location": "/a", **spent}))
    await relay.start(share_copies=True)
    assert await client.copy(publisher.serve("/b", FEED)) is None
    assert publisher.asked("/b") == []
    clock.advance(hours=2)
    assert await client.copy(publisher.url("/b"))


async def test_an_eternal_304_freezes_a_cached_feed_for_a_week_at_most(client, publisher, clock):
    def lying(asked):
        if asked.headers["If-None-Match"]:
            return Reply(status=304)
        return Reply(FEED if clock.now() == START else NEWER, headers={"ETag": '"same"'})

    url, copies = publisher.serve("/", lying), []
    for _check in range(6):
        copies.append((await client.copy(url)).body())
        clock.advance(hours=47)
    assert copies == [FEED] * 4 + [NEWER] * 2
    assert [n for n, each in enumerate(publisher.requests) if not each.headers["If-None-Match"]] == [0, 4]
