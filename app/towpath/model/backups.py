"""Backups of a library, and what retention takes out of one."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from pathlib import Path

SUFFIX = ".towpath"
FOREVER = 0  # as a feed's `keep_days`; None follows the preference
MOST_DAYS = 36_500


class BackupKind(StrEnum):
    DAILY = "daily"
    BEFORE_UPGRADE = "before-upgrade"
    BEFORE_RESTORE = "before-restore"


@dataclass(frozen=True, slots=True)
class Backup:
    file: Path
    kind: BackupKind
    taken: datetime


@dataclass(frozen=True, slots=True)
class BackupContents:
    feeds: int
    stories: int
    stars: int
    other_kept: int  # the stories with a label or a note, and no star
    partial: bool  # it holds only the kept stories


@dataclass(frozen=True, slots=True)
class Restored:
    contents: BackupContents
    replaced: Path | None  # where the replaced library was moved


@dataclass(frozen=True, slots=True)
class Removal:
    stories: int
    size: int  # roughly, in bytes
