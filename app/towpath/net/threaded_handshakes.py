"""TLS handshakes on a worker thread, for Windows and macOS.

There truststore has the system verify the certificate during the handshake, and the system may take seconds
to download a missing intermediate. anyio 4 runs handshakes on the event loop, which would freeze the window.
"""

# ruff: noqa: ASYNC109 (the signatures are httpcore's)

import asyncio
import ssl
from typing import Any

import anyio.to_thread
import httpcore
import truststore

_READ_BYTES = 65_536


class ThreadedHandshakes(httpcore.AsyncNetworkStream):
    """Passes a stream's bytes on unchanged, and replaces only its `start_tls`."""

    def __init__(self, stream: httpcore.AsyncNetworkStream) -> None:
        self._stream = stream

    async def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        return await self._stream.read(max_bytes, timeout)

    async def write(self, buffer: bytes, timeout: float | None = None) -> None:
        await self._stream.write(buffer, timeout)

    async def aclose(self) -> None:
        await self._stream.aclose()

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)

    async def start_tls(
        self, ssl_context: ssl.SSLContext, server_hostname: str | None = None, timeout: float | None = None
    ) -> httpcore.AsyncNetworkStream:
        # truststore 0.10.5 locks a context while it verifies, so with a shared one every host would wait.
        own_context = truststore.SSLContext(ssl_context.protocol)
        own_context.set_alpn_protocols(["http/1.1"])
        try:
            secured = _TlsStream(self, own_context, server_hostname)
            async with asyncio.timeout(timeout):
                await secured.handshake()
        except BaseException as error:
            await self.aclose()
            if isinstance(error, TimeoutError):
                raise httpcore.ConnectTimeout from error
            if isinstance(error, OSError | httpcore.NetworkError):
                raise httpcore.ConnectError from error
            raise
        return secured


class _TlsStream(ThreadedHandshakes):
    """TLS over another stream. Behind an HTTPS proxy, that stream is one of these too."""

    def __init__(
        self, stream: httpcore.AsyncNetworkStream, context: ssl.SSLContext, host: str | None
    ) -> None:
        super().__init__(stream)
        self._incoming, self._outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        self._tls = context.wrap_bio(self._incoming, self._outgoing, server_hostname=host)

    async def handshake(self) -> None:
        while True:
            try:
                await anyio.to_thread.run_sync(self._tls.do_handshake, abandon_on_cancel=True)
            except ssl.SSLWantReadError:
                await self._receive(None)
            else:
                return await self._send(None)

    async def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        while True:
            try:
                return self._tls.read(max_bytes)
            except ssl.SSLWantReadError:
                await self._receive(timeout)
            except ssl.SSLEOFError:  # many servers hang up without TLS's closing message
                return b""
            except ssl.SSLError as error:
                raise httpcore.ReadError from error

    async def write(self, buffer: bytes, timeout: float | None = None) -> None:
        try:
            self._tls.write(buffer)
        except ssl.SSLError as error:
            raise httpcore.WriteError from error
        await self._send(timeout)

    async def _send(self, timeout: float | None) -> None:
        await self._stream.write(self._outgoing.read(), timeout)

    async def _receive(self, timeout: float | None) -> None:
        await self._send(timeout)
        if received := await self._stream.read(_READ_BYTES, timeout):
            self._incoming.write(received)
        else:
            self._incoming.write_eof()
