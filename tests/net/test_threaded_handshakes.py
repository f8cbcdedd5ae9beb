"""HTTPS as on Windows and macOS. OpenSSL stands in for the system's verifier, inside the same truststore."""

import asyncio
import os
import ssl
import sys
import threading

import httpcore
import pytest
import trustme

from tests.net.test_tunnels import tunnel
from tests.support.errors import raises
from tests.support.waiting import eventually
from towpath.model.errors import ErrorKind
from towpath.net import tls
from towpath.net.client import HttpClient
from towpath.net.messages import Request
from towpath.net.threaded_handshakes import ThreadedHandshakes

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere SSL_CERT_FILE is not trusted")


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A server's context, with a certificate that the system trusts."""
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("news.test", "slow.test", "proxy.test").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    return context


@pytest.fixture
async def client(clock, resolver, monkeypatch):
    monkeypatch.setattr(tls, "SYSTEM_VERIFIES", True)
    client = HttpClient(clock, resolver)
    yield client
    await client.close_idle()


async def test_a_slow_verification_holds_up_neither_the_loop_nor_other_hosts(
    client, server, make_publisher, monkeypatch
):
    handshake, verifying, verified = ssl.SSLObject.do_handshake, threading.Event(), threading.Event()

    def slow_handshake(self):
        assert threading.current_thread() is not threading.main_thread()
        handshake(self)
        if self.server_hostname == "slow.test":
            verifying.set()
            verified.wait()

    monkeypatch.setattr(ssl.SSLObject, "do_handshake", slow_handshake)
    first, second = (
        make_publisher(tls=server).serve("/", "hello", host=name) for name in ("slow.test", "news.test")
    )
    slow = asyncio.create_task(client.fetch(Request(first)))
    try:
        await eventually(lambda: verifying.is_set() or slow.done())
        assert (await client.fetch(Request(second))).body == b"hello"
        assert not slow.done()
    finally:
        verified.set()
    assert (await slow).body == b"hello"


async def test_long_bodies_arrive_whole(client, server, make_publisher):
    body = os.urandom(300_000).hex()
    request = Request(make_publisher(tls=server).serve("/", body, host="news.test"))
    assert [(await client.fetch(request)).body for _again in range(2)] == [body.encode()] * 2


async def test_a_wrong_name_and_an_unknown_authority_are_refused(client, server, make_publisher, tmp_path):
    publisher = make_publisher(tls=server)
    with raises(ErrorKind.BAD_CERTIFICATE):
        await client.fetch(Request(publisher.serve("/", "hello", host="other.test")))
    trustme.CA().cert_pem.write_to_path(tmp_path / "ca.pem")
    with raises(ErrorKind.BAD_CERTIFICATE):
        await client.fetch(Request(publisher.url("/", host="news.test")))
    assert not publisher.asked("/")


@pytest.mark.parametrize("scheme", ["http", "https"])
async def test_a_tunnel_carries_it(client, server, make_publisher, scheme):
    publisher = make_publisher(tls=server)
    async with tunnel(server if scheme == "https" else None) as port:
        client.proxy = f"{scheme}://ada:p%40ss@proxy.test:{port}"
        assert (await client.fetch(Request(publisher.serve("/", "hello", host="news.test")))).body == b"hello"
        with raises(ErrorKind.BAD_CERTIFICATE):
            await client.fetch(Request(publisher.url(host="other.test")))
        await client.close_idle()


async def test_a_body_may_end_with_the_connection(client, server):
    async def answer(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(b"HTTP/1.0 200 OK\r\n\r\nhello")
        writer.transport.abort()

    async with await asyncio.start_server(answer, "127.0.0.1", 0, ssl=server) as listening:
        port = listening.sockets[0].getsockname()[1]
        assert (await client.fetch(Request(f"https://news.test:{port}/"))).body == b"hello"


class Peer(httpcore.AsyncMockStream):
    """Sends these bytes and hangs up, or with None stays silent."""

    closed = False

    def __init__(self, reply):
        super().__init__([reply])

    async def read(self, *arguments):
        reply = await super().read(*arguments)
        return await asyncio.Future() if reply is None else reply

    async def aclose(self):
        self.closed = True


@pytest.mark.parametrize(
    ("reply", "seconds", "error"),
    [
        (None, 0.01, httpcore.ConnectTimeout),
        (b"", None, httpcore.ConnectError),
        (b"HTTP/1.1 400 Bad Request\r\n\r\n", None, httpcore.ConnectError),
    ],
)
async def test_a_failed_handshake_closes_the_connection(server, reply, seconds, error):
    peer = Peer(reply)
    with pytest.raises(error):
        await ThreadedHandshakes(peer).start_tls(
            ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), "news.test", seconds
        )
    assert peer.closed
