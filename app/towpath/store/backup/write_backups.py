"""Writing backups. Each is one SQLite file with the library's own tables."""

import re
import secrets
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from sqlite3 import Connection

from filelock import FileLock

from towpath.model.backups import SUFFIX, Backup, BackupKind
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.translation import _
from towpath.profile.paths import Profile
from towpath.store.backup import introspection, starred_images
from towpath.store.db import errors, files, settings
from towpath.store.db.columns import listed
from towpath.store.stories.kept import KEPT_IDS

DAYS_KEPT = 14
UPGRADES_KEPT = 2
DRAFT = "backup.part"  # the name of one of the profile's own backups while it is written
PARTIAL = "backup.partial"  # the setting that marks a file as holding only what cannot be fetched again
RESTORED_AT = "backup.restored_at"  # the setting that distinguishes a library from the one it replaced

_FETCHED_AGAIN = ("poll_states", "twin_keys")
_NAME = re.compile(rf"({'|'.join(BackupKind)})-(\d{{4}}-\d\d-\d\d-\d{{6}})(?:-(\d+))?{SUFFIX}")


def find_all(profile: Profile) -> list[Backup]:
    """The profile's own backups, newest first."""
    found = []
    for file in profile.backups.glob(f"*{SUFFIX}"):
        if name := _NAME.fullmatch(file.name):
            with suppress(ValueError):
                taken = datetime.strptime(name[2], files.NAME_STAMP).replace(tzinfo=UTC)
                found.append((taken, int(name[3] or 1), file, BackupKind(name[1])))
    return [Backup(file, kind, taken) for taken, _number, file, kind in sorted(found, reverse=True)]


def owed(profile: Profile) -> Path:
    """The file whose existence means that the day's backup is out of date."""
    return profile.run / "backup.owed"


def write_whole(db: Connection, profile: Profile, file: Path) -> None:
    """Write a full backup, with kept stories' images. An existing file is replaced atomically."""

    def fill(db: Connection, draft: Path) -> None:
        _copy_all(db, draft)
        with closing(files.connect_to_draft(draft)) as backup:
            starred_images.pack(backup, profile)

    with _writing(file):
        target = file.resolve()
        own = target.parent == profile.data.resolve() and target.name.startswith(
            ("library.sqlite", "relay.json", profile.sync_account.name)
        )
        if own or (target.exists() and not target.is_file()):
            words = _("A backup cannot be written over {file}. Choose another name.")
            raise TowpathError(ErrorKind.NOT_POSSIBLE, words.format(file=file))
        _write(db, fill, target.with_name(f"towpath-{secrets.token_hex(4)}.part"), target)


def add(
    db: Connection,
    profile: Profile,
    kind: BackupKind,
    now: datetime,
    on_checking: Callable[[float], None] = lambda share: None,
) -> Path:
    """Add to the profile's own backups. Old ones are deleted only once the new one is on the disk."""
    with _writing(profile.backups), FileLock(profile.run / "backups.lock"):
        profile.backups.mkdir(mode=0o700, exist_ok=True)
        file, daily = files.unused_name(profile.backups, kind, now, SUFFIX), kind is BackupKind.DAILY
        _write(db, _copy_essentials if daily else _copy_all, profile.backups / DRAFT, file, on_checking)
        days = {now.date()}
        older = [each for each in find_all(profile) if each.kind is kind and each.file != file]
        for number, each in enumerate(older, start=2):
            if (each.taken.date() in days or len(days) == DAYS_KEPT) if daily else number > UPGRADES_KEPT:
                each.file.unlink()
            else:
                days.add(each.taken.date())
    return file


@contextmanager
def _writing(file: Path) -> Iterator[None]:
    """Report a failure as an error of the backup's file, so that the library is not taken for unwritable."""
    try:
        yield
    except (sqlite3.OperationalError, OSError) as error:
        if errors.is_damage(error):
            raise
        full = errors.code_of(error) == sqlite3.SQLITE_FULL
        cause = _("the disk is full") if full else errors.cause_of(error)
        words = _("A backup cannot be written to {file}: {cause}.")
        raise TowpathError(ErrorKind.FILE, words.format(file=file, cause=cause)) from error


def _write(
    db: Connection,
    fill: Callable[[Connection, Path], None],
    draft: Path,
    file: Path,
    on_checking: Callable[[float], None] = lambda share: None,
) -> None:
    with files.draft_at(draft):
        fill(db, draft)
        with closing(files.connect_to_draft(draft)) as copy:
            # A backup that restoring would refuse must not replace a good one.
            introspection.check_compressed(copy, on_checking)
        files.publish(draft, file)


def _copy_all(db: Connection, draft: Path) -> None:
    """Copy everything. VACUUM INTO reads every row, so damage is detected and not copied."""
    db.execute("VACUUM INTO CAST(? AS TEXT)", (str(draft).encode(errors="surrogateescape"),))


def _copy_essentials(db: Connection, draft: Path) -> None:
    """Copy every table, but only the kept stories, so that the cost does not grow with the others."""
    db.execute("BEGIN")
    with db, closing(files.connect_to_draft(draft)) as copy:
        introspection.create(copy, db.execute("PRAGMA user_version").fetchone()[0])
        story_ids = listed(row[0] for row in db.execute(KEPT_IDS))
        copy.execute("BEGIN")
        for table in set(introspection.names(copy)).difference(_FETCHED_AGAIN):
            names, story = introspection.columns(copy, table), introspection.story_column(copy, table)
            only = f"WHERE {story} IN (SELECT value FROM json_each(:ids))" if story else ""
            rows = db.execute(f"SELECT {introspection.quoted(names)} FROM {table} {only}", {"ids": story_ids})
            copy.executemany(introspection.insert_statement(table, names), rows)
        introspection.copy_sequences(db, copy)
        settings.put(copy, PARTIAL, True)
        copy.commit()
