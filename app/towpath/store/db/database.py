"""One writer thread and a few readers, each with its own connection. No SQL runs on the event loop."""

import asyncio
import sqlite3
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from typing import Concatenate, ParamSpec, Self, TypeVar

from filelock import BaseFileLock

from towpath.model.clock import Clock
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.limits import MEGABYTE
from towpath.model.upgrades import UpgradeProgress
from towpath.profile.paths import Profile
from towpath.store.db import errors, files, opening, upgrade
from towpath.store.db.migrations import Migration, checked_version
from towpath.store.schema import MIGRATIONS

Connection = sqlite3.Connection
P = ParamSpec("P")
T = TypeVar("T")

READERS = 2
STEPS_BETWEEN_LOOKS = 10_000  # of SQLite's machine, at whether the work is still wanted
READ_STEPS_BETWEEN_LOOKS = 200_000  # each look waits for Python's lock, and someone is waiting for the read
TURN_SECONDS = 600  # the longest wait for another process's write, such as rebuilding a large index
ROOM_BYTES = 4 * MEGABYTE  # what must fit before a full disk counts as usable again
LOG_BYTES = 16 * MEGABYTE  # what the log shrinks to after a large transaction
_CACHE = "cache_size = -8000"  # kilobytes, so that a batch of feeds is written out once


