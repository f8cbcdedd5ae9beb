"""Fetches feeds and SUP documents, sharing the hosts' pauses with the relay's other processes."""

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
    def __init__(self, context: RelayContext, http: HttpClient) -> None:
        self.workers = Workers(PARSERS, PARSE_SECONDS)
        self._context = context
        self._http = http
        self._unsaved_pauses: dict[str, datetime] = {}
        http.pauses.on_pause = self._unsaved_pauses.__setitem__

    async def fetch(self, url: str, validators: Validators) -> Response:
        """Fetch `url`, unless its host is paused.

        A paused host fails with the same error, and after the same delay, as the request that paused it.
        Otherwise a client could tell that another client's feed is on that host.
        """
        database, host, loop = self._context.database, host_of(url), asyncio.get_running_loop()
        started = loop.time()
        if pause := await database.read(host_pauses.find, host_pauses.Role.PUBLISHER, host):
            until, took = pause
            self._http.pauses.restore({host: datetime.fromtimestamp(until, UTC)})
            if until > self._context.now():
                await asyncio.sleep(took)
        request = Request(
            url,
            self._context.settings.allow_private,
            headers=feed_headers(validators, deltas=False),  # a cached feed has to be whole
            max_bytes=wire.PUSH_BYTES,
            seconds=FETCH_SECONDS,
        )
        try:
            response = await self._http.fetch(request)
        finally:
            now, took = self._context.now(), loop.time() - started
            while self._unsaved_pauses:
                host, moment = self._unsaved_pauses.popitem()
                await database.write(
                    host_pauses.save, host_pauses.Role.PUBLISHER, host, moment.timestamp(), now, took
                )
        host = host_of(response.head.url)
        if response.head.status >= 400 and (resume := self._http.pauses.until(host)):
            raise HostPaused(host, resume)
        return response
