"""A last-in, first-out semaphore. The latest request is for the image that is on screen."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class LatestFirst:
    def __init__(self, overall: int, per_group: int) -> None:
        self._overall = overall
        self._per_group = per_group
        self._active: Counter[str] = Counter()
        self._waiting: dict[asyncio.Event, str] = {}

    @asynccontextmanager
    async def slot(self, group: str = "") -> AsyncIterator[None]:
        admitted = asyncio.Event()
        self._waiting[admitted] = group
        self._admit()
        try:
            await admitted.wait()
            yield
        finally:
            if admitted.is_set():
                self._active -= Counter([group])
                self._admit()
            else:
                del self._waiting[admitted]

    def _admit(self) -> None:
        for admitted, group in reversed(list(self._waiting.items())):
            if self._active.total() == self._overall:
                return
            if self._active[group] < self._per_group:
                self._active[group] += 1
                del self._waiting[admitted]
                admitted.set()
