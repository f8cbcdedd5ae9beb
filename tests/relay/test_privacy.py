"""No client can tell what another follows.

Most tests play one story on two new relays, with and without another follower, and compare all that the
probing client is sent, and when.
"""

import json
import threading
import time
from asyncio import to_thread
from dataclasses import replace
from datetime import timedelta

import pytest

from tests.relay.harness import TOPIC, bodies, next_of, watch, websub
from tests.support.clock import START
from tests.support.feeds import item, rss
from tests.support.publisher import Reply
from tests.support.waiting import eventually
from towpath import wire
from towpath.relay import scheduler
from towpath.relay.events import cursors
from towpath.relay.limits import Limits, Rate
from towpath.wire import SubscriptionKind, SubscriptionState
from towpath.workers import Workers

VERIFYING = 7  # seconds that the hub takes
# For stories with many variants. The others take the same statements through PostgreSQL.
on_sqlite = pytest.mark.parametrize("place", ["sqlite"], indirect=True)


class World:
    """Times are in seconds from when the prober subscribes."""

    def __init__(self, relay, prober, follower):
        self.relay, self.prober, self.follower = relay, prober, follower
        self.transcript = []
        self._cursors = {}

    @property
    def now(self):
        return (self.relay.clock.now() - START).total_seconds()

    async def settle(self, hanging=0):
        await self.relay.idle(requests=hanging)

    async def at(self, seconds, hanging=0):
        await self.settle(hanging)
        self.relay.clock.set(START + timedelta(seconds=seconds))
        await self.settle(hanging)

    async def want(self, *wanted):
        self.transcript += [(self.now, status) for status in await self.prober.want(*wanted)]

    async def listen(self, hanging=0):
        """Cursors are opaque, but whether two are the same is not."""
        await self.settle(hanging)
        for event in await self.prober.poll():
            if not isinstance(event, wire.Hello):
                number = self._cursors.setdefault(event.cursor, len(self._cursors))
                event = replace(event, cursor=(number, len(event.cursor)))
            self.transcript.append((self.now, event))


@pytest.fixture
def compare(start_relay, place, request, clock, monkeypatch):
    """Returns the news in the transcript: a state, a body, or the kind of event, each with its time."""
    # Starting a process for each relay takes real time, which would also delay later cache hits.
    monkeypatch.setattr(Workers, "run", staticmethod(to_thread))

    async def play(story, followed, **settings):
        clock.set(START - timedelta(hours=1))
        empty = (
            request.getfixturevalue("cluster").emptied() if isinstance(place, str) else place / str(followed)
        )
        relay = await start_relay(empty, share_copies=True, **settings)
        follower = await relay.admit("follower") if followed else None
        world = World(relay, await relay.admit("prober"), follower)
        await story(world)
        await relay.stop()
        return world.transcript

    async def compare(story, **settings):
        alone = await play(story, False, **settings)
        assert await play(story, True, **settings) == alone
        kinds = wire.StateChange | wire.Push | wire.Ping | wire.Missed
        return [(moment, gist(event)) for moment, event in alone if isinstance(event, kinds)]

    return compare


def gist(event):
    return event.status.state if isinstance(event, wire.StateChange) else getattr(event, "body", type(event))


@on_sqlite
@pytest.mark.parametrize("earlier", [-900, -3], ids=["long before", "still verifying"])
@pytest.mark.parametrize(
    ("verdict", "expected"),
    [
        ("verifies", [(7, SubscriptionState.LIVE), (7, b"7"), (8, b"8"), (59, b"59"), (60, b"60")]),
        ("denies", [(7, SubscriptionState.FAILED)]),
        ("is silent", [(60, SubscriptionState.FAILED)]),
        (500, [(0, SubscriptionState.FAILED)]),
        (429, [(0, SubscriptionState.FAILED)]),
    ],
)
async def test_at_a_hub(compare, hub, earlier, verdict, expected):
    async def story(world):
        hub.verifies, hub.status, asked, verified = (
            False,
            verdict if verdict in (429, 500) else 202,
            None,
            None,
        )
        hub.asking.clear()
        for moment in sorted({earlier, earlier + VERIFYING, -1, 0, 5, 6, 7, 8, 59, 60}):
            await world.at(moment)
            if moment == earlier and world.follower:
                await world.follower.want(websub(hub))
            if moment == 0:
                await world.want(websub(hub))
            await world.settle()
            if asked is None and hub.asking:
                asked = moment
            if asked == moment - VERIFYING and verdict == "verifies":
                verified = hub.asking[TOPIC]
                assert await to_thread(verified.verify)
                await world.settle()
            if asked == moment - VERIFYING and verdict == "denies":
                await to_thread(hub.asking[TOPIC].ask, "denied", reason="No.")
            if verified:
                assert await to_thread(verified.push, b"%d" % moment) == 200
            await world.listen()
            if moment >= 0:
                await world.want(websub(hub))

    assert await compare(story) == expected


