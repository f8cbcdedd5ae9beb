"""Getting a profile's database ready for use, and knowing who else is using it."""

import errno
import os
import secrets
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from gettext import gettext as _
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.upgrades import Stage, UpgradeProgress
from towpath.profile.locks import is_held
from towpath.profile.paths import Profile
from towpath.store.db import errors, files
from towpath.store.db.migrations import Migration, checked_version, lay_out, migrate
from towpath.store.db.upgrade import Monitor, upgrade

PATIENCE_SECONDS = 3.0  # for a command that is about to end anyway
RETRY_SECONDS = 0.1


def open_lock(profile: Profile) -> BaseFileLock:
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


def wait_until_unused(profile: Profile) -> bool:
    """Wait briefly for other processes to close the profile. Call this while holding the door."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while in_use(profile):
        if time.monotonic() > deadline:
            return False
        time.sleep(RETRY_SECONDS)
    return True


def prepare(
    profile: Profile, migrations: Sequence[Migration], now: datetime, monitor: Monitor
) -> BaseFileLock:
    """Returns the lock to hold for as long as the database is open."""
    with _waiting_for(open_lock(profile), monitor):
        alone = not in_use(profile)
        archive_damaged_if_replaced(profile, now)
        if not profile.damaged.exists():
            try:
                _bring_up_to_date(profile, migrations, now, monitor)
            except errors.FAILURES as error:
                if not errors.is_damage(error):
                    raise
                note_damage(profile)
            else:
                seat = FileLock(profile.run / f"{secrets.token_hex(8)}.seat", thread_local=False)
                seat.acquire()
                return seat
        if not alone:
            raise errors.damaged()
        set_aside(profile)
        words = _("The library is damaged. It has been set aside, as it was, in {folder}.")
        raise TowpathError(ErrorKind.DAMAGED, words.format(folder=profile.damaged))


def note_damage(profile: Profile) -> None:
    with suppress(OSError):  # then it will be noticed afresh
        profile.damaged.mkdir(mode=0o700, exist_ok=True)


def set_aside(profile: Profile) -> None:
    """Only while holding the door, with nobody inside."""
    profile.damaged.mkdir(mode=0o700, exist_ok=True)
    for file in reversed(files.with_companions(profile.database)):
        if file.exists() and not (profile.damaged / file.name).exists():
            file.rename(profile.damaged / file.name)


def archive_damaged(profile: Profile, now: datetime) -> Path | None:
    """What was set aside stays for good, under a name of its own."""
    from towpath.store.backup import backup_files

    if any(profile.damaged.iterdir()):
        return profile.damaged.rename(backup_files.unused_name(profile.data, profile.damaged.name, now, ""))
    profile.damaged.rmdir()
    return None


def archive_damaged_if_replaced(profile: Profile, now: datetime) -> None:
    if files.size_of(profile.database) and (profile.damaged / profile.database.name).exists():
        archive_damaged(profile, now)


@contextmanager
def _waiting_for(lock: BaseFileLock, monitor: Monitor) -> Iterator[None]:
    """Another process may hold the lock for minutes, so the wait is reported and can be cancelled."""
    while not lock.is_locked:
        try:
            lock.acquire(RETRY_SECONDS)
        except Timeout:
            if monitor.cancelled.is_set():
                raise
            monitor.report(UpgradeProgress(Stage.WAITING, 0))
    try:
        yield
    finally:
        lock.release()


def _bring_up_to_date(
    profile: Profile, migrations: Sequence[Migration], now: datetime, monitor: Monitor
) -> None:
    database, log, _shared = files.with_companions(profile.database)
    if not files.size_of(database):
        from towpath.store.backup import backup_files  # an ordinary launch does without

        # SQLite would take it for a new one, and delete the log.
        if files.size_of(log) or backup_files.kept(profile):
            raise TowpathError(
                ErrorKind.DAMAGED, _("The library at {path} is missing or empty.").format(path=database)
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
            # The other process would go on writing rows of the old format.
            if not wait_until_unused(profile):
                raise _older_version_running()
            upgrade(db, profile, migrations, now, monitor)
        db.execute("PRAGMA journal_mode = WAL")
        migrate(db, migrations)


def _older_version_running() -> TowpathError:
    words = _(
        "An older Towpath has this library open, so it cannot be upgraded for this version. Quit that one, "
        "which may be in the tray or running “towpath watch”, and try again. Nothing has been changed."
    )
    return TowpathError(ErrorKind.NOT_POSSIBLE, words)
