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
        """Put everything under `folder`, or in the system's usual folders if it is None."""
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
        """The images of kept stories."""
        return self.data / "starred"

    @property
    def damaged(self) -> Path:
        """Holds a damaged database until a restore. While this folder exists, the library will not open."""
        return self.data / "damaged"

    @property
    def sync_account(self) -> Path:
        return self.data / "sync.json"

    @property
    def run(self) -> Path:
        """Lock files and other state of running processes."""
        return self.data / "run"

    def create(self) -> None:
        # Other users of the computer must not see what this one reads.
        for folder in (self.data, self.run):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
