"""Locks that the processes on one profile share."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from hashlib import sha256
from pathlib import Path
from weakref import WeakValueDictionary

from filelock import FileLock, Timeout

from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.translation import _

FEED_RETRY_SECONDS = 0.05


def is_held(lock_file: Path) -> bool:
    try:
        with FileLock(lock_file, blocking=False):
            return False
    except Timeout:
        return True


class ProcessLock:
    """A lock between processes, which this process's tasks share. The system frees it after a crash."""

    def __init__(self, path: Path, retry_seconds: float) -> None:
        # For a file that others may write, filelock 4.7 first tests the folder with a second file.
        self._file = FileLock(path, mode=0o600, blocking=False, thread_local=False)
        self._retry_seconds = retry_seconds

    def try_enter(self) -> bool:
        try:
            self._file.acquire()
        except Timeout:
            return False
        except OSError as error:
            words = _("The lock {file} cannot be taken: {cause}.")
            raise TowpathError(
                ErrorKind.FILE, words.format(file=self._file.lock_file, cause=error.strerror)
            ) from error
        return True

    def leave(self) -> None:
        self._file.release()

    async def enter(self) -> None:
        # No system offers a wait on a file lock that can be cancelled.
        while not self.try_enter():  # noqa: ASYNC110
            await asyncio.sleep(self._retry_seconds)

    async def __aenter__(self) -> None:
        await self.enter()

    async def __aexit__(self, *exception: object) -> None:
        self.leave()


class FeedBusy(Exception):
    """Another process is checking the feed."""


class _NamedLocks:
    """Lets one task of one process hold a name at a time. A lock's file exists only while it is held."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._in_process: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    @asynccontextmanager
    async def _hold(self, name: str, wait_seconds: float | None) -> AsyncIterator[None]:
        path = self._folder / f"{name}.lock"
        lock = ProcessLock(path, FEED_RETRY_SECONDS)
        async with self._in_process.setdefault(name, asyncio.Lock()):
            try:
                async with asyncio.timeout(wait_seconds):
                    await lock.enter()
            except TimeoutError:
                raise FeedBusy from None
            try:
                yield
            finally:
                # Deleted before it is released, since filelock refuses a lock on a file that has been
                # deleted. Windows cannot delete an open file, and there filelock deletes it on release.
                with suppress(OSError):
                    path.unlink()
                lock.leave()


class FeedLocks(_NamedLocks):
    def hold(self, feed_id: int, wait_seconds: float | None = None) -> AbstractAsyncContextManager[None]:
        """Raises FeedBusy if another process still has the lock after `wait_seconds`."""
        return self._hold(f"feed-{feed_id}", wait_seconds)


class HostLocks(_NamedLocks):
    def hold(self, host: str) -> AbstractAsyncContextManager[None]:
        # A host comes from a URL, so it may hold characters that a file name cannot.
        return self._hold(f"host-{sha256(ascii(host).encode()).hexdigest()[:16]}", None)


class SyncLock(_NamedLocks):
    def hold(self) -> AbstractAsyncContextManager[None]:
        return self._hold("sync", None)
