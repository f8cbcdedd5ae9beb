"""Setting a damaged database aside. It is never deleted."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path

from towpath.profile.paths import Profile
from towpath.store.db import files


def record(profile: Profile) -> None:
    """Leave a sign on the disk, so that the next process to open the library sets it aside."""
    with suppress(OSError):  # that process will then find the damage for itself
        profile.damaged.mkdir(mode=0o700, exist_ok=True)


def set_aside(profile: Profile) -> None:
    """The caller must hold the open lock, and no process may have the database open."""
    profile.damaged.mkdir(mode=0o700, exist_ok=True)
    for file in reversed(files.with_companions(profile.database)):
        if file.exists() and not (profile.damaged / file.name).exists():
            file.rename(profile.damaged / file.name)


def archive(profile: Profile, now: datetime) -> Path | None:
    """Give what was set aside a dated name, which lets the library open again."""
    if any(profile.damaged.iterdir()):
        return profile.damaged.rename(files.unused_name(profile.data, profile.damaged.name, now, ""))
    profile.damaged.rmdir()
    return None


def archive_if_replaced(profile: Profile, now: datetime) -> None:
    if files.size_of(profile.database) and (profile.damaged / profile.database.name).exists():
        archive(profile, now)
