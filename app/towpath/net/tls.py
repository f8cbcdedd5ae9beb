"""A TLS context with the certificates that the system trusts."""

import asyncio
import ssl
import sys
from math import inf

import truststore

SYSTEM_VERIFIES = sys.platform in ("win32", "darwin")  # elsewhere OpenSSL verifies certificates
FRESH_SECONDS = 10  # so that an authority which the user has just installed needs no restart


class SystemTls:
    def __init__(self) -> None:
        self._context: ssl.SSLContext = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        self._read_at = -inf
        self._reading = asyncio.Lock()

    async def context(self) -> ssl.SSLContext:
        """Return a client context that checks the certificate and the host name."""
        if SYSTEM_VERIFIES:
            return self._context
        async with self._reading:
            now = asyncio.get_running_loop().time()
            if now - self._read_at > FRESH_SECONDS:
                self._context = await asyncio.to_thread(_openssl_context)
                self._read_at = now
        return self._context


def _openssl_context() -> ssl.SSLContext:
    """The standard context that truststore sets up for a connection, with the system's certificates in it.

    On Linux, truststore 0.10.5 only finds the certificates and leaves the checks to OpenSSL. It parses them
    again for each connection, which costs more than the rest of checking a feed, so one context is reused.
    """
    system = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    return system.wrap_bio(ssl.MemoryBIO(), ssl.MemoryBIO(), server_hostname="localhost").context
