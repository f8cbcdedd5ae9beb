"""The connection to the store, and all that is particular to SQLite.

The rest of the relay's SQL is in plain functions that take a Connection and run inside one transaction.
"""

import asyncio
import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from gettext import gettext as _
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

from filelock import FileLock
from sqlalchemy import URL, Connection, create_engine, event, insert, select

from towpath.model.trouble import TowpathError, Trouble
from towpath.relay import schema

FILE_NAME = "relay.sqlite"

_P = ParamSpec("_P")
_T = TypeVar("_T")


class Database:
    def __init__(self, folder: Path) -> None:
        path = folder / FILE_NAME
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Parameters include hub secrets, and errors are logged.
        self._reads = create_engine(
            URL.create("sqlite", database=str(path)), hide_parameters=True, connect_args={"timeout": 30}
        )
        event.listen(self._reads, "connect", _configure)
        event.listen(self._reads, "begin", _begin)
        self._writes = self._reads.execution_options(writes=True)
        self._writer = ThreadPoolExecutor(1, "relay-writer")
        self._readers = ThreadPoolExecutor(4, "relay-reader")
        # Two processes that switch a new file to WAL together fail at once instead of waiting.
        with FileLock(folder / "setup.lock"):
            if not path.exists():
                path.touch(mode=0o600)
            with self.transaction() as connection:
                _create(connection)

    def transaction(self) -> AbstractContextManager[Connection]:
        return self._writes.begin()

    async def write(
        self, work: Callable[Concatenate[Connection, _P], _T], *arguments: _P.args, **options: _P.kwargs
    ) -> _T:
        """On disk by the time it returns."""

        def run() -> _T:
            with self.transaction() as connection:
                return work(connection, *arguments, **options)

        return await asyncio.wrap_future(self._writer.submit(run))

    async def read(
        self, work: Callable[Concatenate[Connection, _P], _T], *arguments: _P.args, **options: _P.kwargs
    ) -> _T:
        def run() -> _T:
            with self._reads.begin() as connection:
                return work(connection, *arguments, **options)

        return await asyncio.wrap_future(self._readers.submit(run))

    def close(self) -> None:
        self._writer.shutdown()
        self._readers.shutdown()
        self._reads.dispose()


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    connection.isolation_level = None  # the driver would not begin a transaction for reads
    connection.executescript(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;"
    )


def _begin(connection: Connection) -> None:
    connection.exec_driver_sql(
        "BEGIN IMMEDIATE" if connection.get_execution_options().get("writes") else "BEGIN"
    )


def _create(connection: Connection) -> None:
    schema.metadata.create_all(connection)
    version = connection.scalar(select(schema.relay.c.version))
    if version is None:
        connection.execute(insert(schema.relay).values(version=schema.VERSION, head=0))
    elif version > schema.VERSION:
        raise TowpathError(Trouble.STORE, _("This data folder was written by a newer towpath-relay."))
