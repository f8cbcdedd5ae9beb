"""The certificates that the system trusts."""

import asyncio
import ssl
import sys
from math import inf

import truststore

FRESH_SECONDS = 10  # so that an authority which the user has just installed needs no restart


class Trust:
    def __init__(self) -> None:
        self._system = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        self._read_at = -inf
        self._reading = asyncio.Lock()

    async def context(self, *, needed: bool) -> ssl.SSLContext:
        """httpx wants one even for plain HTTP, where it is not `needed`."""
        if sys.platform in ("win32", "darwin") or not needed:
            return self._system
        # Here truststore only finds the certificates, but it parses them all again for each connection,
        # which costs more than all the rest of checking a feed. The context inside it keeps them.
        async with self._reading:
            now = asyncio.get_running_loop().time()
            if now - self._read_at > FRESH_SECONDS:
                self._system = await asyncio.to_thread(_loaded)
                self._read_at = now
        return self._system._ctx


def _loaded() -> truststore.SSLContext:
    system = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    system.wrap_bio(ssl.MemoryBIO(), ssl.MemoryBIO(), server_hostname="localhost")
    return system
