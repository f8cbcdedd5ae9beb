"""Several relay processes on one PostgreSQL database, and moving a relay's data there and back."""

import asyncio
import threading
from asyncio import to_thread
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from http.client import HTTPException

import httpx
import pytest
from click.testing import CliRunner

from tests.relay.harness import TOPIC, Client, bodies, next_of, of, open_database, websub
from tests.support.nginx import nginx
from tests.support.ports import free_port
from tests.support.postgres import Cluster
from tests.support.relay import RelayProcess
from tests.support.waiting import eventually
from towpath import wire
from towpath.relay import cli, clients
from towpath.relay.events import event_log


@pytest.fixture
async def pair(start_relay, cluster):
    first = await start_relay(cluster.emptied())
    return first, await start_relay(first.place, public_url=first.url)


def through(relay, subscriber):
    return replace(subscriber, callback=f"{relay.url}/hub/{subscriber.callback[-40:]}")


async def test_a_push_to_one_wakes_a_stream_on_another(pair, hub):
    """The clock stands still, so only NOTIFY can do it."""
    client = await pair[1].admit()
    await client.follow(websub(hub))
    async with client.stream() as stream:
        for number, relay in enumerate(pair * 2):
            body = b"%d" % number
            await to_thread(through(relay, hub.subscribers[TOPIC]).push, body)
            assert (await next_of(wire.Push, stream)).body == body


async def test_each_renewal_is_made_by_one_and_a_rolling_restart_goes_unnoticed(pair, hub, clock):
    client = await pair[0].admit()
    await client.want(*(websub(hub, f"{TOPIC}/{n}") for n in range(12)))
    for count in (12, 24):
        await eventually(lambda count=count: sum(each.context.hub_requests.total() for each in pair) >= count)
        clock.advance(seconds=0.9 * hub.lease_seconds * (count == 12))
    await client.news()
    for relay in pair:
        await relay.start(public_url=pair[0].url)
    assert (await client.news(), len(hub.forms)) == ([], 24)


async def test_a_cursor_never_skips_a_push_that_commits_late(pair, hub):
    client = await pair[0].admit()
    await client.follow(websub(hub))
    appended, commit = threading.Event(), threading.Event()

    def slowly(connection):
        event_log.append(connection, [event_log.Delivery(1, b"late")], pair[0].context.now())
        appended.set()
        commit.wait(30)

    def one_is_waiting(connection):
        return connection.exec_driver_sql("SELECT count(*) FROM pg_locks WHERE NOT granted").scalar()

    await eventually(lambda: sum(each.context.hub_requests.total() for each in pair))
    late = asyncio.create_task(pair[0].context.database.write(slowly))
    await eventually(appended.is_set)
    prompt = asyncio.create_task(to_thread(through(pair[1], hub.subscribers[TOPIC]).push, b"prompt"))
    await eventually(lambda: prompt.done() or pair[0].context.database.read(one_is_waiting))
    early = await client.news()
    commit.set()
    await asyncio.gather(late, prompt)
    assert bodies(early + await client.news()) == [b"late", b"prompt"]


def move(source, target):
    option = "--database" if isinstance(source, str) else "--data"
    return CliRunner().invoke(cli.relay, ["move", option, str(source), "--to", str(target)])


async def test_links_cursors_and_subscriptions_survive_a_move_there_and_back(
    start_relay, cluster, tmp_path, hub
):
    relay = await start_relay(tmp_path / "first")
    client = await relay.admit()
    await client.follow(websub(hub))
    subscriber = hub.subscribers[TOPIC]
    for number, target in enumerate([cluster.emptied(), tmp_path / "second"]):
        await to_thread(subscriber.push, body := b"unread \0 %d" % number)
        assert "Stop it first" in (await to_thread(move, relay.place, target)).stderr
        await relay.stop()
        assert (await to_thread(move, relay.place, target)).exit_code == 0
        assert "already holds" in (await to_thread(move, relay.place, target)).stderr
        relay.place = target
        await relay.start()
        news = await client.news()
        assert (bodies(news), of(wire.Reset, news)) == ([body], [])
        await (await relay.admit("newcomer")).follow(websub(hub, f"{TOPIC}/{number}"))


@pytest.mark.parametrize(
    "url", ["postgresql://ann:secret@[/", "postgresql://ann:secret@127.0.0.1:{}/a", "mysql://a:secret@b"]
)
def test_a_bad_database_is_reported_without_its_password(url):
    result = CliRunner().invoke(cli.relay, ["tokens", "--database", url.format(free_port())])
    assert (result.exit_code > 0, "Error: " in result.stderr, "secret" in result.output) == (
        True,
        True,
        False,
    )


async def test_three_behind_nginx_lose_nothing_to_a_kill_and_a_database_crash(tmp_path, hub, http):
    pushes, heard, port = 240, [[] for _ in range(6)], free_port()
    with ExitStack() as stack:
        cluster = stack.enter_context(Cluster())
        relays = [RelayProcess(tmp_path, database=cluster.url) for _ in range(3)]
        servers = "".join(f"server 127.0.0.1:{relay.port} max_fails=0;" for relay in relays)
        balancing = "location / { proxy_pass http://relays; }"
        url = stack.enter_context(nginx(balancing, port, beside=f"upstream relays {{ {servers} }}"))
        for relay in relays:  # together, as they would race to make the tables
            relay.public_url = url
            relay.start(wait=False)
            stack.callback(relay.kill)
        for relay in relays:
            relay.wait_until_ready()
        with closing(open_database(cluster.url)) as database, database.transaction() as connection:
            tokens = [clients.new_token() for _ in heard]
            for token in tokens:
                clients.admit(connection, "reader", clients.key_of(token), 0)
        people = [Client(http, url, token) for token in tokens]
        for client in people:
            await client.follow(websub(hub))
        connections = []

        async def listen(client, events):
            while True:
                with suppress(httpx.HTTPError):
                    async with client.stream() as stream:
                        connections.append(client)
                        async for event in stream:
                            events.append(event)
                await asyncio.sleep(0.05)

        def acknowledged(body):
            with suppress(OSError, HTTPException):
                return hub.push(TOPIC, body) == 200

        async def push(numbers):
            for number in numbers:  # a hub tries again until it gets a 2xx
                await eventually(lambda number=number: to_thread(acknowledged, b"%d" % number), 60)

        async def disturb():
            await eventually(lambda: len(heard[0]) > pushes / 4)
            relays[0].kill()
            await eventually(lambda: len(connections) > len(people) and len(heard[0]) > pushes / 2)
            await to_thread(cluster.crash)
            await to_thread(cluster.start)
            await to_thread(relays[0].start)

        async with asyncio.TaskGroup() as group:
            listening = []
            for client, events in zip(people, heard, strict=True):  # in turn, so that each relay gets two
                listening.append(group.create_task(listen(client, events)))
                await eventually(lambda events=events: events)
            await asyncio.gather(disturb(), *(push(range(start, pushes, 4)) for start in range(4)))
            await push([pushes])
            await eventually(lambda: all(b"%d" % pushes in bodies(events) for events in heard))
            for task in listening:
                task.cancel()
    for events in heard:
        assert sorted(map(int, bodies(events))) == list(range(pushes + 1))
        assert (of(wire.Reset, events), bool(of(wire.Missed, events))) == ([], True)
    assert not any("Traceback" in relay.log.read_text() for relay in relays)
