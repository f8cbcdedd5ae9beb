"""Getting a profile's database ready for use, and knowing who else is using it."""

import errno
import os
import secrets
from collections.abc import Sequence
from contextlib import closing, suppress
from datetime import datetime
from gettext import gettext as _
from pathlib import Path

from filelock import BaseFileLock, FileLock

from towpath.model.trouble import TowpathError, Trouble
from towpath.store import faults, files
from towpath.store.changes import is_held
from towpath.store.migrations import Migration, checked_version, lay_out, migrate
from towpath.store.profile import Profile


def door(profile: Profile) -> BaseFileLock:
    """Held while opening, migrating or replacing the database."""
    profile.create()
    return FileLock(profile.run / "opening.lock")


def in_use(profile: Profile) -> bool:
    """Ask while holding the door."""
    for seat in profile.run.glob("*.seat"):
        if is_held(seat):
            return True
        seat.unlink(missing_ok=True)
    return False


def prepare(profile: Profile, migrations: Sequence[Migration], now: datetime) -> BaseFileLock:
    """Returns the lock to hold for as long as the database is open."""
    with door(profile):
        alone = not in_use(profile)
        close_case_if_replaced(profile, now)
        if not profile.damaged.exists():
            try:
                _bring_up_to_date(profile, migrations, now)
            except faults.FAILURES as error:
                if not faults.is_damage(error):
                    raise
                note_damage(profile)
            else:
                seat = FileLock(profile.run / f"{secrets.token_hex(8)}.seat", thread_local=False)
                seat.acquire()
                return seat
        if not alone:
            raise faults.damaged()
        set_aside(profile)
        words = _("The library is damaged. It has been set aside, as it was, in {folder}.")
        raise TowpathError(Trouble.DAMAGED, words.format(folder=profile.damaged))


def note_damage(profile: Profile) -> None:
    with suppress(OSError):  # then it will be noticed afresh
        profile.damaged.mkdir(mode=0o700, exist_ok=True)


def set_aside(profile: Profile) -> None:
    """Only while holding the door, with nobody inside."""
    profile.damaged.mkdir(mode=0o700, exist_ok=True)
    for file in reversed(files.with_companions(profile.database)):
        if file.exists() and not (profile.damaged / file.name).exists():
            file.rename(profile.damaged / file.name)


def close_case(profile: Profile, now: datetime) -> Path | None:
    """What was set aside stays for good, under a name of its own."""
    from towpath.store import backups

    if any(profile.damaged.iterdir()):
        return profile.damaged.rename(backups.unused_name(profile.data, profile.damaged.name, now, ""))
    profile.damaged.rmdir()
    return None


def close_case_if_replaced(profile: Profile, now: datetime) -> None:
    if files.size_of(profile.database) and (profile.damaged / profile.database.name).exists():
        close_case(profile, now)


def _bring_up_to_date(profile: Profile, migrations: Sequence[Migration], now: datetime) -> None:
    database, log, _shared = files.with_companions(profile.database)
    if not files.size_of(database):
        from towpath.store import backups  # an ordinary launch does without

        # SQLite would take it for a new one, and delete the log.
        if files.size_of(log) or backups.kept(profile):
            raise TowpathError(
                Trouble.DAMAGED, _("The library at {path} is missing or empty.").format(path=database)
            )
        database.touch(0o600)
    # SQLite would open it for reading without a word, and leave read-only files beside it.
    if not os.access(database, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    with closing(files.connect(database)) as db:
        version = checked_version(db, migrations)
        if version == 0:
            lay_out(db)
        elif version < len(migrations):
            from towpath.model.backups import BackupKind
            from towpath.store import backups

            backups.keep(db, profile, BackupKind.BEFORE_UPGRADE, now)
        db.execute("PRAGMA journal_mode = WAL")
        migrate(db, migrations)
