"""nginx with TLS. It offers HTTP/2, over which httpcore 1.0 fails the first three tests."""

import asyncio
import random
from contextlib import ExitStack

import pytest
import trustme

from tests.support.errors import raises
from tests.support.nginx import nginx
from tests.support.ports import free_port
from tests.support.tls import trusting
from towpath.model.errors import ErrorKind
from towpath.model.limits import MEGABYTE
from towpath.net.client import HttpClient
from towpath.net.messages import Request


@pytest.fixture
def authority():
    return trustme.CA()


@pytest.fixture
async def client(clock, resolver, authority):
    client = HttpClient(clock, resolver, trusting(authority))
    yield client
    await client.close_idle()


@pytest.fixture
def serve(authority, tmp_path):
    """Starts nginx, whose certificate comes from an intermediate authority, and returns its URL."""

    def start(directives="", *, whole_chain=True):
        issued = authority.create_child_ca().issue_cert("news.test")
        chain = issued.cert_chain_pems if whole_chain else issued.cert_chain_pems[:1]
        pem, port = tmp_path / "server.pem", free_port()
        pem.write_bytes(b"".join(part.bytes() for part in (issued.private_key_pem, *chain)))
        block = f"""listen 127.0.0.1:{port} ssl http2; ssl_certificate {pem}; ssl_certificate_key {pem};
            root {tmp_path}; location = / {{ return 200 feed; }} {directives}"""
        servers.enter_context(nginx(block))
        return f"https://news.test:{port}/"

    with ExitStack() as servers:
        yield start


@pytest.mark.parametrize("directive", ["keepalive_timeout 0;", "keepalive_requests 10;"])
async def test_a_server_that_closes_connections_loses_no_request(client, serve, directive):
    url = serve(directive)
    responses = await asyncio.gather(*(client.fetch(Request(url)) for _request in range(50)))
    assert {response.body for response in responses} == {b"feed"}


async def test_unread_bodies_do_not_block_the_host(client, serve, tmp_path):
    (tmp_path / "episode").write_bytes(random.Random(1).randbytes(6 * MEGABYTE))
    url = serve()
    for _download in range(4):
        async with client.stream(Request(url + "episode")) as stream:
            assert stream.head.status == 200
    assert (await client.fetch(Request(url + "episode"))).body == (tmp_path / "episode").read_bytes()


async def test_a_large_upload_goes_through_beside_a_silent_stream(client, serve, publisher):
    def events():
        yield b"hello"
        publisher.closing.wait()

    publisher.serve("/relay/events", events())
    publisher.serve("/relay/register")
    url = serve(f"location /relay/ {{ proxy_pass {publisher.url('')}; proxy_buffering off; }}")
    async with client.stream(Request(url + "relay/events")) as stream:
        assert await anext(stream.chunks) == b"hello"
        listening = asyncio.ensure_future(anext(stream.chunks, None))
        await client.fetch(Request(url + "relay/register", method="POST", body=bytes(300_000)))
        assert not listening.done()
        publisher.closing.set()
        await listening
    assert len(publisher.asked("/relay/register")[0].body) == 300_000


async def test_a_missing_intermediate_certificate(client, serve):
    with raises(ErrorKind.BAD_CERTIFICATE, "leaves out an intermediate"):
        await client.fetch(Request(serve(whole_chain=False)))


@pytest.mark.parametrize(
    "directives",
    [
        "ssl_protocols TLSv1.2; ssl_ciphers ECDHE-ECDSA-AES128-SHA;",
        "ssl_protocols TLSv1; ssl_ciphers DEFAULT:@SECLEVEL=0;",
    ],
)
async def test_old_ciphers(clock, resolver, authority, serve, directives):
    tls = trusting(authority)
    # Python's own default, which some distributions replace with a longer list.
    tls.set_ciphers("@SECLEVEL=2:ECDH+AESGCM:ECDH+CHACHA20:ECDH+AES:DHE+AES:!aNULL:!SHA1")
    with raises(ErrorKind.UNREACHABLE, "no cipher"):
        await HttpClient(clock, resolver, tls).fetch(Request(serve(directives)))