@pytest.mark.parametrize(
    ("refusal", "state"), [(None, SubscriptionState.LIVE), ("No.", SubscriptionState.FAILED)]
)
async def test_at_a_cloud(compare, cloud, refusal, state):
    cloud.refusal, wanted = refusal, wire.Subscription(SubscriptionKind.RSSCLOUD, cloud.address, TOPIC)

    async def story(world):
        await world.at(-30)
        if world.follower:
            await world.follower.want(wanted)
            await world.settle()
            if not refusal:
                await to_thread(cloud.ping, TOPIC)
        await world.at(0)
        await world.want(wanted)
        await world.listen()

    assert await compare(story) == [(0, state)]


async def test_a_body_that_the_hub_sent_before_is_new_to_a_newcomer(compare, hub):
    async def story(world):
        await world.at(0)
        if world.follower:
            await world.follower.follow(websub(hub))
            await to_thread(hub.push, TOPIC, b"news")
        await world.want(websub(hub))
        for _time in range(2):
            await world.listen()
            await to_thread(hub.push, TOPIC, b"news")
        await world.listen()

    assert await compare(story) == [(0, SubscriptionState.LIVE), (0, b"news"), (0, wire.Ping)]


async def test_open_streams_each_get_their_own_form_of_a_repeated_body(relay, client, hub, subscriber):
    await to_thread(subscriber.push, b"news")
    newcomer = await relay.admit("newcomer")
    await newcomer.follow(websub(hub))
    async with client.stream() as old, newcomer.stream() as new:
        await next_of(wire.Push, old)
        await anext(new)
        await to_thread(subscriber.push, b"news")
        assert (type(await anext(old)), (await anext(new)).body) == (wire.Ping, b"news")


async def test_a_push_that_was_rejected_earlier_is_not_mentioned(compare, hub):
    async def story(world):
        await world.at(-60)
        if world.follower:
            await world.follower.follow(websub(hub))
            await world.at(-1)
            assert await to_thread(hub.push, TOPIC, bytes(200_000)) == 429
        await world.at(-1)
        await world.want(websub(hub))
        await world.at(0)
        await world.listen()

    assert await compare(story, limits=Limits(calls=Rate(3, 1))) == [(0, SubscriptionState.LIVE)]


async def test_while_the_hub_has_asked_for_a_pause(compare, hub):
    busy = websub(hub.serve("/busy", status=429, headers={"Retry-After": "30"}))

    async def story(world):
        if world.follower:
            await world.follower.follow(websub(hub))
        await world.at(0)
        await world.want(busy)
        await world.listen()
        await world.want(busy, websub(hub))
        for moment in (29, 30):
            await world.at(moment)
            await world.listen()

    assert await compare(story) == [(0, SubscriptionState.FAILED), (30, SubscriptionState.LIVE)]


async def test_while_the_probers_own_requests_are_held_up(compare, hub, make_hub):
    slow, count = make_hub(), scheduler.REQUESTS_PER_SPONSOR
    hanging = [websub(slow.url("/hang", f"h{n}.test")) for n in range(count)]

    async def story(world):
        released = threading.Event()
        slow.serve("/hang", lambda asked: released.wait(30) and Reply(status=202))
        if world.follower:
            await world.follower.follow(websub(hub))
        await world.at(0)
        await world.want(*hanging)
        await world.settle(count)
        await world.want(*hanging, websub(hub))
        await world.listen(count)
        await world.at(5, count)
        released.set()
        await world.listen()

    assert await compare(story) == [(5, SubscriptionState.LIVE)]


def under(publisher, token):
    return wire.Subscription(
        SubscriptionKind.SUP, publisher.url(f"/sup.json#{token}"), publisher.url(f"/{token}")
    )


@pytest.mark.parametrize("theirs", ["a", "b"], ids=["same feed", "same document"])
async def test_under_a_sup_document(compare, publisher, clock, theirs):
    """It is polled every 90 seconds. The feed changes before the prober comes, and again later."""

    def document(_asked):
        now = (clock.now() - START).total_seconds()
        return Reply(json.dumps({"period": 100, "updates": [["a", str(t)] for t in (5, 100) if t <= now]}))

    publisher.serve("/sup.json", document)

    async def story(world):
        await world.at(-40)
        if world.follower:
            await world.follower.want(under(publisher, theirs))
        for moment in (0, 10, 50, 89, 90, 100, 140, 179, 180):
            await world.at(moment)
            if moment == 10:
                await world.want(under(publisher, "a"))
            await world.listen()

    assert await compare(story) == [(10, SubscriptionState.LIVE), (90, wire.Missed), (180, wire.Ping)]


