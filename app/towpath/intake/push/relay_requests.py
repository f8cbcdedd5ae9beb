"""The requests that the app makes of its relay."""

import asyncio
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from gettext import gettext as _

from towpath import wire
from towpath.intake.push.pairing import Paired
from towpath.model.errors import ErrorKind, TowpathError
from towpath.net.client import HttpClient
from towpath.net.messages import Head, Request

HELLO_SECONDS = 4.0  # a relay says hello at once, so a longer wait means that a proxy is holding it back
CALL_SECONDS = 20.0

Handler = Callable[[wire.Event], Awaitable[None]]


class Buffered(Exception):
    """The stream does not get through as it is sent."""


class RelayRequests:
    def __init__(self, client: HttpClient, paired: Paired) -> None:
        self._client = client
        self._paired = paired

    async def register(
        self, wanted: list[wire.Subscription], *, release: bool = False
    ) -> list[wire.SubscriptionStatus]:
        """Claims the token for this device or, with `release`, leaves it free for another."""
        path = wire.SUBSCRIPTIONS_PATH + (f"?{wire.RELEASE}" if release else "")
        request = self._request(path, {"Content-Type": "application/json"})
        response = await self._client.fetch(
            replace(request, method="PUT", body=wire.encode_wanted(wanted), seconds=CALL_SECONDS)
        )
        with _understood():
            if response.head.status != 200:
                raise _refusal(response.head, response.body)
            return wire.decode_standings(response.body)

    async def probe(self) -> tuple[wire.Hello, bool]:
        """Tries the token, and changes nothing. Returns the hello, and whether the address is private."""
        hellos: list[wire.Hello] = []

        async def keep_hello(event: wire.Event) -> None:
            if isinstance(event, wire.Hello):
                hellos.append(event)

        head = await self._read(f"{wire.POLL_PATH}?wait=0", None, keep_hello)
        with _understood():
            if not hellos:
                raise wire.WireError("no hello")
        return hellos[0], head.private

    async def copy(self, wanted: wire.CachedFeedRequest) -> tuple[wire.CachedFeedResponse, bytes] | None:
        """With its body. None if the relay has no copy of this feed to give."""

        def decode(answer: bytes) -> tuple[wire.CachedFeedResponse, bytes]:
            copy = wire.decode_copy(answer)
            return copy, copy.body() if copy.packed else b""

        request = self._request(wire.COPY_PATH, {"Content-Type": "application/json"})
        response = await self._client.fetch(
            replace(
                request,
                method="POST",
                body=wire.encode_copy_request(wanted),
                seconds=wire.COPY_SECONDS + CALL_SECONDS,
            )
        )
        with _understood():
            if response.head.status == wire.NO_COPY:
                return None
            if response.head.status != 200:
                raise _refusal(response.head, response.body)
            return await asyncio.to_thread(decode, response.body)

    async def stream(self, cursor: str | None, handle: Handler) -> None:
        """Hand over events until the relay ends the stream."""

        async def greeted(event: wire.Event) -> None:
            patience.reschedule(None)
            await handle(event)

        try:
            async with asyncio.timeout(HELLO_SECONDS) as patience:
                await self._read(wire.STREAM_PATH, cursor, greeted)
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
            with _understood():
                if stream.head.status != 200:
                    raise _refusal(stream.head, await _opening(stream.chunks))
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


async def _opening(chunks: AsyncIterator[bytes]) -> bytes:
    body = b""
    async for chunk in chunks:
        body += chunk
        if len(body) > 4096:
            break
    return body


def _refusal(head: Head, body: bytes) -> TowpathError:
    try:
        words = wire.decode_refusal(body)
    except wire.WireError:
        words = _("The relay is not answering at this address ({status}).").format(status=head.status)
    return TowpathError(ErrorKind.NEEDS_PASSWORD if head.status == 401 else ErrorKind.SERVER_ERROR, words)


@contextmanager
def _understood() -> Iterator[None]:
    try:
        yield
    except wire.WireError as error:
        raise TowpathError(
            ErrorKind.WRONG_FORMAT, _("That server does not answer as a Towpath relay.")
        ) from error
