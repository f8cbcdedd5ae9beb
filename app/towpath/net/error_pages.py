"""Reads the page that comes with a 429, which tells a rate limit from a bot wall."""

import asyncio
from contextlib import suppress

from towpath.model.errors import TowpathError
from towpath.net.messages import Response, Stream
from towpath.net.status_errors import bot_wall

ERROR_PAGE_BYTES = 65536
ERROR_PAGE_SECONDS = 2.0


async def with_429_page(stream: Stream) -> Response:
    """Return the response with the start of its body if it is a 429. Any other body is left unread."""
    page = bytearray()
    if stream.head.status == 429:
        with suppress(TowpathError, TimeoutError):  # a 429 with a broken body is still a 429
            async with asyncio.timeout(ERROR_PAGE_SECONDS):
                async for chunk in stream.chunks:
                    page += chunk
                    if len(page) > ERROR_PAGE_BYTES:
                        break
    return Response(stream.head, bytes(page))


def is_wall_without_wait(response: Response) -> bool:
    """Whether this is a bot wall's 429 that names no wait. It says nothing about the host's quota."""
    head = response.head
    return head.status == 429 and "retry-after" not in head.headers and bot_wall(response) is not None
