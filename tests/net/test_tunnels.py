"""HTTPS through an HTTP or HTTPS proxy that wants a password."""

import asyncio
from base64 import b64encode
from contextlib import asynccontextmanager, suppress

import pytest

from tests.support import tls
from tests.support.errors import raises
from towpath.model.errors import ErrorKind
from towpath.net.client import HttpClient
from towpath.net.messages import Request


async def pump(reader, writer):
    with suppress(OSError):
        while chunk := await reader.read(65536):
            writer.write(chunk)
    writer.close()


@asynccontextmanager
async def tunnel(context):
    """Yields the port of a proxy that leads every name to loopback."""
    serving = []

    async def serve(reader, writer):
        serving.append(asyncio.current_task())
        head = await reader.readuntil(b"\r\n\r\n")
        if b"Proxy-Authorization: Basic " + b64encode(b"ada:p@ss") not in head:
            writer.write(b"HTTP/1.1 407 Who\r\nContent-Length: 0\r\n\r\n")
            writer.close()
            return
        far_reader, far_writer = await asyncio.open_connection(
            "127.0.0.1", int(head.split()[1].split(b":")[1])
        )
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        await asyncio.gather(pump(reader, far_writer), pump(far_reader, writer))

    async with await asyncio.start_server(serve, "127.0.0.1", 0, ssl=context) as server:
        yield server.sockets[0].getsockname()[1]
        await asyncio.gather(*serving)


@pytest.mark.parametrize("scheme", ["http", "https"])
async def test_the_password_is_sent_and_the_publishers_certificate_is_checked(
    scheme, clock, resolver, make_publisher
):
    server, trusting = tls.contexts("news.test", "proxy.test")
    publisher, client = make_publisher(tls=server), HttpClient(clock, resolver, trusting)
    request = Request(publisher.serve("/", "hello", host="news.test"))
    async with tunnel(server if scheme == "https" else None) as port:
        client.proxy = f"{scheme}://ada:wrong@proxy.test:{port}"
        with raises(ErrorKind.PROXY):
            await client.fetch(request)
        client.proxy = f"{scheme}://ada:p%40ss@proxy.test:{port}"
        assert (await client.fetch(request)).body == b"hello"
        with raises(ErrorKind.BAD_CERTIFICATE):
            await client.fetch(Request(publisher.url(host="other.test")))
        await client.close_idle()


async def test_the_proxys_certificate_is_checked(clock, resolver, publisher):
    server, trusting = tls.contexts("proxy.test")
    client = HttpClient(clock, resolver, trusting)
    async with tunnel(server) as port:
        client.proxy = f"https://ada:p%40ss@impostor.test:{port}"
        with raises(ErrorKind.BAD_CERTIFICATE):
            await client.fetch(Request(publisher.url(host="news.test")))
