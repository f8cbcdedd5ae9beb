"""The requests that the app makes of its relay."""

import asyncio
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from towpath import wire
from towpath.intake.push.pairing import Paired
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.translation import _
from towpath.net.client import HttpClient
from towpath.net.messages import Head, Request

HELLO_SECONDS = 4.0  # a relay sends its hello at once, so a longer wait means that a proxy buffers it
CALL_SECONDS = 20.0

Handler = Callable[[wire.Event], Awaitable[None]]


class Buffered(Exception):
    """A proxy is buffering the stream, so the caller must use long polling."""


class RelayRequests:
    def __init__(self, client: HttpClient, paired: Paired) -> None:
        self._client = client
        self._paired = paired

    async def register(
        self, wanted: list[wire.Subscription], *, release: bool = False
    ) -> list[wire.SubscriptionStatus]:
        """Replace our subscriptions and claim the token for this device. `release` frees the token."""
        path = wire.SUBSCRIPTIONS_PATH + (f"?{wire.RELEASE}" if release else "")
        request = self._request(path, {"Content-Type": "application/json"})
        response = await self._client.fetch(
            replace(request, method="PUT", body=wire.encode_subscriptions(wanted), seconds=CALL_SECONDS)
        )
        with _translating_wire_errors():
            if response.head.status != 200:
                raise _status_error(response.head, response.body)
            return wire.decode_statuses(response.body)

    async def probe(self) -> tuple[wire.Hello, bool]:
        """Test the token. Return the relay's hello, and whether the relay is on a private network."""
        hellos: list[wire.Hello] = []

        async def collect_hello(event: wire.Event) -> None:
            if isinstance(event, wire.Hello):
                hellos.append(event)

        head = await self._read(f"{wire.POLL_PATH}?wait=0", None, collect_hello)
        with _translating_wire_errors():
            if not hellos:
                raise wire.WireError("no hello")
        return hellos[0], head.on_private_network

    async def cached_feed(
        self, wanted: wire.CachedFeedRequest
    ) -> tuple[wire.CachedFeedResponse, bytes] | None:
        """Return the cached feed and its body, or None if the relay does not have it."""

        def decode(answer: bytes) -> tuple[wire.CachedFeedResponse, bytes]:
            cached = wire.decode_cached_feed(answer)
            return cached, cached.body() if cached.packed else b""

        request = self._request(wire.CACHED_FEED_PATH, {"Content-Type": "application/json"})
        response = await self._client.fetch(
            replace(
                request,
                method="POST",
                body=wire.encode_cached_feed_request(wanted),
                seconds=wire.CACHED_FEED_SECONDS + CALL_SECONDS,
            )
        )
        with _translating_wire_errors():
            if response.head.status == wire.NO_CACHED_FEED:
                return None
            if response.head.status != 200:
                raise _status_error(response.head, response.body)
            return await asyncio.to_thread(decode, response.body)

    async def stream(self, cursor: str | None, handle: Handler) -> None:
        """Pass each event to `handle` until the relay ends the stream."""

        async def handle_without_timeout(event: wire.Event) -> None:
            timeout.reschedule(None)
            await handle(event)

        try:
            async with asyncio.timeout(HELLO_SECONDS) as timeout:
                await self._read(wire.STREAM_PATH, cursor, handle_without_timeout)
        except TimeoutError:
            raise Buffered from None

    async def poll(self, cursor: str | None, handle: Handler, wait: int = wire.POLL_SECONDS) -> None:
        await self._read(f"{wire.POLL_PATH}?wait={wait}", cursor, handle)

    async def _read(self, path: str, cursor: str | None, handle: Handler) -> Head:
        # A compressor holds bytes back, just as a buffering proxy does.
        headers = {"Accept": "text/event-stream", "Accept-Encoding": "identity"}
        request = self._request(path, headers | ({wire.CURSOR_HEADER: cursor} if cursor else {}))
        decoder, heard = wire.EventDecoder(), False
        async with self._client.stream(replace(request, max_bytes=sys.maxsize)) as stream:
            with _translating_wire_errors():
                if stream.head.status != 200:
                    raise _status_error(stream.head, await _start_of_body(stream.chunks))
                async for chunk in stream.chunks:
                    for event in decoder.feed(chunk):
                        heard = True
                        await handle(event)
                if not heard:
                    raise wire.WireError("no events")
        return stream.head

    def _request(self, path: str, headers: dict[str, str]) -> Request:
        return Request(
            self._paired.url + path,
            allow_private=True,
            allow_public=self._paired.url.startswith("https://"),
            headers=wire.authorization(self._paired.token)
            | {wire.DEVICE_HEADER: self._paired.device}
            | headers,
            follow_redirects=False,
            max_bytes=wire.MESSAGE_BYTES,
            seconds=None,
            silence_seconds=wire.POLL_SECONDS + wire.HEARTBEAT_SECONDS,
            polite=False,
        )


async def _start_of_body(chunks: AsyncIterator[bytes]) -> bytes:
    body = b""
    async for chunk in chunks:
        body += chunk
        if len(body) > 4096:
            break
    return body


def _status_error(head: Head, body: bytes) -> TowpathError:
    try:
        words = wire.decode_error(body)
    except wire.WireError:
        words = _("The relay is not answering at this address ({status}).").format(status=head.status)
    return TowpathError(ErrorKind.NEEDS_PASSWORD if head.status == 401 else ErrorKind.SERVER_ERROR, words)


@contextmanager
def _translating_wire_errors() -> Iterator[None]:
    try:
        yield
    except wire.WireError as error:
        raise TowpathError(
            ErrorKind.WRONG_FORMAT, _("That server does not answer as a Towpath relay.")
        ) from error
