"""The stream and the long poll: resuming, falling behind, and relays that lost their past."""

import asyncio
import socket
import tracemalloc
from asyncio import to_thread
from contextlib import closing
from datetime import timedelta
from itertools import pairwise

import pytest

from tests.relay.harness import TOPIC, bodies, next_of, of, open_database, websub
from tests.support.waiting import eventually
from towpath import wire
from towpath.relay import clients
from towpath.relay.db import schema
from towpath.relay.events import event_log, listeners
from towpath.relay.limits import Limits


async def test_a_stream_says_hello_at_once_then_pushes_and_heartbeats(client, hub, subscriber, clock):
    async with client.stream() as stream:
        assert await anext(stream) == wire.Hello(wire.fingerprint([websub(hub)]))
        await to_thread(subscriber.push, b"news")
        push = await anext(stream)
        assert push.body == b"news"
        await eventually(lambda: clock.now() + timedelta(seconds=wire.HEARTBEAT_SECONDS) in clock.alarms)
        clock.advance(seconds=wire.HEARTBEAT_SECONDS)
        assert await anext(stream) == wire.Heartbeat(push.cursor)


async def test_proxies_are_asked_not_to_buffer(relay, client):
    async with relay.http.stream("GET", relay.url + wire.STREAM_PATH, headers=client.headers) as response:
        assert response.headers["content-type"].startswith("text/event-stream")
        assert response.headers["x-accel-buffering"] == "no"
        assert "no-transform" in response.headers["cache-control"]


async def test_a_long_poll_waits_for_news_or_for_its_time(relay, client, subscriber, clock):
    deadline = clock.now() + timedelta(seconds=wire.POLL_SECONDS)
    polling = asyncio.create_task(client.poll(wait=9999))
    await eventually(lambda: deadline in clock.alarms)
    await to_thread(subscriber.push, b"news")
    assert bodies(await polling) == [b"news"]
    polling = asyncio.create_task(client.poll(wait=9999))
    await eventually(lambda: deadline in clock.alarms)
    clock.set(deadline)
    assert [type(event) for event in await polling] == [wire.Hello, wire.Heartbeat]


async def test_resuming_from_any_event_gives_exactly_the_rest(client, subscriber, monkeypatch):
    monkeypatch.setattr(event_log, "PAGE_EVENTS", 3)
    sent = [b"%d" % n for n in range(8)]
    for body in sent:
        await to_thread(subscriber.push, body)
    for count, push in enumerate(await client.news(), start=1):
        client.cursor = push.cursor
        assert bodies(await client.news()) == sent[count:]
    assert count == len(sent)


async def test_a_week_away_loses_nothing_and_longer_names_what_was_missed(relay, client, hub, subscriber):
    await client.follow(websub(hub, "https://quiet.invalid/"))
    shut_at = client.cursor
    await to_thread(subscriber.push, b"old")
    await relay.advance(days=13)
    await to_thread(subscriber.push, b"new")
    assert bodies(await client.news()) == [b"old", b"new"]
    await relay.advance(days=2)
    assert of(wire.Missed, await client.news()) == []
    client.cursor = shut_at
    news = await client.news()
    assert bodies(news) == [b"new"]
    assert [missed.subscriptions for missed in of(wire.Missed, news)] == [(websub(hub),)]


async def test_a_full_log_drops_the_flooders_pushes_first(relay, client, hub, subscriber):
    await relay.start(limits=Limits(log_megabytes=1))
    await to_thread(subscriber.push, b"modest" * 50_000)
    flooder, topics = await relay.admit("flooder"), [f"{TOPIC}/{n}" for n in range(8)]
    for topic in topics:
        await flooder.follow(websub(hub, topic))
    for topic in topics:
        await to_thread(hub.push, topic, bytes(200_000))
    await relay.advance(minutes=1)
    assert len(bodies(await client.news())) == 1
    news = await flooder.news()
    assert (len(bodies(news)), len(of(wire.Missed, news)[0].subscriptions)) == (3, 5)


async def test_a_stalled_client_costs_no_memory_and_can_be_revoked(relay, client, subscriber):
    with socket.socket() as stalled:
        stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        stalled.connect(("127.0.0.1", int(relay.url.rpartition(":")[2])))
        request = (
            f"GET {wire.STREAM_PATH} HTTP/1.1\r\nHost: r\r\nAuthorization: Bearer {client.token}\r\n\r\n"
        )
        stalled.sendall(request.encode())
        await eventually(lambda: len(relay.context.listeners) == 1)
        tracemalloc.start()
        try:
            for n in range(100):
                assert await to_thread(subscriber.push, bytes([n]) * 400_000) == 200
            held, _peak = tracemalloc.get_traced_memory()
        finally:
            tracemalloc.stop()
        assert held < 8_000_000  # of 40 MB pushed
        await relay.context.database.write(clients.revoke, "reader", 0)
        await relay.advance(seconds=1)
        await eventually(lambda: len(relay.context.listeners) == 0)


