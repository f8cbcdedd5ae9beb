"""A relay's data in one file, for one server process."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import AbstractContextManager, asynccontextmanager, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from sqlalchemy import URL, Connection, create_engine, event

from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.translation import _

FILE_NAME = "relay.sqlite"


class Sqlite:
    def __init__(self, folder: Path) -> None:
        self.name = str(folder)
        self._file = folder / FILE_NAME
        # Parameters include hub secrets, and errors are logged.
        self._engine = create_engine(
            URL.create("sqlite", database=str(self._file)), hide_parameters=True, connect_args={"timeout": 30}
        )
        event.listen(self._engine, "connect", _configure)

    def is_set_up(self) -> bool:
        return self._file.exists()

    @contextmanager
    def setting_up(self) -> Iterator[None]:
        self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Two processes that switch a new file to WAL together fail at once instead of waiting.
        with FileLock(self._file.with_name("setup.lock")):
            if not self._file.exists():
                self._file.touch(mode=0o600)
            yield

    def reading(self) -> AbstractContextManager[Connection]:
        return self._transaction("BEGIN")

    def writing(self) -> AbstractContextManager[Connection]:
        return self._transaction("BEGIN IMMEDIATE")

    @asynccontextmanager
    async def serving(
        self, first: Callable[[], Awaitable[None]], changed: asyncio.Event
    ) -> AsyncIterator[None]:
        with self.unserved():
            await first()
            yield

    @contextmanager
    def unserved(self) -> Iterator[None]:
        try:
            held = FileLock(self._file.with_name("serve.lock"), blocking=False).acquire()
        except Timeout:
            words = _("A relay is running on {place}. Stop it first.")
            raise TowpathError(ErrorKind.NOT_POSSIBLE, words.format(place=self.name)) from None
        with held:
            yield

    def renumber(self, connection: Connection) -> None:
        """SQLite continues from the highest id by itself."""

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        with self._engine.begin() as connection:
            connection.exec_driver_sql(begin)
            yield connection


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    connection.isolation_level = None  # the driver would not begin a transaction for reads
    connection.executescript(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;"
    )
