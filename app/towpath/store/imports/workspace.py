"""The temporary folder of one import. It is on the profile's disk, since the system's may be in memory."""

import shutil
from contextlib import suppress
from pathlib import Path
from secrets import token_hex

from filelock import FileLock

from towpath.profile.locks import is_held
from towpath.profile.paths import Profile

_PREFIX = "import-"


class Workspace:
    def __init__(self, profile: Profile) -> None:
        remove_abandoned(profile)
        self.folder = profile.run / f"{_PREFIX}{token_hex(8)}"
        self.staging = self.folder / "staging.sqlite"
        self.scratch = self.folder / "scratch"  # for the readers
        self.download = self.folder / "download"
        self._lock = FileLock(_lock_file(self.folder), thread_local=False)
        self._lock.acquire()
        try:
            self.folder.mkdir(mode=0o700)
            self.scratch.mkdir()
        except OSError:
            self.remove()
            raise

    def remove_sources(self) -> None:
        """Delete the copies of what has been read, which may have passwords in them."""
        shutil.rmtree(self.scratch, ignore_errors=True)
        self.download.unlink(missing_ok=True)

    def remove(self) -> None:
        self._lock.release()
        _remove(self.folder)


def remove_abandoned(profile: Profile) -> None:
    """Delete what an import that was killed has left behind."""
    for folder in profile.run.glob(f"{_PREFIX}*/"):
        if not is_held(_lock_file(folder)):
            _remove(folder)


def _remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):
        _lock_file(folder).unlink()


def _lock_file(folder: Path) -> Path:
    return folder.with_suffix(".lock")
