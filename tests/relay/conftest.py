import asyncio
import ssl
from contextlib import ExitStack, closing

import httpx
import pytest
import trustme

from tests.relay.harness import Relay, websub
from tests.support.hubs import Cloud, Hub
from tests.support.postgres import Cluster
from towpath.relay.leases import lease_store


@pytest.fixture(scope="session")
def authority():
    return trustme.CA()


@pytest.fixture
async def http():
    # No connection is kept, since tests restart the relay under it.
    async with httpx.AsyncClient(
        verify=False, timeout=30, limits=httpx.Limits(max_keepalive_connections=0)
    ) as http:
        yield http


@pytest.fixture(scope="session")
def cluster():
    with Cluster() as cluster:
        yield cluster


@pytest.fixture(params=["sqlite", "postgresql"])
def place(request, tmp_path):
    """Where the relay keeps its data. Every test of a relay runs on both."""
    return tmp_path / "data" if request.param == "sqlite" else request.getfixturevalue("cluster").emptied()


@pytest.fixture
async def start_relay(clock, resolver, authority, http):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    authority.configure_trust(tls)
    started = []

    async def start(place, **settings):
        started.append(Relay(place, clock, resolver, tls, http))
        await started[-1].start(**settings)
        return started[-1]

    yield start
    await asyncio.gather(*(relay.stop() for relay in started))


@pytest.fixture
async def relay(start_relay, place):
    return await start_relay(place)


@pytest.fixture
async def client(relay):
    return await relay.admit()


@pytest.fixture
def make_hub(authority):
    def make(host="127.0.0.1", https=False):
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER) if https else None
        if tls:
            authority.issue_cert(host).configure_cert(tls)
        return stack.enter_context(closing(Hub(host, tls)))

    with ExitStack() as stack:
        yield make


@pytest.fixture
def hub(make_hub):
    return make_hub()


@pytest.fixture
def cloud():
    with closing(Cloud()) as cloud:
        yield cloud


@pytest.fixture
async def subscriber(relay, client, hub):
    """The hub's side of a live subscription of `client`."""
    await client.follow(websub(hub))
    await relay.answered(1)
    return hub.subscribers[websub(hub).topic]


@pytest.fixture
def named(monkeypatch):
    """Every address that reaches the relay."""
    heard, url_error = set(), lease_store.url_error
    monkeypatch.setattr(lease_store, "url_error", lambda address: heard.add(address) or url_error(address))
    return heard
