"""One writer thread and a few readers, each with its own connection. No SQL runs on the event loop."""

import asyncio
import sqlite3
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from gettext import gettext as _
from pathlib import Path
from typing import Concatenate, ParamSpec, Self, TypeVar

from filelock import FileLock

from towpath.model.trouble import TowpathError, Trouble
from towpath.store.migrations import checked_version, migrate
from towpath.store.schema import MIGRATIONS

Connection = sqlite3.Connection
P = ParamSpec("P")
T = TypeVar("T")

READERS = 2
BUSY_SECONDS = 60
STEPS_BETWEEN_LOOKS = 10_000  # of SQLite's machine, at whether a write is still wanted


class Database:
    """Each call takes a function of a connection, and runs it in one transaction."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._writer = ThreadPoolExecutor(1, "store-writer")
        self._readers = ThreadPoolExecutor(READERS, "store-reader")
        self._thread = threading.local()
        self._connections: list[Connection] = []

    @classmethod
    async def open(cls, path: Path, migrations: Sequence[str] = MIGRATIONS) -> Self:
        database = cls(path)
        try:
            await database._run(database._writer, partial(database._prepare, migrations))
        except BaseException:
            await database.close()
            raise
        return database

    async def read(
        self, query: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        def transaction(db: Connection) -> T:
            db.execute("BEGIN")
            try:
                return query(db, *args, **kwargs)
            finally:
                db.rollback()

        return await self._run(self._readers, transaction)

    async def write(
        self, change: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """For what can be fetched again: safe from a crash, though a power cut may take back the latest.

        Cancelling it rolls it back, so that a huge feed does not hold up Quit.
        """
        cancelled = threading.Event()

        def unless_cancelled(db: Connection) -> T:
            db.set_progress_handler(cancelled.is_set, STEPS_BETWEEN_LOOKS)
            try:
                return change(db, *args, **kwargs)
            finally:
                db.set_progress_handler(None, 0)

        try:
            return await self._write("NORMAL", unless_cancelled)
        finally:
            cancelled.set()

    async def save(
        self, change: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """For the user's own changes: on the disk before this returns."""
        return await self._write("FULL", lambda db: change(db, *args, **kwargs))

    async def close(self) -> None:
        def finish() -> None:
            self._readers.shutdown(cancel_futures=True)
            self._writer.shutdown()
            for connection in self._connections:
                connection.close()

        await asyncio.to_thread(finish)

    async def _write(self, synchronous: str, change: Callable[[Connection], T]) -> T:
        def transaction(db: Connection) -> T:
            db.execute(f"PRAGMA synchronous = {synchronous}")
            db.execute("BEGIN IMMEDIATE")
            with db:
                return change(db)

        return await self._run(self._writer, transaction)

    async def _run(self, threads: ThreadPoolExecutor, work: Callable[[Connection], T]) -> T:
        try:
            return await asyncio.wrap_future(threads.submit(lambda: work(self._connection())))
        except (sqlite3.DatabaseError, OSError) as error:
            words = _("The library at {path} cannot be used: {cause}.")
            raise TowpathError(Trouble.STORE, words.format(path=self._path, cause=error)) from error

    def _connection(self) -> Connection:
        if not hasattr(self._thread, "db"):
            db = sqlite3.connect(self._path, BUSY_SECONDS, isolation_level=None, check_same_thread=False)
            db.row_factory = sqlite3.Row
            self._thread.db = db
            self._connections.append(db)
        connection: Connection = self._thread.db
        return connection

    def _prepare(self, migrations: Sequence[str], db: Connection) -> None:
        # SQLite does not wait its turn when two processes switch one new file to WAL.
        with FileLock(self._path.with_suffix(".opening")):
            checked_version(db, migrations)
            db.execute("PRAGMA journal_mode = WAL")
            migrate(db, migrations)
        db.execute("PRAGMA foreign_keys = ON")
