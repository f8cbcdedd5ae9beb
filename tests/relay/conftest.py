import ssl
from contextlib import ExitStack, closing

import httpx
import pytest
import trustme

from tests.relay.harness import Relay, websub
from tests.support.hubs import Cloud, Hub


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


@pytest.fixture
async def relay(tmp_path, clock, resolver, authority, http):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    authority.configure_trust(tls)
    relay = Relay(tmp_path / "data", clock, resolver, tls, http)
    await relay.start()
    yield relay
    await relay.stop()


@pytest.fixture
async def reader(relay):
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
async def subscriber(relay, reader, hub):
    """The hub's side of a live subscription of `reader`."""
    await reader.follow(websub(hub))
    await relay.answered(1)
    return hub.subscribers[websub(hub).topic]
