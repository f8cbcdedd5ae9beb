"""The open streams. The log is read once for all of them, and a stream that falls behind reads for itself."""

import asyncio
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from sqlalchemy.exc import SQLAlchemyError

from towpath.relay.db.database import RelayDatabase
from towpath.relay.events import event_log
from towpath.relay.events.cursors import Cursor

INBOX_BYTES = 256 * 1024  # or one push, if that is larger


class Listener:
    """Unless it is `behind`, the parcels are all of its reader's events up to `Listeners.position`."""

    def __init__(self, device: str | None) -> None:
        self.device = device
        self.news = asyncio.Event()
        self.dismissed = asyncio.Event()
        self.behind = True
        self._parcels: list[event_log.Parcel] = []
        self._bytes = 0

    def take(self) -> list[event_log.Parcel]:
        parcels, self._parcels, self._bytes = self._parcels, [], 0
        return parcels

    def hand(self, parcel: event_log.Parcel) -> None:
        self._bytes += len(parcel.data)
        if self.behind or (self._parcels and self._bytes > INBOX_BYTES):
            self.leave_behind()
        else:
            self._parcels.append(parcel)
            self.news.set()

    def leave_behind(self) -> None:
        self.take()
        self.behind = True
        self.news.set()


class Listeners:
    def __init__(self, database: RelayDatabase, per_reader: int) -> None:
        self.position = Cursor(0, "", 0)
        self._database = database
        self._per_reader = per_reader
        self._open: dict[int, list[Listener]] = {}

    def __len__(self) -> int:
        return sum(map(len, self._open.values()))

    @contextmanager
    def listen(self, reader_id: int, device: str | None) -> Iterator[Listener]:
        listener = Listener(device)
        theirs = self._open.setdefault(reader_id, [])
        theirs.append(listener)
        # The oldest gives way: it is most likely left over from before a laptop slept.
        for surplus in theirs[: -self._per_reader]:
            surplus.dismissed.set()
        try:
            yield listener
        finally:
            theirs.remove(listener)
            if not theirs:
                del self._open[reader_id]

    async def hand_out(self) -> None:
        """Pass on what the log has gained. Who starts listening meanwhile reads that for itself."""
        while True:
            try:
                news = await self._database.read(event_log.read_round, self.position, self._open)
            except SQLAlchemyError:
                self.dismiss_all()  # heartbeats would tell readers that they need not poll
                raise
            if news.end.tag != self.position.tag:
                self.dismiss_all()
            for parcel, reader_ids in news.parcels:
                for listener in self._of(reader_ids):
                    listener.hand(parcel)
            for listener in self._of(news.notified):
                listener.leave_behind()
            self.position = news.end
            if not news.more:
                return

    def dismiss(self, reader_ids: Iterable[int]) -> None:
        for listener in self._of(reader_ids):
            listener.dismissed.set()

    def dismiss_other_devices(self, reader_id: int, device: str) -> None:
        for listener in self._of([reader_id]):
            if listener.device != device:
                listener.dismissed.set()

    def dismiss_all(self) -> None:
        self.dismiss(self._open)

    def _of(self, reader_ids: Iterable[int]) -> Iterator[Listener]:
        for reader_id in reader_ids:
            yield from self._open.get(reader_id, ())
