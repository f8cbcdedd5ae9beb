"""One writer thread and a few readers, each with its own connection. No SQL runs on the event loop."""

import asyncio
import sqlite3
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, nullcontext
from typing import Concatenate, ParamSpec, TypeVar

from filelock import BaseFileLock

from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.limits import MEGABYTE
from towpath.profile.paths import Profile
from towpath.store.db import damage, errors, files

Connection = sqlite3.Connection
P = ParamSpec("P")
T = TypeVar("T")
_Work = Callable[[threading.Event], T]  # the event is set if the caller is cancelled

READERS = 2
# How many instructions SQLite runs between checks for cancellation. Each check waits for the GIL, so reads,
# which the user is waiting for, check less often.
CANCEL_CHECK_STEPS = 10_000
READ_CANCEL_CHECK_STEPS = 200_000
WRITE_LOCK_SECONDS = 600  # the longest wait for another process's write, such as rebuilding a large index
ROOM_BYTES = 4 * MEGABYTE  # what must fit before a full disk counts as usable again
LOG_BYTES = 16 * MEGABYTE  # what the write-ahead log shrinks to after a large transaction
_CACHE = "cache_size = -8000"  # kilobytes, so that a batch of feeds is written out once


class Database:
    """Each call takes a function of a connection, and runs it in one transaction.

    While writes fail, `write_error` says why, and reads still work. `prepare` runs on the writer's thread
    before the first write, and returns a lock to hold until closing. `close` stops it by `interrupt`.
    """

    def __init__(
        self, profile: Profile, prepare: Callable[[], BaseFileLock], interrupt: threading.Event
    ) -> None:
        self.write_error: TowpathError | None = None
        self.on_write_error: Callable[[], None] = lambda: None  # also called when the error clears
        self.closed = False
        self.writes = 0
        self.durable_writes = 0
        self._profile = profile
        self._prepare = prepare
        self._interrupt = interrupt
        self._writer = ThreadPoolExecutor(1, "store-writer")
        self._readers = ThreadPoolExecutor(READERS, "store-reader")
        self._long_reader = ThreadPoolExecutor(1, "store-long-reader")
        self._thread = threading.local()
        self._connections: list[Connection] = []
        self._in_use: BaseFileLock | None = None  # None until the profile has been found writable
        self._writing: Connection | None = None

    async def connect(self) -> None:
        """Connect for writing. If that fails, each later write tries again."""
        await self._run(self._writer, lambda _cancelled: self._writable(), writing=True)

    async def read(
        self, query: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Cancelling interrupts the query, so that an outdated slow search does not delay the next."""

        def transaction(cancelled: threading.Event) -> T:
            with self._reading(dedicated=False) as db:
                db.execute("BEGIN")
                try:
                    with _interrupted_by(cancelled, db, READ_CANCEL_CHECK_STEPS):
                        return query(db, *args, **kwargs)
                except Exception as error:
                    # A half-read cursor in those frames would pin the next read to this one's snapshot.
                    traceback.clear_frames(error.__traceback__)
                    raise
                finally:
                    db.rollback()

        return await self._run(self._readers if self._in_use else self._writer, transaction, writing=False)

    async def write(
        self, change: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Commit without syncing, for what can be fetched again. A power cut may lose it; a crash cannot.

        Cancelling rolls it back, so that quitting need not wait for a huge feed.
        """
        result = await self._write(lambda db: change(db, *args, **kwargs), durable=False)
        self.writes += 1
        return result

    async def write_durably(
        self, change: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Commit and sync to disk, for the user's own changes. Once begun, it is not interrupted."""
        result = await self._write(lambda db: change(db, *args, **kwargs), durable=True)
        self.durable_writes += 1
        return result

    async def write_cancellably(self, change: Callable[[Connection, Callable[[], None]], T]) -> T:
        """Like `write_durably`, for a long change. It should often call its second argument, which may raise.

        If this raises CancelledError, nothing is stored. A cancellation during the commit is ignored.
        """
        decided = threading.Lock()  # taken by the commit or by the cancellation, whichever comes first

        def stop_if_cancelled() -> None:
            if decided.locked() or self.closed:
                raise asyncio.CancelledError

        def unless_cancelled(db: Connection) -> T:
            result = change(db, stop_if_cancelled)
            if not decided.acquire(blocking=False):
                raise asyncio.CancelledError
            return result

        writing = asyncio.ensure_future(self.write_durably(unless_cancelled))
        while not writing.done():
            try:
                await asyncio.wait([writing])
            except asyncio.CancelledError:
                if decided.acquire(blocking=False):
                    writing.cancel()
                    raise
                if task := asyncio.current_task():
                    task.uncancel()
        return writing.result()

    async def long_read(
        self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Run `work` on a connection of its own, outside any transaction. Cancelling interrupts it."""

        def run(cancelled: threading.Event) -> T:
            with self._reading(dedicated=True) as db, _interrupted_by(cancelled, db):
                return work(db, *args, **kwargs)

        return await self._run(self._long_reader if self._in_use else self._writer, run, writing=False)

    async def checkpoint(self) -> None:
        """Checkpoint the write-ahead log. Only then does a database that has shrunk free its disk space."""

        def move(_cancelled: threading.Event) -> None:
            self._writable().execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()

        await self._run(self._writer, move, writing=True)

    async def require_writable(self) -> None:
        """Raise the write error, unless a trial write shows that it has cleared."""

        def trial(db: Connection) -> None:
            db.execute("PRAGMA cache_size = 0")  # or the trial would never leave memory
            try:
                db.execute("CREATE TABLE trial AS SELECT zeroblob(?)", (ROOM_BYTES,))
            finally:
                db.rollback()
                db.execute(f"PRAGMA {_CACHE}")

        if self.write_error:
            await self._write(trial, durable=False)
            self._set_write_error(None)

    async def close(self) -> None:
        def finish() -> None:
            self._readers.shutdown(cancel_futures=True)
            self._long_reader.shutdown(cancel_futures=True)
            self._writer.shutdown()
            for connection in self._connections:
                connection.close()
            if self._in_use:
                self._in_use.release()

        self.closed = True
        self._interrupt.set()
        await asyncio.to_thread(finish)

    async def _write(self, change: Callable[[Connection], T], *, durable: bool) -> T:
        def transaction(cancelled: threading.Event) -> T:
            db = self._writable()
            self._begin(db, "FULL" if durable else "NORMAL")
            with db, nullcontext() if durable else _interrupted_by(cancelled, db):
                return change(db)

        if self.write_error and self.write_error.kind is ErrorKind.DAMAGED:
            raise errors.damaged()
        return await self._run(self._writer, transaction, writing=True)

    def _begin(self, db: Connection, synchronous: str) -> None:
        deadline = time.monotonic() + WRITE_LOCK_SECONDS
        while not db.in_transaction:
            try:
                db.execute(f"PRAGMA synchronous = {synchronous}")
                db.execute("BEGIN IMMEDIATE")
            except sqlite3.OperationalError as error:
                if errors.code_of(error) != sqlite3.SQLITE_BUSY or self.closed or time.monotonic() > deadline:
                    raise

    async def _run(self, threads: ThreadPoolExecutor, work: _Work[T], *, writing: bool) -> T:
        cancelled = threading.Event()
        try:
            return await asyncio.wrap_future(threads.submit(work, cancelled))
        except asyncio.CancelledError:
            cancelled.set()
            raise
        except errors.FAILURES as error:
            failure = errors.explain(error, self._profile, writing=writing)
            if failure.kind is ErrorKind.DAMAGED and self._in_use:
                damage.record(self._profile)
                self._set_write_error(failure)
            elif failure.kind is ErrorKind.UNWRITABLE and not self.write_error:
                self._set_write_error(failure)
            raise failure from error

    def _set_write_error(self, error: TowpathError | None) -> None:
        if str(error) != str(self.write_error):
            self.write_error = error
            self.on_write_error()

    def _writable(self) -> Connection:
        if self._writing is None:
            in_use = self._prepare()
            db = files.connect(self._profile.database)
            try:
                for pragma in (
                    f"journal_size_limit = {LOG_BYTES}",
                    "wal_autocheckpoint = 2000",  # pages, which just fit in LOG_BYTES
                    _CACHE,
                    "foreign_keys = ON",
                    "fullfsync = ON",  # without it, macOS leaves synced data in the drive's cache
                    "user_version",  # a first read, which needs room for the shared memory
                    "busy_timeout = 500",  # `_begin` retries
                ):
                    db.execute(f"PRAGMA {pragma}").fetchall()
            except BaseException:
                db.close()
                in_use.release()
                raise
            self._connections.append(db)
            self._writing, self._in_use = db, in_use
        return self._writing

    @contextmanager
    def _reading(self, *, dedicated: bool) -> Iterator[Connection]:
        if dedicated or not self._in_use:
            connect = files.connect if self._in_use else files.connect_to_read
            with closing(connect(self._profile.database)) as db:
                yield db
            return
        if not hasattr(self._thread, "db"):
            self._thread.db = files.connect(self._profile.database)
            self._connections.append(self._thread.db)
        yield self._thread.db


@contextmanager
def _interrupted_by(
    cancelled: threading.Event, db: Connection, steps: int = CANCEL_CHECK_STEPS
) -> Iterator[None]:
    db.set_progress_handler(cancelled.is_set, steps)
    try:
        yield
    finally:
        db.set_progress_handler(None, 0)
