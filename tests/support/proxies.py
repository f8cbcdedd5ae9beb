"""A proxy on loopback that speaks HTTP and SOCKS 5, and leads every name to loopback."""

import asyncio
from contextlib import asynccontextmanager, suppress
from urllib.parse import urlsplit


@asynccontextmanager
async def proxy():
    """Yields its port, and the list of the (protocol, host) that it has been asked for."""
    asked, open_writers = [], []

    async def pump(reader, writer):
        with suppress(ConnectionError):
            while chunk := await reader.read(65536):
                writer.write(chunk)
        writer.close()

    async def serve(reader, writer):
        open_writers.append(writer)
        first, opening = await reader.readexactly(1), b""
        if first == b"\x05":
            await reader.readexactly((await reader.readexactly(1))[0])
            writer.write(b"\x05\x00")
            host = (await reader.readexactly((await reader.readexactly(5))[4])).decode()
            port = int.from_bytes(await reader.readexactly(2))
            writer.write(b"\x05\x00\x00\x01" + bytes(6))
            asked.append(("socks", host))
        else:
            method, target, rest = (first + await reader.readuntil(b"\r\n\r\n")).split(b" ", 2)
            parts = urlsplit(target.decode())
            port, opening = parts.port, b" ".join([method, parts.path.encode(), rest])
            asked.append(("http", parts.hostname))
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
        far_writer.write(opening)
        await asyncio.gather(pump(reader, far_writer), pump(far_reader, writer))

    async with await asyncio.start_server(serve, "127.0.0.1", 0) as server:
        yield server.sockets[0].getsockname()[1], asked
        for writer in open_writers:
            writer.close()
