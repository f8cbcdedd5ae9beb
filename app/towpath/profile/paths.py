"""The folders that hold one user's library."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import platformdirs


@dataclass(frozen=True, slots=True)
class Profile:
    data: Path
    cache: Path

    @classmethod
    def at(cls, folder: Path | None) -> Self:
        """Everything under `folder`, or the system's usual places if it is None."""
        if folder is None:
            usual = platformdirs.PlatformDirs("towpath", appauthor=False)
            return cls(usual.user_data_path, usual.user_cache_path)
        folder = folder.expanduser().absolute()
        return cls(folder, folder / "cache")

    @property
    def database(self) -> Path:
        return self.data / "library.sqlite"

    @property
    def backups(self) -> Path:
        return self.data / "backups"

    @property
    def starred(self) -> Path:
        """The pictures of starred stories."""
        return self.data / "starred"

    @property
    def damaged(self) -> Path:
        """Where a damaged database waits for a restore. While this folder exists, the library stays shut."""
        return self.data / "damaged"

    @property
    def run(self) -> Path:
        """Locks and the like, which mean nothing once their processes have ended."""
        return self.data / "run"

    def create(self) -> None:
        # What people read is their own business, also in a folder that others can list.
        for folder in (self.data, self.run):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