class Database:
    """Each call takes a function of a connection, and runs it in one transaction.

    `fault` is why it takes no writes, while that lasts. Reading goes on meanwhile.
    """

    def __init__(
        self, profile: Profile, clock: Clock, migrations: Sequence[Migration], monitor: upgrade.Monitor
    ) -> None:
        self.write_error: TowpathError | None = None
        self.on_fault: Callable[[], None] = lambda: None  # also called when it is over
        self.closed = False
        self.writes = 0
        self.saves = 0
        self._profile = profile
        self._clock = clock
        self._migrations = migrations
        self._monitor = monitor
        self._writer = ThreadPoolExecutor(1, "store-writer")
        self._readers = ThreadPoolExecutor(READERS, "store-reader")
        self._copier = ThreadPoolExecutor(1, "store-copier")
        self._thread = threading.local()
        self._connections: list[Connection] = []
        self._seat: BaseFileLock | None = None  # None until the profile has been found writable
        self._writing: Connection | None = None

    @classmethod
    async def open(
        cls,
        profile: Profile,
        clock: Clock,
        migrations: Sequence[Migration] = MIGRATIONS,
        on_upgrade: Callable[[UpgradeProgress], None] = lambda progress: None,
    ) -> Self:
        """`on_upgrade` is called on the loop if an upgrade takes a while. Cancelling rolls that back."""
        loop = asyncio.get_running_loop()
        monitor = upgrade.Monitor(lambda progress: loop.call_soon_threadsafe(on_upgrade, progress))
        database = cls(profile, clock, migrations, monitor)
        try:
            await database._open()
        except BaseException:
            await database.close()
            raise
        return database

    async def read(
        self, query: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Cancelling it stops it, so that a slow search which has been typed over holds up no other."""

        def transaction() -> T:
            with self._reading(own=False) as db:
                db.execute("BEGIN")
                try:
                    with _until(abandoned, db, READ_STEPS_BETWEEN_LOOKS):
                        return query(db, *args, **kwargs)
                except Exception as error:
                    # A half-read cursor in those frames would keep the next read at this one's moment.
                    traceback.clear_frames(error.__traceback__)
                    raise
                finally:
                    db.rollback()

        with _abandoned_if_cancelled() as abandoned:
            return await self._run(self._readers if self._seat else self._writer, transaction, writing=False)

    async def write(
        self, change: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """For what can be fetched again: safe from a crash, though a power cut may take back the latest.

        Cancelling it rolls it back, so that quitting need not wait for a huge feed.
        """
        with _abandoned_if_cancelled() as abandoned:
            result = await self._write("NORMAL", lambda db: change(db, *args, **kwargs), abandoned)
        self.writes += 1
        return result

    async def write_durably(
        self, change: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """For the user's own changes: on the disk before this returns."""
        result = await self._write("FULL", lambda db: change(db, *args, **kwargs), threading.Event())
        self.saves += 1
        return result

    async def long_read(
        self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """For a long read, on a connection of its own and outside any transaction. It can be cancelled."""

        def copying() -> T:
            with self._reading(own=True) as db, _until(abandoned, db):
                return work(db, *args, **kwargs)

        with _abandoned_if_cancelled() as abandoned:
            return await self._run(self._copier if self._seat else self._writer, copying, writing=False)

    save = write_durably
    copy = long_read

    @property
    def fault(self) -> TowpathError | None:
        return self.write_error

    async def checkpoint(self) -> None:
        """Move the log into the database, which is when a database that has shrunk gives up its space."""

        def move() -> None:
            self._writable().execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()

        await self._run(self._writer, move, writing=True)

    async def require_writable(self) -> None:
        """Raises the fault, unless a trial shows that it is over."""

        def trial(db: Connection) -> None:
            db.execute("PRAGMA cache_size = 0")  # or the trial would never leave memory
            try:
                db.execute("CREATE TABLE trial AS SELECT zeroblob(?)", (ROOM_BYTES,))
            finally:
                db.rollback()
                db.execute(f"PRAGMA {_CACHE}")

        if self.write_error:
            await self._write("NORMAL", trial, threading.Event())
            self._set_write_error(None)

    async def close(self) -> None:
        def finish() -> None:
            self._readers.shutdown(cancel_futures=True)
            self._copier.shutdown(cancel_futures=True)
            self._writer.shutdown()
            for connection in self._connections:
                connection.close()
            if self._seat:
                self._seat.release()

        self.closed = True
        self._monitor.cancelled.set()
        await asyncio.to_thread(finish)

    async def _open(self) -> None:
        try:
            await self._run(self._writer, self._writable, writing=True)
        except TowpathError as error:
            if error.kind not in (ErrorKind.UNWRITABLE, ErrorKind.FILE):
                raise
            version = await self._stored_version()
            if version == 0:
                raise
            if version < len(self._migrations):
                raise upgrade.not_upgraded(error, self._profile) from error
            # An up-to-date library can still be read.

    async def _stored_version(self) -> int:
        """0 if there is no library yet."""
        with suppress(OSError):
            if files.size_of(self._profile.database):
                return await self.read(checked_version, self._migrations)
        return 0

    async def _write(
        self, synchronous: str, change: Callable[[Connection], T], abandoned: threading.Event
    ) -> T:
        def transaction() -> T:
            db = self._writable()
            self._begin(db, synchronous)
            with db, _until(abandoned, db):
                return change(db)

        if self.write_error and self.write_error.kind is ErrorKind.DAMAGED:
            raise errors.damaged()
        return await self._run(self._writer, transaction, writing=True)

    def _begin(self, db: Connection, synchronous: str) -> None:
        deadline = time.monotonic() + TURN_SECONDS
        while not db.in_transaction:
            try:
                db.execute(f"PRAGMA synchronous = {synchronous}")
                db.execute("BEGIN IMMEDIATE")
            except sqlite3.OperationalError as error:
                if errors.code_of(error) != sqlite3.SQLITE_BUSY or self.closed or time.monotonic() > deadline:
                    raise

    async def _run(self, threads: ThreadPoolExecutor, work: Callable[[], T], *, writing: bool) -> T:
        try:
            return await asyncio.wrap_future(threads.submit(work))
        except errors.FAILURES as error:
            failure = errors.explain(error, self._profile, writing=writing)
            if failure.kind is ErrorKind.DAMAGED and self._seat:
                opening.note_damage(self._profile)
                self._set_write_error(failure)
            elif failure.kind is ErrorKind.UNWRITABLE and not self.write_error:
                self._set_write_error(failure)
            raise failure from error

    def _set_write_error(self, fault: TowpathError | None) -> None:
        if str(fault) != str(self.write_error):
            self.write_error = fault
            self.on_fault()

    def _writable(self) -> Connection:
        if self._writing is None:
            seat = opening.prepare(self._profile, self._migrations, self._clock.now(), self._monitor)
            db = files.connect(self._profile.database)
            try:
                for pragma in (
                    f"journal_size_limit = {LOG_BYTES}",
                    "wal_autocheckpoint = 2000",  # pages, which just fit in that
                    _CACHE,
                    "foreign_keys = ON",
                    "fullfsync = ON",  # without it, macOS leaves synced data in the drive's cache
                    "user_version",  # a first read, which needs room for the shared memory
                    "busy_timeout = 500",  # `_begin` asks again
                ):
                    db.execute(f"PRAGMA {pragma}").fetchall()
            except BaseException:
                db.close()
                seat.release()
                raise
            self._connections.append(db)
            self._writing, self._seat = db, seat
        return self._writing

    @contextmanager
    def _reading(self, *, own: bool) -> Iterator[Connection]:
        if own or not self._seat:
            with closing(
                (files.connect if self._seat else files.connect_to_read)(self._profile.database)
            ) as db:
                yield db
            return
        if not hasattr(self._thread, "db"):
            self._thread.db = files.connect(self._profile.database)
            self._connections.append(self._thread.db)
        yield self._thread.db


@contextmanager
def _abandoned_if_cancelled() -> Iterator[threading.Event]:
    abandoned = threading.Event()
    try:
        yield abandoned
    except asyncio.CancelledError:
        abandoned.set()
        raise


@contextmanager
def _until(abandoned: threading.Event, db: Connection, steps: int = STEPS_BETWEEN_LOOKS) -> Iterator[None]:
    db.set_progress_handler(abandoned.is_set, steps)
    try:
        yield
    finally:
        db.set_progress_handler(None, 0)
