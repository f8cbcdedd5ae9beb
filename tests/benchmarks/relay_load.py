"""One relay process under load, on loopback: python -m tests.benchmarks.relay_load

Each reader holds a stream, and follows its own share of the topics and one that all follow. Subscriptions are
written straight into the running relay's database, as live ones. Pushes are signed, 3 KB each, sent on time
whether or not earlier ones have been answered, and each on a new connection. Every delivery is checked.
It reads /proc, so it needs Linux.
"""

import argparse
import asyncio
import gc
import hmac
import json
import os
import random
import resource
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, closing
from pathlib import Path

from sqlalchemy import delete, select, update

from tests.relay.harness import open_database, websub
from tests.support.postgres import Cluster
from tests.support.relay import RelayProcess
from tests.support.waiting import eventually
from towpath import wire
from towpath.relay import clients
from towpath.relay.db import schema
from towpath.relay.events import event_log
from towpath.relay.leases import lease_store
from towpath.relay.leases.lease import NEVER

BODY_BYTES = 3000
EVERYONE = "https://all.invalid/feed"
FAN_OUTS = 5
OPEN_PUSHES = 2000  # a relay that falls this far behind holds the sender back


class Stream(asyncio.Protocol):
    """Only keeps what comes, so that the readers take little of the machine."""

    def __init__(self, token, totals):
        self.token, self.totals, self.received = token, totals, []

    def connection_made(self, transport):
        self.transport = transport
        head = f"GET {wire.STREAM_PATH} HTTP/1.1\r\nHost: relay\r\nAuthorization: Bearer {self.token}\r\n\r\n"
        transport.write(head.encode())

    def data_received(self, data):
        self.received.append((time.perf_counter(), data))
        self.totals["pushes"] += data.count(b"event: push")
        self.totals["caught up"] += len(self.received) < 5 and b"event: state" in data

    def pushes(self):
        """The number of each, and when it came. No event here spans two chunks, so framing is ignored."""
        decoder = wire.EventDecoder()
        for moment, data in self.received:
            for event in decoder.feed(data):
                if isinstance(event, wire.Push):
                    yield int(event.body.partition(b" ")[0]), moment


def fill(place, hub, streams, topics):
    """Each reader's token, and each topic's callback and secret."""
    tokens = [clients.new_token() for _ in range(streams)]
    with closing(open_database(place)) as database:
        for start in range(0, streams, 100):
            with database.transaction() as connection:
                for number, token in enumerate(tokens[start : start + 100], start):
                    clients.admit(connection, f"reader {number}", clients.key_of(token), 0)
                    own = [
                        websub(hub, f"https://site{n}.invalid/feed") for n in range(number, topics, streams)
                    ]
                    lease_store.register(
                        connection, number + 1, [*own, websub(hub, EVERYONE)], len(own) + 1, NEVER
                    )
        with database.transaction() as connection:
            live = {"state": "live", "expires_at": NEVER, "state_seq": event_log.advance(connection)}
            connection.execute(update(schema.leases).values(live))
            connection.execute(delete(schema.joins))
            joined = update(schema.subscriptions).where(schema.subscriptions.c.state_seq == event_log.NOT_YET)
            connection.execute(joined.values(state_seq=0, since_seq=0))
            columns = schema.leases.c
            rows = connection.execute(select(columns.topic, columns.callback, columns.secret)).all()
    return tokens, {topic: (callback, secret) for topic, callback, secret in rows}


