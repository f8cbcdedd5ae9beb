"""Helpers for the relay's endpoints: error responses, bearer tokens and bounded uploads."""

import asyncio
import math
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from tempfile import SpooledTemporaryFile
from typing import IO

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse

from towpath.model.limits import MEGABYTE
from towpath.model.translation import _
from towpath.relay.limits import UPLOAD_SECONDS

NO_STORE_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
_IN_MEMORY_BYTES = 256 * 1024


def text(words: str, status: int = 200) -> PlainTextResponse:
    return PlainTextResponse(words, status, NO_STORE_HEADERS)


def too_many(wait: float) -> HTTPException:
    return HTTPException(
        429, _("Too many requests. Try again shortly."), {"Retry-After": str(math.ceil(wait))}
    )


def bearer(request: Request) -> str:
    scheme, _space, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def whole_number(words: str) -> int | None:
    """Parse an untrusted number, capped so that it can be added to a time."""
    return int(min(float(words), 10**10)) if words.isascii() and words.isdigit() else None


def is_large(upload: IO[bytes]) -> bool:
    size = upload.seek(0, os.SEEK_END)
    upload.seek(0)
    return size > _IN_MEMORY_BYTES


@asynccontextmanager
async def upload(request: Request, limit: int) -> AsyncIterator[IO[bytes]]:
    """Yield the request's body. A large one is spooled to disk, so that slow senders cannot fill memory."""
    if (whole_number(request.headers.get("content-length", "")) or 0) > limit:
        raise _too_large(limit)
    with SpooledTemporaryFile(_IN_MEMORY_BYTES) as file:
        try:
            async with asyncio.timeout(UPLOAD_SECONDS):
                async for chunk in request.stream():
                    file.write(chunk)
                    if file.tell() > limit:
                        raise _too_large(limit)
        except (TimeoutError, ClientDisconnect):
            raise HTTPException(408, _("The body did not arrive in time.")) from None
        file.seek(0)
        yield file


def _too_large(limit: int) -> HTTPException:
    return HTTPException(413, _("The body is larger than {limit} MB.").format(limit=limit // MEGABYTE))
