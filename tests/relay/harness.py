"""A relay in the test's own event loop, on a real socket but a manual clock, and a client to talk to it."""

import asyncio
from contextlib import asynccontextmanager

import httpx

from tests.support.waiting import eventually
from towpath import wire
from towpath.net.client import HttpClient
from towpath.relay import clients, server
from towpath.relay.context import RelayContext, RelaySettings
from towpath.relay.db.database import RelayDatabase
from towpath.relay.db.postgres import Postgres
from towpath.relay.db.sqlite import Sqlite

TOPIC = "https://site.invalid/feed"


def websub(hub, topic=TOPIC):
    return wire.Subscription(wire.SubscriptionKind.WEBSUB, getattr(hub, "address", hub), topic)


def watch(url):
    return wire.Subscription(wire.SubscriptionKind.COPY, url, url)


def of(kind, events):
    return [event for event in events if isinstance(event, kind)]


def bodies(events):
    return [event.body for event in of(wire.Push, events)]


def open_database(place):
    return RelayDatabase(Postgres(place) if isinstance(place, str) else Sqlite(place))


class Relay:
    """`place` is a folder, or the address of a PostgreSQL database."""

    def __init__(self, place, clock, resolver, tls, http):
        self.place, self.clock, self.http = place, clock, http
        self._resolver, self._tls = resolver, tls
        self._port, self._serving = 0, None

    async def start(self, port=0, **settings):
        """Or restart, with other settings."""
        await self.stop()
        listener = server.listen("127.0.0.1", port or self._port)
        self._port = listener.getsockname()[1]
        self.url = f"http://127.0.0.1:{self._port}"
        settings = RelaySettings(**{"public_url": self.url, "allow_private": True} | settings)
        self.context = RelayContext(settings, open_database(self.place), self.clock)
        self._server = server.Server(self.context, HttpClient(self.clock, self._resolver, self._tls))
        self._serving = asyncio.create_task(self._server.serve_on(listener))
        await eventually(lambda: self._server.started or self._serving.done())

    async def stop(self):
        if self._serving:
            self._server.should_exit = True
            await self._serving
            self.context.database.close()
            self._serving = None

    async def admit(self, name="reader", token=None):
        token = token or clients.new_token()
        await self.context.database.write(clients.admit, name, clients.key_of(token), 0)
        return Client(self.http, self.url, token)

    async def answered(self, count):
        """Wait until that many requests to hubs have been dealt with since the start."""
        await eventually(lambda: self.context.hub_requests.total() >= count)

    async def fetched(self, count):
        """Likewise for feeds and SUP documents."""
        await eventually(lambda: self.context.fetches.total() >= count)

    async def idle(self, requests=None):
        """Wait until the background jobs are asleep and, if given, that many requests are under way."""
        scheduler = self._server.scheduler

        def is_idle():
            asleep = len(self.clock.alarms) >= len(scheduler.jobs) and not self.context.work.is_set()
            return asleep and requests in (None, len(scheduler.in_flight))

        await eventually(is_idle)

    async def advance(self, **span):
        await self.idle()
        self.clock.advance(**span)
        await self.idle()


class Client:
    def __init__(self, http, url, token):
        self.http, self.url, self.token = http, url, token
        self.cursor, self.wanted = None, ()

    @property
    def headers(self):
        return wire.authorization(self.token) | ({wire.CURSOR_HEADER: self.cursor} if self.cursor else {})

    async def put(self, body):
        return await self.http.put(self.url + wire.SUBSCRIPTIONS_PATH, content=body, headers=self.headers)

    async def want(self, *wanted):
        self.wanted = wanted
        return wire.decode_statuses(
            (await self.put(wire.encode_subscriptions(wanted))).raise_for_status().content
        )

    async def request_cached_feed(self, url):
        body = wire.encode_cached_feed_request(wire.CachedFeedRequest(url))
        return await self.http.post(self.url + wire.CACHED_FEED_PATH, content=body, headers=self.headers)

    async def copy(self, url):
        response = await self.request_cached_feed(url)
        return (
            None
            if response.status_code == wire.NO_CACHED_FEED
            else wire.decode_cached_feed(response.raise_for_status().content)
        )

    async def poll(self, wait=0):
        response = await self.http.get(f"{self.url}{wire.POLL_PATH}?wait={wait}", headers=self.headers)
        events = wire.EventDecoder().feed(response.raise_for_status().content)
        self.cursor = events[-1].cursor
        return events

    async def news(self):
        """All that has happened since last time, less hellos and heartbeats."""
        news = []
        while page := [e for e in await self.poll() if not isinstance(e, wire.Hello | wire.Heartbeat)]:
            news += page
        return news

    async def until(self, state, subscription=None):
        """Read on until the stream reports that state."""
        subscription = subscription or self.wanted[0]

        async def reported():
            statuses = [event.status for event in of(wire.StateChange, await self.poll())]
            return next((s for s in statuses if (s.subscription, s.state) == (subscription, state)), None)

        return await eventually(reported)

    async def follow(self, subscription):
        [*_others, status] = await self.want(*self.wanted, subscription)
        if status.state is not wire.SubscriptionState.LIVE:
            await self.until(wire.SubscriptionState.LIVE, subscription)

    @asynccontextmanager
    async def stream(self):
        async with self.http.stream("GET", self.url + wire.STREAM_PATH, headers=self.headers) as response:
            yield self._events(response.raise_for_status())

    async def _events(self, response: httpx.Response):
        decoder = wire.EventDecoder()
        async for chunk in response.aiter_raw():
            for event in decoder.feed(chunk):
                self.cursor = getattr(event, "cursor", self.cursor)
                yield event


async def next_of(kind, stream):
    async with asyncio.timeout(30):
        while not isinstance(event := await anext(stream), kind):
            pass
    return event
