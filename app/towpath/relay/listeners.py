"""The open streams. They are only woken, never handed events, so a slow one holds no queue."""

import asyncio
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class Listener:
    def __init__(self) -> None:
        self.news = asyncio.Event()
        self.dismissed = asyncio.Event()


class Listeners:
    def __init__(self, per_reader: int) -> None:
        self._per_reader = per_reader
        self._open: dict[int, list[Listener]] = {}

    def __len__(self) -> int:
        return sum(map(len, self._open.values()))

    @contextmanager
    def listen(self, reader_id: int) -> Iterator[Listener]:
        listener = Listener()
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

    def wake(self, reader_ids: Iterable[int]) -> None:
        for listener in self._of(reader_ids):
            listener.news.set()

    def dismiss(self, reader_ids: Iterable[int]) -> None:
        for listener in self._of(reader_ids):
            listener.dismissed.set()

    def dismiss_all(self) -> None:
        self.dismiss(self._open)

    def _of(self, reader_ids: Iterable[int]) -> Iterator[Listener]:
        for reader_id in reader_ids:
            yield from self._open.get(reader_id, ())
