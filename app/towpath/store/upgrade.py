"""Upgrading a profile's library in place: a backup, then the migrations, with reports of progress."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from datetime import datetime
from sqlite3 import Connection

from towpath.model.backups import BackupKind
from towpath.model.errors import TowpathError
from towpath.model.limits import MEGABYTE
from towpath.model.translation import _
from towpath.model.upgrades import Stage, UpgradeProgress
from towpath.profile.paths import Profile
from towpath.store.backup import write_backups
from towpath.store.db import errors, files
from towpath.store.db.migrations import Migration, migrate, version_of

QUIET_SECONDS = 0.5  # an upgrade that ends sooner is not reported
# The percentages that each part spans: copying the backup, checking it, and the migrations.
COPYING, CHECKING, CONVERTING = (0, 25), (25, 70), (70, 100)
SQLITE_STEPS_PER_CALL = 10_000
SPACE_FACTOR = 2  # the backup, and a log that can grow about as large as the library


class Monitor:
    """Passes on the progress of the thread that opens the library, and lets another thread cancel it."""

    def __init__(self, listener: Callable[[UpgradeProgress], object]) -> None:
        self.cancelled = threading.Event()
        self._listener = listener
        self._quiet_until = time.monotonic() + QUIET_SECONDS
        self._last: UpgradeProgress | None = None

    def report(self, progress: UpgradeProgress) -> None:
        if progress != self._last and time.monotonic() >= self._quiet_until:
            self._last = progress
            self._listener(progress)


def upgrade(
    db: Connection, profile: Profile, migrations: Sequence[Migration], now: datetime, monitor: Monitor
) -> None:
    """The caller must hold the open lock, and no other process may have the database open."""

    def copying() -> bool:
        copied = files.size_of(profile.backups / write_backups.DRAFT) / size
        monitor.report(UpgradeProgress(Stage.BACKING_UP, _percent(COPYING, copied)))
        return monitor.cancelled.is_set()  # true makes SQLite abort the statement

    def checking(share: float) -> None:
        if monitor.cancelled.is_set():
            raise CancelledError
        monitor.report(UpgradeProgress(Stage.BACKING_UP, _percent(CHECKING, share)))

    def converting(share: float) -> None:
        monitor.report(UpgradeProgress(Stage.CONVERTING, _percent(CONVERTING, share)))

    size, version = files.size_of(profile.database), version_of(db)
    monitor.report(UpgradeProgress(Stage.BACKING_UP, 0))
    db.set_progress_handler(copying, SQLITE_STEPS_PER_CALL)
    backup = write_backups.add(db, profile, BackupKind.BEFORE_UPGRADE, now, checking)
    db.set_progress_handler(monitor.cancelled.is_set, SQLITE_STEPS_PER_CALL)
    try:
        db.execute("PRAGMA journal_mode = WAL")
        migrate(db, migrations, converting)
    except errors.FAILURES as error:
        # The library is unchanged, so the backup would only keep a full disk full.
        if not errors.is_damage(error) and version_of(db) == version:
            backup.unlink()
        raise


def not_upgraded(cause: TowpathError, profile: Profile) -> TowpathError:
    """The error for an upgrade that could not write to the disk."""
    words = _(
        "The library must be upgraded for this version of Towpath, which needs up to {size:,} MB of free "
        "space. {cause} The library has not been changed."
    )
    size = SPACE_FACTOR * files.size_of(profile.database) // MEGABYTE + 1
    return TowpathError(cause.kind, words.format(size=size, cause=cause))


def _percent(span: tuple[int, int], share: float) -> int:
    start, end = span
    return start + int((end - start) * min(share, 1))
