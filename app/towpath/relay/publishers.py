"""The relay's own fetches: with the app's client and manners, and read in worker processes."""

from datetime import UTC, datetime

from towpath import wire
from towpath.model.polling import Validators
from towpath.net.client import HttpClient
from towpath.net.conditional import feed_headers
from towpath.net.manners import host_of
from towpath.net.messages import Request, Response
from towpath.relay import pauses
from towpath.relay.context import Context
from towpath.workers import Workers

FETCH_SECONDS = 20.0
PARSE_SECONDS = 20.0
PARSERS = 2


class Publishers:
    def __init__(self, context: Context, client: HttpClient) -> None:
        self.workers = Workers(PARSERS, PARSE_SECONDS)
        self._context = context
        self._client = client
        self._unsaved_pauses: dict[str, datetime] = {}
        client.pauses.on_pause = self._unsaved_pauses.__setitem__

    async def fetch(self, url: str, validators: Validators) -> Response:
        database, host = self._context.database, host_of(url)
        if until := await database.read(pauses.until, pauses.Role.PUBLISHER, host):
            self._client.pauses.restore({host: datetime.fromtimestamp(until, UTC)})
        request = Request(
            url,
            self._context.settings.allow_private,
            headers=feed_headers(validators, deltas=False),  # a copy has to be whole
            max_bytes=wire.PUSH_BYTES,
            seconds=FETCH_SECONDS,
        )
        try:
            return await self._client.fetch(request)
        finally:
            while self._unsaved_pauses:
                host, moment = self._unsaved_pauses.popitem()
                await database.write(
                    pauses.save, pauses.Role.PUBLISHER, host, moment.timestamp(), self._context.now()
                )

    def close(self) -> None:
        self.workers.close()
