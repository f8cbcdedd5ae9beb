"""Runs transactions on worker threads. sqlite.py and postgres.py hold all that differs between the two.

The rest of the relay's SQL is in plain functions that take a Connection and run inside one transaction. On
both databases a read sees one snapshot, and writes are serialised across all processes.
"""

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractAsyncContextManager, AbstractContextManager
from typing import Concatenate, Generic, ParamSpec, Protocol, TypeVar

from sqlalchemy import Connection, insert, select

from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.translation import _
from towpath.relay.db import schema

_P = ParamSpec("_P")
_T = TypeVar("_T")
_Item = TypeVar("_Item")
_BATCH = 500


class Backend(Protocol):
    name: str  # for messages, so with no password

    def is_set_up(self) -> bool: ...

    def setting_up(self) -> AbstractContextManager[object]: ...

    def reading(self) -> AbstractContextManager[Connection]: ...

    def writing(self) -> AbstractContextManager[Connection]: ...

    def serving(
        self, first: Callable[[], Awaitable[None]], changed: asyncio.Event
    ) -> AbstractAsyncContextManager[None]:
        """Register as a server. Calls `first` if no other runs, and sets `changed` when another writes."""

    def unserved(self) -> AbstractContextManager[None]:
        """Keep servers from starting meanwhile. Raises TowpathError if one is running."""

    def renumber(self, connection: Connection) -> None:
        """Move the id sequences past rows that were inserted with explicit ids."""

    def close(self) -> None: ...


class RelayDatabase:
    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self.changed = asyncio.Event()
        self._writer = ThreadPoolExecutor(1, "relay-writer")
        self._read_pool = ThreadPoolExecutor(4, "relay-reader")
        with backend.setting_up(), self.transaction() as connection:
            _create(connection)

    def transaction(self) -> AbstractContextManager[Connection]:
        return self.backend.writing()

    async def write(
        self, work: Callable[Concatenate[Connection, _P], _T], *arguments: _P.args, **options: _P.kwargs
    ) -> _T:
        """Run `work` in a transaction, which is on disk by the time this returns."""

        def run() -> _T:
            with self.transaction() as connection:
                return work(connection, *arguments, **options)

        try:
            return await asyncio.wrap_future(self._writer.submit(run))
        finally:
            self.changed.set()

    async def read(
        self, work: Callable[Concatenate[Connection, _P], _T], *arguments: _P.args, **options: _P.kwargs
    ) -> _T:
        def run() -> _T:
            with self.backend.reading() as connection:
                return work(connection, *arguments, **options)

        return await asyncio.wrap_future(self._read_pool.submit(run))

    def close(self) -> None:
        self._writer.shutdown()
        self._read_pool.shutdown()
        self.backend.close()


class Batched(Generic[_Item, _T]):
    """Batches the calls that arrive while one is running, so that they share a transaction."""

    def __init__(self, work: Callable[[list[_Item]], Awaitable[Sequence[_T]]]) -> None:
        self._work = work
        self._waiting: list[tuple[_Item, asyncio.Future[_T]]] = []
        self._working: asyncio.Task[None] | None = None

    async def __call__(self, item: _Item) -> _T:
        answer: asyncio.Future[_T] = asyncio.get_running_loop().create_future()
        self._waiting.append((item, answer))
        if self._working is None or self._working.done():
            self._working = asyncio.create_task(self._drain())
        return await answer

    async def _drain(self) -> None:
        while batch := self._waiting[:_BATCH]:
            del self._waiting[:_BATCH]
            try:
                results = await self._work([item for item, _answer in batch])
            except Exception as error:
                for _item, answer in batch:
                    if not answer.done():
                        answer.set_exception(error)
            else:
                for (_item, answer), result in zip(batch, results, strict=True):
                    if not answer.done():
                        answer.set_result(result)


def _create(connection: Connection) -> None:
    schema.metadata.create_all(connection)
    version = connection.scalar(select(schema.relay.c.version))
    if version is None:
        connection.execute(
            insert(schema.relay).values(version=schema.VERSION, head=0, seal=secrets.token_bytes(32))
        )
    elif version > schema.VERSION:
        raise TowpathError(ErrorKind.STORE, _("This data was written by a newer towpath-relay."))
