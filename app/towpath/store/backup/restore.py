"""Replacing a profile's library. The new one is built and checked beside it, and the old one is archived."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from sqlite3 import Connection

from towpath.model.backups import SUFFIX, BackupContents, BackupKind, Restored
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.stories import to_millis
from towpath.model.translation import _
from towpath.profile.paths import Profile
from towpath.store.backup import introspection, salvage, starred_images, write_backups
from towpath.store.db import damage, errors, files, locks, settings
from towpath.store.db.migrations import checked_version, migrate
from towpath.store.feeds import push
from towpath.store.schema import MIGRATIONS
from towpath.store.search import index, rules
from towpath.store.stories.kept import KEPT_IDS


def describe(file: Path) -> BackupContents:
    """Count what a backup holds, without checking its integrity."""
    with _reading(file) as db:
        return _contents(db)


def restore(profile: Profile, file: Path, now: datetime) -> Restored:
    def fill(draft: Connection) -> None:
        with _reading(file) as db:
            verdict = db.execute("PRAGMA integrity_check(1)").fetchone()[0]
            if verdict != "ok" or db.execute("PRAGMA foreign_key_check").fetchone():
                raise _damaged_backup(file)
            introspection.check_compressed(db)
            db.backup(draft)
        settings.put(draft, write_backups.RESTORED_AT, to_millis(now))
        draft.commit()

    describe(file)
    return _replace(profile, fill, now)


def rescue(profile: Profile, now: datetime) -> Restored:
    """Rebuild a damaged library from what can still be read of it, and from the profile's own backups."""

    def fill(draft: Connection) -> None:
        if files.size_of(profile.database) and not profile.damaged.exists() and _is_sound(profile.database):
            raise TowpathError(
                ErrorKind.NOT_POSSIBLE, _("The library is not damaged. Nothing has been changed.")
            )
        damage.set_aside(profile)
        backups = [each.file for each in write_backups.find_all(profile)]
        salvage.gather(draft, profile.damaged / profile.database.name, backups)

    return _replace(profile, fill, now)


def _replace(profile: Profile, fill: Callable[[Connection], None], now: datetime) -> Restored:
    try:
        with _exclusive(profile), files.draft_at(profile.data / "restoring.part") as draft:
            damage.archive_if_replaced(profile, now)
            with closing(files.connect_to_draft(draft)) as db:
                fill(db)
                db.execute("PRAGMA journal_mode = DELETE")
                contents = _contents(db)
                starred_images.unpack(db, profile)
                migrate(db, MIGRATIONS)
                db.execute("BEGIN")
                with db:
                    _reset_after_restore(db, now)
            replaced = _archive_current(profile, now)
            write_backups.owed(profile).touch()
            files.publish(draft, profile.database)
            if profile.damaged.exists():
                replaced = damage.archive(profile, now)
    except errors.FAILURES as error:
        raise errors.explain(error, profile, writing=True) from error
    return Restored(contents, replaced)


@contextmanager
def _exclusive(profile: Profile) -> Iterator[None]:
    """Keep other processes out, since they would go on writing to the replaced library."""
    with locks.open_lock(profile):
        if not locks.wait_until_unused(profile):
            words = _(
                "Another Towpath has this profile open. Quit it and try again. Nothing has been changed."
            )
            raise TowpathError(ErrorKind.NOT_POSSIBLE, words)
        yield


def _reset_after_restore(db: Connection, now: datetime) -> None:
    # The pairing is not part of a backup, so the relay's cursor in one means nothing.
    push.set_statuses(db, [], now)
    settings.put_all(db, "relay.", dict.fromkeys(settings.starting_with(db, "relay.")))
    # The marks last agreed with a sync server are out of date too, so the next sync must be a first one.
    settings.put_all(db, "sync.", dict.fromkeys(settings.starting_with(db, "sync.")))
    if settings.get(db, write_backups.PARTIAL):
        settings.put(db, write_backups.PARTIAL, None)
        rules.watch_muted_terms(db)
        index.rebuild(db)
        # The next check of each feed then counts as its first, so its stories come back as history.
        db.execute("DELETE FROM poll_states")
        db.execute(
            """UPDATE feeds SET fetched_at = NULL, safety_check = NULL, has_older = 0, reason = 'new',
               next_check = ? WHERE next_check IS NOT NULL""",
            (to_millis(now),),
        )


