"""Bounded decompression. httpx 0.28 expands each chunk whole, so a decompression bomb could fill memory."""

import struct
import zlib
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress

import brotli

from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.limits import MEGABYTE
from towpath.model.translation import _

ACCEPT_ENCODING = "gzip, br"
_STEP = MEGABYTE


class _Gzip:
    def __init__(self) -> None:
        self._inner = zlib.decompressobj(zlib.MAX_WBITS | 32)  # with a gzip or a zlib header
        self._crc = self._size = 0

    def expand(self, chunk: bytes) -> Iterator[bytes]:
        while not self._inner.eof and (piece := self._inner.decompress(chunk, _STEP)):
            self._crc, self._size = zlib.crc32(piece, self._crc), self._size + len(piece)
            yield piece
            chunk = self._inner.unconsumed_tail

    def finished(self) -> bool:
        """Whether all the data has come. Some servers omit gzip's trailer, so it is supplied to find out."""
        if not self._inner.eof:
            with suppress(zlib.error):
                self._inner.decompress(struct.pack("<II", self._crc, self._size % 2**32))
        return self._inner.eof


class _Deflate(_Gzip):
    """The standard asks for a zlib header, which some servers omit."""

    def __init__(self) -> None:
        super().__init__()
        self._started = False

    def expand(self, chunk: bytes) -> Iterator[bytes]:
        if chunk and not self._started:
            self._started = True
            has_header = chunk[0] == 0x1F or chunk[0] & 0x0F == zlib.DEFLATED  # gzip's or zlib's
            if not has_header:
                self._inner = zlib.decompressobj(-zlib.MAX_WBITS)
        return super().expand(chunk)

    def finished(self) -> bool:
        return self._inner.eof  # raw deflate has no checksum, so a made-up trailer could pass for data


class _Brotli:
    def __init__(self) -> None:
        self._inner = brotli.Decompressor()

    def expand(self, chunk: bytes) -> Iterator[bytes]:
        while piece := self._inner.process(chunk, output_buffer_limit=_STEP):
            yield piece
            chunk = b""

    def finished(self) -> bool:
        return bool(self._inner.is_finished())


_DECODERS: dict[str, type[_Gzip | _Brotli]] = {
    "gzip": _Gzip,
    "x-gzip": _Gzip,
    "deflate": _Deflate,
    "br": _Brotli,
}


def too_large(max_bytes: int) -> TowpathError:
    return TowpathError(
        ErrorKind.TOO_LARGE,
        _("The download is larger than the limit of {size:g} MB.").format(
            size=round(max_bytes / MEGABYTE, 2)
        ),
    )


def cut_short() -> TowpathError:
    return TowpathError(ErrorKind.TRUNCATED, _("The download was cut off before its end."))


async def decoded(raw: AsyncIterator[bytes], encoding: str, max_bytes: int) -> AsyncIterator[bytes]:
    kind = _DECODERS.get(encoding.strip().lower())
    decoder = kind() if kind else None
    received = expanded = 0
    try:
        async for chunk in raw:
            received += len(chunk)
            if received > max_bytes:
                raise too_large(max_bytes)
            for piece in decoder.expand(chunk) if decoder else [chunk]:
                expanded += len(piece)
                if expanded > max_bytes:
                    raise too_large(max_bytes)
                yield piece
    except (zlib.error, brotli.error) as error:
        raise TowpathError(ErrorKind.MALFORMED, _("The server sent damaged compressed data.")) from error
    if decoder and received and not decoder.finished():
        raise cut_short()
