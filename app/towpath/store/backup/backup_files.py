"""Writing backups. Each is one SQLite file with the library's own tables."""

import itertools
import re
import secrets
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from gettext import gettext as _
from pathlib import Path
from sqlite3 import Connection

from filelock import FileLock

from towpath.model.backups import SUFFIX, Backup, BackupKind
from towpath.model.errors import ErrorKind, TowpathError
from towpath.profile.paths import Profile
from towpath.store.backup import starred_images
from towpath.store.db import errors, files, introspection, settings
from towpath.store.db.columns import listed
from towpath.store.stories.kept import KEPT_IDS

DAYS_KEPT = 14
UPGRADES_KEPT = 2
DRAFT = "backup.part"  # the name of one of the profile's own backups while it is written
PARTIAL = "backup.partial"  # the setting that marks a file as holding only what cannot be fetched again
RESTORED_AT = "backup.restored_at"  # also tells the backups of this library from those of one it replaced

_FETCHED_AGAIN = ("poll_states", "twin_keys")
_STAMP = "%Y-%m-%d-%H%M%S"
_NAME = re.compile(rf"({'|'.join(BackupKind)})-(\d{{4}}-\d\d-\d\d-\d{{6}})(?:-(\d+))?{SUFFIX}")


def kept(profile: Profile) -> list[Backup]:
    """The profile's own backups, newest first."""
    found = []
    for file in profile.backups.glob(f"*{SUFFIX}"):
        if name := _NAME.fullmatch(file.name):
            with suppress(ValueError):
                taken = datetime.strptime(name[2], _STAMP).replace(tzinfo=UTC)
                found.append((taken, int(name[3] or 1), file, BackupKind(name[1])))
    return [Backup(file, kind, taken) for taken, _number, file, kind in sorted(found, reverse=True)]


def owed(profile: Profile) -> Path:
    """While this file exists, the day's backup lacks something."""
    return profile.run / "backup.owed"


def unused_name(folder: Path, kind: str, now: datetime, suffix: str = SUFFIX) -> Path:
    stem = f"{kind}-{now:{_STAMP}}"
    names = (folder / f"{stem}{f'-{number}' if number > 1 else ''}{suffix}" for number in itertools.count(1))
    return next(name for name in names if not name.exists())


def write_whole(db: Connection, profile: Profile, file: Path) -> None:
    """A file that is already there is replaced whole or not at all."""

    def fill(db: Connection, draft: Path) -> None:
        _whole(db, draft)
        with closing(files.connect_to_draft(draft)) as backup:
            starred_images.pack(backup, profile)

    with _writing(file):
        target = file.resolve()
        own = target.parent == profile.data.resolve() and target.name.startswith(
            ("library.sqlite", "relay.json")
        )
        if own or (target.exists() and not target.is_file()):
            words = _("A backup cannot be written over {file}. Choose another name.")
            raise TowpathError(ErrorKind.NOT_POSSIBLE, words.format(file=file))
        _write(db, fill, target.with_name(f"towpath-{secrets.token_hex(4)}.part"), target)


def keep(
    db: Connection,
    profile: Profile,
    kind: BackupKind,
    now: datetime,
    on_checking: Callable[[float], None] = lambda share: None,
) -> Path:
    """Add to the profile's own backups. Old ones go only once the new one is on the disk."""
    with _writing(profile.backups), FileLock(profile.run / "backups.lock"):
        profile.backups.mkdir(mode=0o700, exist_ok=True)
        file, daily = unused_name(profile.backups, kind, now), kind is BackupKind.DAILY
        _write(db, _essentials if daily else _whole, profile.backups / DRAFT, file, on_checking)
        days = {now.date()}
        older = [each for each in kept(profile) if each.kind is kind and each.file != file]
        for number, each in enumerate(older, start=2):
            if (each.taken.date() in days or len(days) == DAYS_KEPT) if daily else number > UPGRADES_KEPT:
                each.file.unlink()
            else:
                days.add(each.taken.date())
    return file


@contextmanager
def _writing(file: Path) -> Iterator[None]:
    """No room for a backup is no fault of the library's."""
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
            introspection.check_packed(copy, on_checking)
        files.publish(draft, file)


def _whole(db: Connection, draft: Path) -> None:
    """Unlike a copy of its pages, this reads every row, so damage is noticed and not passed on."""
    db.execute("VACUUM INTO CAST(? AS TEXT)", (str(draft).encode(errors="surrogateescape"),))


def _essentials(db: Connection, draft: Path) -> None:
    """Every table, but of the stories only the kept. It costs the same however many others there are."""
    db.execute("BEGIN")
    with db, closing(files.connect_to_draft(draft)) as copy:
        introspection.create(copy, db.execute("PRAGMA user_version").fetchone()[0])
        story_ids = listed(row[0] for row in db.execute(KEPT_IDS))
        copy.execute("BEGIN")
        for table in set(introspection.names(copy)).difference(_FETCHED_AGAIN):
            names, story = introspection.columns(copy, table), introspection.story_column(copy, table)
            only = f"WHERE {story} IN (SELECT value FROM json_each(:ids))" if story else ""
            rows = db.execute(f"SELECT {introspection.quoted(names)} FROM {table} {only}", {"ids": story_ids})
            copy.executemany(introspection.inserting(table, names), rows)
        introspection.carry_on_numbering(db, copy)
        settings.put(copy, PARTIAL, True)
        copy.commit()
