"""Tracks the open streams. The log is read once for all of them; one that falls behind reads for itself."""

import asyncio
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from sqlalchemy.exc import SQLAlchemyError

from towpath.relay.db.database import RelayDatabase
from towpath.relay.events import event_log
from towpath.relay.events.cursors import Cursor

INBOX_BYTES = 256 * 1024  # or one push, if that is larger


class Listener:
    """One stream's queue. Unless `behind`, it has all of its client's events up to `Listeners.position`."""

    def __init__(self, device: str | None) -> None:
        self.device = device
        self.woken = asyncio.Event()
        self.disconnected = asyncio.Event()
        self.behind = True
        self._events: list[event_log.EncodedEvent] = []
        self._bytes = 0

    def drain(self) -> list[event_log.EncodedEvent]:
        events, self._events, self._bytes = self._events, [], 0
        return events

    def enqueue(self, event: event_log.EncodedEvent) -> None:
        self._bytes += len(event.data)
        if self.behind or (self._events and self._bytes > INBOX_BYTES):
            self.mark_behind()
        else:
            self._events.append(event)
            self.woken.set()

    def mark_behind(self) -> None:
        self.drain()
        self.behind = True
        self.woken.set()


class Listeners:
    def __init__(self, database: RelayDatabase, per_client: int) -> None:
        self.position = Cursor(0, "", 0)
        self._database = database
        self._per_client = per_client
        self._open: dict[int, list[Listener]] = {}

    def __len__(self) -> int:
        return sum(map(len, self._open.values()))

    @contextmanager
    def listen(self, client_id: int, device: str | None) -> Iterator[Listener]:
        listener = Listener(device)
        theirs = self._open.setdefault(client_id, [])
        theirs.append(listener)
        # Close the oldest, which is most likely left over from before a laptop slept.
        for surplus in theirs[: -self._per_client]:
            surplus.disconnected.set()
        try:
            yield listener
        finally:
            theirs.remove(listener)
            if not theirs:
                del self._open[client_id]

    async def broadcast(self) -> None:
        """Queue the log's new events. A stream that opens meanwhile reads them for itself."""
        while True:
            try:
                page = await self._database.read(event_log.read_broadcast, self.position, self._open)
            except SQLAlchemyError:
                self.disconnect_all()  # heartbeats would tell clients that they need not poll
                raise
            if page.end.tag != self.position.tag:
                self.disconnect_all()
            for event, client_ids in page.events:
                for listener in self._of(client_ids):
                    listener.enqueue(event)
            for listener in self._of(page.notified):
                listener.mark_behind()
            self.position = page.end
            if not page.more:
                return

    def disconnect(self, client_ids: Iterable[int]) -> None:
        for listener in self._of(client_ids):
            listener.disconnected.set()

    def disconnect_other_devices(self, client_id: int, device: str) -> None:
        for listener in self._of([client_id]):
            if listener.device != device:
                listener.disconnected.set()

    def disconnect_all(self) -> None:
        self.disconnect(self._open)

    def _of(self, client_ids: Iterable[int]) -> Iterator[Listener]:
        for client_id in client_ids:
            yield from self._open.get(client_id, ())
