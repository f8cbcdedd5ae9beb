"""A turn that only one of the processes on a profile has at a time."""

import asyncio
from gettext import gettext as _
from pathlib import Path

from filelock import FileLock, Timeout

from towpath.model.trouble import TowpathError, Trouble


class ProcessLock:
    """Any number of this process's tasks may be inside at once. The system frees it if the process dies."""

    def __init__(self, path: Path, retry_seconds: float) -> None:
        self._file = FileLock(path, blocking=False, thread_local=False)
        self._retry_seconds = retry_seconds

    def try_enter(self) -> bool:
        try:
            self._file.acquire()
        except Timeout:
            return False
        except OSError as error:
            words = _("The lock {file} cannot be taken: {cause}.")
            raise TowpathError(
                Trouble.FILE, words.format(file=self._file.lock_file, cause=error.strerror)
            ) from error
        return True

    def leave(self) -> None:
        self._file.release()

    async def __aenter__(self) -> None:
        # No system offers a wait on a file lock that can be cancelled.
        while not self.try_enter():  # noqa: ASYNC110
            await asyncio.sleep(self._retry_seconds)

    async def __aexit__(self, *exception: object) -> None:
        self.leave()
