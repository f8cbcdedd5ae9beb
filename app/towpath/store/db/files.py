"""Database files: connecting to them, and replacing them atomically.

Only SQLite may open a database that is in use, since closing any other handle on it drops SQLite's locks.
"""

import itertools
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path, PurePath
from sqlite3 import Connection
from urllib.parse import quote

BUSY_SECONDS = 60
NAME_STAMP = "%Y-%m-%d-%H%M%S"


def connect(file: Path, options: str = "mode=rw") -> Connection:
    uri = f"{sqlite_uri(file.absolute())}?{options}"
    db = sqlite3.connect(uri, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False, uri=True)
    db.row_factory = sqlite3.Row
    return db


def sqlite_uri(file: PurePath) -> str:
    """The URI of an absolute path. Its authority is empty, as SQLite requires even for a Windows share.

    `Path.as_uri` would put the share there, and since Python 3.14 it imports all of `urllib.request`.
    """
    return "file:///" + quote(os.fsencode(file.as_posix().removeprefix("/")), safe="/:")


def connect_to_read(file: Path) -> Connection:
    """Connect without writing anything, which works on a full disk. Use it for one short job only."""
    _database, log, shared = with_companions(file)
    if size_of(log):
        with suppress(OSError):
            if not shared.exists():
                shared.touch(0o600)
        if shared.exists():
            return connect(file, "mode=ro&readonly_shm=1")
    return connect(file, "mode=ro&immutable=1")


def with_companions(file: Path) -> list[Path]:
    return [file.with_name(file.name + ending) for ending in ("", "-wal", "-shm")]


def unused_name(folder: Path, kind: str, now: datetime, suffix: str) -> Path:
    stem = f"{kind}-{now:{NAME_STAMP}}"
    names = (folder / f"{stem}{f'-{number}' if number > 1 else ''}{suffix}" for number in itertools.count(1))
    return next(name for name in names if not name.exists())


def size_of(file: Path) -> int:
    try:
        return file.stat().st_size
    except FileNotFoundError:
        return 0


@contextmanager
def draft_at(draft: Path, mode: int = 0o600) -> Iterator[Path]:
    """Create an empty file, replacing a killed process's leftovers. It is deleted unless published."""

    def clear() -> None:
        for each in (*with_companions(draft), draft.with_name(f"{draft.name}-journal")):
            each.unlink(missing_ok=True)

    clear()
    try:
        draft.touch(mode)
        yield draft
    finally:
        clear()


def connect_to_draft(draft: Path) -> Connection:
    db = connect(draft)
    db.execute("PRAGMA synchronous = OFF")  # `publish` syncs once
    return db


def publish(draft: Path, file: Path) -> None:
    """Rename the draft to `file`, and sync both its content and the new name to disk."""
    with draft.open("rb+") as written:
        os.fsync(written.fileno())
    draft.replace(file)
    with suppress(OSError):  # Windows and some network disks cannot sync a folder
        folder = os.open(file.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
