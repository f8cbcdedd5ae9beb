"""Compresses a story's body for storage."""

import zlib


def compress(html: str) -> bytes:
    return zlib.compress(html.encode(), level=1) if html else b""


def decompress(packed: bytes | None) -> str:
    return zlib.decompress(packed).decode() if packed else ""