@on_sqlite
@pytest.mark.parametrize(
    ("reply", "state"),
    [
        (Reply('{"period": 4000, "updates": []}'), SubscriptionState.LIVE),
        (Reply(status=404), SubscriptionState.FAILED),
        (Reply(status=429, headers={"Retry-After": "600"}), SubscriptionState.FAILED),
    ],
    ids=["good", "missing", "pausing"],
)
async def test_under_a_slow_sup_document(compare, publisher, reply, state):
    async def story(world):
        answering = threading.Event()
        publisher.serve("/sup.json", lambda asked: answering.wait(30) and reply)
        await world.at(1)
        if world.follower:
            await world.follower.want(under(publisher, "b"))
            await world.at(6, hanging=1)
            answering.set()
        await world.at(10)
        await world.want(under(publisher, "a"))
        hanging = 0 if world.follower else 1
        await world.at(14, hanging)
        await world.listen(hanging)
        await world.at(15, hanging)
        answering.set()
        await world.listen()

    assert await compare(story) == [(15, state)]


@on_sqlite
@pytest.mark.parametrize("theirs", ["watch", "copy"])
@pytest.mark.parametrize(("control", "last"), [("public", None), ("private", wire.Ping)])
async def test_a_watch(compare, publisher, theirs, control, last):
    url, newer = publisher.url("/"), rss(item("B"))

    async def story(world):
        publisher.serve("/", rss(item("A")), headers={"Cache-Control": control})
        await world.at(-60)
        if world.follower:
            await (world.follower.want(watch(url)) if theirs == "watch" else world.follower.copy(url))
        await world.at(0)
        await world.want(watch(url))
        await world.listen()
        world.transcript.append((0, await world.prober.copy(url)))
        publisher.serve("/", newer, headers={"Cache-Control": control})
        await world.at(7200)
        await world.listen()

    assert await compare(story) == [(0, wire.Missed), (7200, last or newer)]


async def test_the_others_coming_and_going_and_their_pushes_leave_no_trace(compare, hub, publisher):
    mine = [websub(hub), watch(publisher.url("/missing"))]

    async def story(world):
        await world.at(0)
        await world.want(*mine)
        await world.listen()
        if world.follower:
            await world.follower.want(*mine, websub(hub, TOPIC + "2"))
            await world.settle()
            await to_thread(hub.push, TOPIC + "2", b"theirs")
            await world.follower.want()
        await world.listen()
        await to_thread(hub.push, TOPIC, b"mine")
        await world.listen()

    assert await compare(story) == [(0, SubscriptionState.LIVE), (0, wire.Missed), (0, b"mine")]


async def test_an_open_streams_heartbeat_stays_put_while_others_get_pushes(
    relay, client, hub, subscriber, clock
):
    prober = await relay.admit("prober")
    await prober.poll()
    before = prober.cursor
    async with prober.stream() as stream, client.stream() as theirs:
        await anext(stream)
        await to_thread(subscriber.push, b"news")
        await next_of(wire.Push, theirs)
        await eventually(
            lambda: clock.alarms.count(clock.now() + timedelta(seconds=wire.HEARTBEAT_SECONDS)) == 2
        )
        clock.advance(seconds=wire.HEARTBEAT_SECONDS)
        assert await anext(stream) == wire.Heartbeat(before)


async def test_a_cursor_can_be_neither_counted_nor_altered(relay, client, subscriber):
    for number in range(4):
        await to_thread(subscriber.push, b"%d" % number)
    texts = [push.cursor for push in await client.news()]
    # Consecutive positions share no part of their text, and the length gives nothing away either.
    assert all(len({text[start : start + 8] for text in texts}) == 4 for start in range(len(texts[0]) - 7))
    assert len(set(map(len, texts))) == 1
    with_another_key = replace(await relay.context.database.read(cursors.latest), key=bytes(32))
    for client.cursor in (texts[0][:-16] + texts[1][-16:], texts[0][:-2], str(with_another_key)):
        news = await client.news()
        assert (type(news[0]), len(bodies(news))) == (wire.Reset, 4)


async def test_a_paused_host_is_as_slow_to_refuse_as_it_was_to_ask(relay, client, publisher):
    def slowly_ask_for_a_pause(_request):
        time.sleep(0.5)
        return Reply(status=429, headers={"Retry-After": "7200"})

    await relay.start(share_copies=True)
    await client.copy(publisher.serve("/busy", slowly_ask_for_a_pause))
    response = await client.request_cached_feed(publisher.url("/"))
    assert (response.status_code, len(publisher.requests)) == (wire.NO_CACHED_FEED, 1)
    assert response.elapsed >= timedelta(seconds=0.5)  # a lower bound, which a busy machine cannot break
