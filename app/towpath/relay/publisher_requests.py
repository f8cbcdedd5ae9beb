"""The relay's own fetches: with the app's client and manners, and read in worker processes."""

import asyncio
from datetime import UTC, datetime

from towpath import wire
from towpath.model.polling import Validators
from towpath.net.client import HttpClient
from towpath.net.conditional import feed_headers
from towpath.net.messages import Request, Response
from towpath.net.rate_limits import HostPaused, host_of
from towpath.relay.context import RelayContext
from towpath.relay.db import host_pauses
from towpath.workers import Workers

FETCH_SECONDS = 20.0
PARSE_SECONDS = 20.0
PARSERS = 2


class Publishers:
    def __init__(self, context: RelayContext, client: HttpClient) -> None:
        self.workers = Workers(PARSERS, PARSE_SECONDS)
        self._context = context
        self._client = client
        self._unsaved_pauses: dict[str, datetime] = {}
        client.pauses.on_pause = self._unsaved_pauses.__setitem__

    async def fetch(self, url: str, validators: Validators) -> Response:
        """A paused host is not asked. Yet it is as slow to refuse as if it were, and in the same words."""
        database, host, loop = self._context.database, host_of(url), asyncio.get_running_loop()
        started = loop.time()
        if pause := await database.read(host_pauses.find, host_pauses.Role.PUBLISHER, host):
            until, took = pause
            self._client.pauses.restore({host: datetime.fromtimestamp(until, UTC)})
            if until > self._context.now():
                await asyncio.sleep(took)
        request = Request(
            url,
            self._context.settings.allow_private,
            headers=feed_headers(validators, deltas=False),  # a copy has to be whole
            max_bytes=wire.PUSH_BYTES,
            seconds=FETCH_SECONDS,
        )
        try:
            response = await self._client.fetch(request)
        finally:
            now, took = self._context.now(), loop.time() - started
            while self._unsaved_pauses:
                host, moment = self._unsaved_pauses.popitem()
                await database.write(
                    host_pauses.save, host_pauses.Role.PUBLISHER, host, moment.timestamp(), now, took
                )
        host = host_of(response.head.url)
        if response.head.status >= 400 and (resume := self._client.pauses.until(host)):
            raise HostPaused(host, resume)
        return response

    def close(self) -> None:
        self.workers.close()