async def push(port, number, callback, secret):
    body = (b"%d " % number).ljust(BODY_BYTES, b"x")
    signature = hmac.new(secret.encode(), body, "sha256").hexdigest()
    head = f"POST /hub/{callback} HTTP/1.1\r\nHost: relay\r\nConnection: close\r\n"
    head += f"Content-Length: {len(body)}\r\n"
    answer, asking = await asyncio.open_connection("127.0.0.1", port)
    with closing(asking):
        asking.write(f"{head}X-Hub-Signature: sha256={signature}\r\n\r\n".encode() + body)
        assert (await answer.read()).startswith(b"HTTP/1.1 200")
    return time.perf_counter()


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def starved_seconds(pid):
    """How long its threads have been ready to run while other work had the cores."""
    return (
        sum(int(each.read_text().split()[1]) for each in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e9
    )


def peak_megabytes(pid):
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024


async def measure(relay, tokens, topics, rate, seconds):
    loop, totals, pid = asyncio.get_running_loop(), Counter(), relay.process.pid
    streams, figures, started = [Stream(token, totals) for token in tokens], {}, time.perf_counter()
    for stream in streams:
        await loop.create_connection(lambda stream=stream: stream, "127.0.0.1", relay.port)
    await eventually(lambda: totals["caught up"] >= len(streams), 300)
    figures["connecting_s"] = time.perf_counter() - started

    everyone, own, chance = topics.pop(EVERYONE), list(topics.values()), random.Random(9)
    count, room = round(rate * seconds), asyncio.Semaphore(OPEN_PUSHES)
    starved = starved_seconds(pid)
    sending, cpu, started = [], cpu_seconds(pid), time.perf_counter()
    async with asyncio.timeout(10 * seconds + 60):
        for number in range(count):
            if (early := started + number / rate - time.perf_counter()) > 0:
                await asyncio.sleep(early)
            await room.acquire()
            sending.append(asyncio.create_task(push(relay.port, number, *chance.choice(own))))
            sending[-1].add_done_callback(lambda _task: room.release())
        acknowledged = await asyncio.gather(*sending)
        await eventually(lambda: totals["pushes"] >= count, 60)
    figures["pushes_a_second"] = count / (max(acknowledged) - started)
    figures["relay_cpu_ms_a_push"] = 1000 * (cpu_seconds(pid) - cpu) / count

    figures["relay_starved_s"] = starved_seconds(pid) - starved

    fan_outs, cpu = [], cpu_seconds(pid)
    for number in range(count, count + FAN_OUTS):
        fan_outs.append(time.perf_counter())
        await push(relay.port, number, *everyone)
        await eventually(lambda: totals["pushes"] >= count + len(fan_outs) * len(streams), 60)
    figures["relay_cpu_ms_a_fan_out"] = 1000 * (cpu_seconds(pid) - cpu) / FAN_OUTS
    cpu = cpu_seconds(pid)
    await asyncio.sleep(idle := min(seconds, wire.HEARTBEAT_SECONDS * 2))
    figures["idle_cpu_percent"] = 100 * (cpu_seconds(pid) - cpu) / idle
    figures["peak_megabytes"] = peak_megabytes(pid)

    arrivals = [arrival for stream in streams for arrival in stream.pushes()]
    expected = dict.fromkeys(range(count), 1) | dict.fromkeys(range(count, count + FAN_OUTS), len(streams))
    assert Counter(number for number, _moment in arrivals) == expected
    last = dict(sorted(arrivals))
    # From when each was due, so that a sender that was held back does not hide the wait.
    delays = sorted(1000 * (last[number] - started - number / rate) for number in range(count))
    spreads = sorted(1000 * (last[count + n] - sent) for n, sent in enumerate(fan_outs))
    for stream in streams:
        stream.transport.close()
    return figures | {
        "delivery_median_ms": delays[count // 2],
        "delivery_p99_ms": delays[count * 99 // 100],
        "fan_out_median_ms": spreads[FAN_OUTS // 2],
        "fan_out_slowest_ms": spreads[-1],
        "load": os.getloadavg()[0],
    }


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--streams", type=int, default=5000)
    parser.add_argument("--topics", type=int, default=100_000)
    parser.add_argument("--rate", type=float, default=500, help="pushes a second")
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--postgresql", action="store_true")
    options = parser.parse_args(arguments)
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        database = stack.enter_context(Cluster(durable=True)).url if options.postgresql else None
        relay = stack.enter_context(RelayProcess(folder, database=database))
        tokens, topics = fill(database or relay.data, f"{relay.url}/no-hub", options.streams, options.topics)
        gc.disable()  # the readers' own pauses are not the relay's
        stack.callback(gc.enable)
        figures = asyncio.run(measure(relay, tokens, topics, options.rate, options.seconds))
    print(json.dumps(vars(options) | {name: round(value, 2) for name, value in figures.items()}))


if __name__ == "__main__":
    main()
