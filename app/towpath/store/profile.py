"""The folders that hold one user's library."""

from dataclasses import dataclass
from gettext import gettext as _
from pathlib import Path
from typing import Self

import platformdirs

from towpath.model.trouble import TowpathError, Trouble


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
    def run(self) -> Path:
        """Locks and the like, which mean nothing once their processes have ended."""
        return self.data / "run"

    def create(self) -> None:
        try:
            for folder in (self.data, self.run):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            # What people read is their own business, also in a folder that others can list.
            if not self.database.exists():
                self.database.touch(mode=0o600)
        except OSError as error:
            words = _("The profile folder {folder} cannot be used: {cause}.")
            raise TowpathError(Trouble.FILE, words.format(folder=self.data, cause=error.strerror)) from error
