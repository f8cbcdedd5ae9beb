"""Opening a profile's database: creating it, upgrading it, or setting it aside if it is damaged."""

import asyncio
import errno
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import datetime

from filelock import BaseFileLock, Timeout

from towpath.model.clock import Clock
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.translation import _
from towpath.model.upgrades import Stage, UpgradeProgress
from towpath.profile.paths import Profile
from towpath.store.backup import write_backups
from towpath.store.db import damage, errors, files, locks
from towpath.store.db.database import Database
from towpath.store.db.migrations import Migration, checked_version, lay_out, migrate
from towpath.store.schema import MIGRATIONS
from towpath.store.upgrade import Monitor, not_upgraded, upgrade


async def open_database(
    profile: Profile,
    clock: Clock,
    migrations: Sequence[Migration] = MIGRATIONS,
    on_upgrade: Callable[[UpgradeProgress], None] = lambda progress: None,
) -> Database:
    """`on_upgrade` is called on the event loop during a long upgrade. Cancelling rolls the upgrade back."""
    loop = asyncio.get_running_loop()
    monitor = Monitor(lambda progress: loop.call_soon_threadsafe(on_upgrade, progress))
    database = Database(
        profile, lambda: _prepare(profile, migrations, clock.now(), monitor), monitor.cancelled
    )
    try:
        await _connect(database, profile, migrations)
    except BaseException:
        await database.close()
        raise
    return database


async def _connect(database: Database, profile: Profile, migrations: Sequence[Migration]) -> None:
    """A library that cannot be written still opens for reading, provided that it is up to date."""
    try:
        await database.connect()
    except TowpathError as error:
        if error.kind not in (ErrorKind.UNWRITABLE, ErrorKind.FILE):
            raise
        version = 0
        with suppress(OSError):
            if files.size_of(profile.database):
                version = await database.read(checked_version, migrations)
        if version == 0:
            raise
        if version < len(migrations):
            raise not_upgraded(error, profile) from error


def _prepare(
    profile: Profile, migrations: Sequence[Migration], now: datetime, monitor: Monitor
) -> BaseFileLock:
    """Make the file ready for writing, and return the lock that marks it as in use."""
    with _waiting_for(locks.open_lock(profile), monitor):
        alone = not locks.in_use(profile)
        damage.archive_if_replaced(profile, now)
        if not profile.damaged.exists():
            try:
                _bring_up_to_date(profile, migrations, now, monitor)
            except errors.FAILURES as error:
                if not errors.is_damage(error):
                    raise
                damage.record(profile)
            else:
                return locks.mark_in_use(profile)
        if not alone:
            raise errors.damaged()
        damage.set_aside(profile)
        words = _("The library is damaged. It has been set aside, as it was, in {folder}.")
        raise TowpathError(ErrorKind.DAMAGED, words.format(folder=profile.damaged))


@contextmanager
def _waiting_for(lock: BaseFileLock, monitor: Monitor) -> Iterator[None]:
    """Another process may hold the lock for minutes, so the wait is reported and can be cancelled."""
    while not lock.is_locked:
        try:
            lock.acquire(locks.RETRY_SECONDS)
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
        # SQLite would treat it as a new database, and delete its write-ahead log.
        if files.size_of(log) or write_backups.find_all(profile):
            raise TowpathError(
                ErrorKind.DAMAGED, _("The library at {path} is missing or empty.").format(path=database)
            )
        database.touch(0o600)
    # SQLite would silently open it read-only, and leave read-only files beside it.
    if not os.access(database, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    with closing(files.connect(database)) as db:
        version = checked_version(db, migrations)
        if version == 0:
            lay_out(db)
        elif version < len(migrations):
            # The other process would go on writing rows of the old format.
            if not locks.wait_until_unused(profile):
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