async def test_one_stream_too_many_ends_the_oldest(relay, client, subscriber):
    await relay.start(limits=Limits(streams=1))
    async with client.stream() as oldest:
        await anext(oldest)
        async with client.stream() as newest:
            assert bodies([event async for event in oldest]) == []
            await to_thread(subscriber.push, b"news")
            assert (await next_of(wire.Push, newest)).body == b"news"
    await eventually(lambda: len(relay.context.listeners) == 0)


def back_up(relay):
    with relay.context.database.backend.reading() as connection:
        tables = schema.metadata.sorted_tables
        relay.backup = {table: connection.execute(table.select()).mappings().all() for table in tables}


async def restore(relay):
    await relay.stop()
    with closing(open_database(relay.place)) as database, database.transaction() as connection:
        for table in reversed(relay.backup):
            connection.execute(table.delete())
        for table, rows in relay.backup.items():
            for row in rows:
                connection.execute(table.insert(), dict(row))
    relay.clock.advance(seconds=5)
    await relay.start()


@pytest.mark.parametrize("restarts", [0, 2], ids=["same run", "later run"])
@pytest.mark.parametrize("since", [0, 6], ids=["log behind the cursor", "log past the cursor again"])
async def test_a_restored_relay_resets_and_sends_only_what_came_since(
    relay, client, subscriber, restarts, since
):
    await to_thread(subscriber.push, b"in the backup")
    back_up(relay)
    for _ in range(restarts):
        await relay.start()
    for n in range(3):
        await to_thread(subscriber.push, b"lost %d" % n)
    await client.news()
    await restore(relay)
    sent = [b"since %d" % n for n in range(since)]
    for body in sent:
        await to_thread(subscriber.push, body)
    first, *rest = await client.news()
    assert isinstance(first, wire.Reset)
    assert bodies(rest) == sent
    assert of(wire.Reset, rest) == []


async def test_pushes_that_a_restore_erased_unread_are_reported_missed(relay, client, subscriber):
    back_up(relay)
    await to_thread(subscriber.push, b"acknowledged, then erased")
    await restore(relay)
    assert [event.subscriptions for event in await client.news()] == [None]


async def test_a_lost_registration_alone_shows_in_the_hello(relay, client, hub, subscriber):
    back_up(relay)
    await client.want(websub(hub), websub("not an address"))
    assert (await client.poll())[0] == wire.Hello(wire.fingerprint(client.wanted))
    await restore(relay)
    assert (await client.poll())[0] == wire.Hello(wire.fingerprint([websub(hub)]))


async def test_a_wiped_relay_is_closed_until_the_token_is_readmitted(relay, client, subscriber):
    await relay.stop()
    with closing(open_database(relay.place)) as database, database.transaction() as connection:
        schema.metadata.drop_all(connection)
    await relay.start()
    response = await client.put(wire.encode_subscriptions(client.wanted))
    assert response.status_code == 401
    assert wire.decode_error(response.content).endswith(f"readmit NAME {clients.key_of(client.token)}")
    await relay.admit(token=client.token)
    hello, reset, _heartbeat = await client.poll()
    assert (hello, type(reset)) == (wire.Hello(wire.fingerprint([])), wire.Reset)


@pytest.mark.parametrize("cursor", ["nonsense", "9" * 100, "9999999999999999-0123456789ab-5"])
async def test_a_cursor_from_nowhere_gets_one_reset(client, cursor):
    client.cursor = cursor
    assert [type(event) for event in await client.news()] == [wire.Reset]


async def test_a_stream_that_falls_behind_catches_up_with_each_push_once(
    relay, client, subscriber, monkeypatch
):
    monkeypatch.setattr(listeners, "INBOX_BYTES", 2000)
    monkeypatch.setattr(event_log, "PAGE_EVENTS", 7)
    sent = [b"%d" % n * 100 for n in range(60)]
    async with client.stream() as stream:
        await anext(stream)
        for start, end in pairwise([0, 1, 3, 40, 41, 60]):
            await relay.context.database.write(
                event_log.append, [event_log.Delivery(1, body) for body in sent[start:end]], 9e9
            )
        assert [(await next_of(wire.Push, stream)).body for _ in sent] == sent
        await to_thread(subscriber.push, b"last")
        assert (await next_of(wire.Push, stream)).body == b"last"


async def test_streams_end_when_the_database_fails_so_that_clients_poll(relay, client, subscriber):
    async with client.stream() as stream, asyncio.timeout(30):
        await to_thread(subscriber.push, b"news")
        await next_of(wire.Push, stream)
        await relay.context.database.write(lambda connection: connection.exec_driver_sql("DROP TABLE runs"))
        assert bodies([event async for event in stream]) == []