def _archive_current(profile: Profile, now: datetime) -> Path | None:
    if not any(map(files.size_of, files.with_companions(profile.database))) and not profile.damaged.exists():
        return None
    if profile.damaged.exists() or not _checkpoint(profile.database):
        damage.set_aside(profile)
        return None
    profile.backups.mkdir(mode=0o700, exist_ok=True)
    backup = files.unused_name(profile.backups, BackupKind.BEFORE_RESTORE, now, SUFFIX)
    files.publish(profile.database, backup)
    return backup


def _checkpoint(database: Path) -> bool:
    """Merge the write-ahead log into the database. Returns False if it is too damaged for that."""
    if not files.size_of(database):
        return False
    try:
        with closing(files.connect(database)) as db:
            db.execute("PRAGMA journal_mode = DELETE")
    except sqlite3.DatabaseError as error:
        if not errors.is_damage(error):
            raise
        return False
    return True


def _is_sound(database: Path) -> bool:
    try:
        with closing(files.connect_to_read(database)) as db:
            introspection.check_compressed(db)
            return bool(db.execute("PRAGMA integrity_check(1)").fetchone()[0] == "ok")
    except errors.FAILURES as error:
        if not errors.is_damage(error):
            raise
        return False


@contextmanager
def _reading(file: Path) -> Iterator[Connection]:
    try:
        file.stat()
        with closing(files.connect_to_read(file)) as db:
            if not _is_a_library(db):
                raise _not_a_backup(file)
            checked_version(db, MIGRATIONS)
            yield db
    except errors.FAILURES as error:
        if errors.code_of(error) == sqlite3.SQLITE_NOTADB or file.is_dir():
            raise _not_a_backup(file) from error
        if errors.is_damage(error):
            raise _damaged_backup(file) from error
        words = _("{file} cannot be restored: {cause}.")
        raise TowpathError(ErrorKind.FILE, words.format(file=file, cause=errors.cause_of(error))) from error


def _is_a_library(db: Connection) -> bool:
    version, found = db.execute("PRAGMA user_version").fetchone()[0], set(introspection.names(db))
    if version > len(MIGRATIONS):
        return {"feeds", "identities"} <= found
    with closing(sqlite3.connect(":memory:")) as ours:
        introspection.create(ours, version)
        return version > 0 and all(
            table in found and introspection.columns(db, table) == introspection.columns(ours, table)
            for table in introspection.names(ours)
        )


def _contents(db: Connection) -> BackupContents:
    feeds, stories, stars = db.execute(
        """SELECT (SELECT count(*) FROM feeds WHERE removed_at IS NULL), (SELECT count(*) FROM stories),
                  (SELECT count(*) FROM stories WHERE starred)"""
    ).fetchone()
    kept = stars
    if introspection.columns(db, "notes"):  # format 1 has only stars
        (kept,) = db.execute(f"SELECT count(DISTINCT story_id) FROM ({KEPT_IDS})").fetchone()
    partial = bool(settings.get(db, write_backups.PARTIAL))
    return BackupContents(feeds, stories, stars, kept - stars, partial)


def _not_a_backup(file: Path) -> TowpathError:
    words = _("{file} is not a Towpath backup. If it is a list of feeds, import it instead.")
    return TowpathError(ErrorKind.WRONG_FORMAT, words.format(file=file))


def _damaged_backup(file: Path) -> TowpathError:
    words = _("{file} is damaged or incomplete, so it has not been restored. Nothing has been changed.")
    return TowpathError(ErrorKind.MALFORMED, words.format(file=file))
