"""Database files: connecting to them, and putting new ones in place whole or not at all.

Only SQLite may open a database that is in use, since closing any other handle on it drops SQLite's locks.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from sqlite3 import Connection

BUSY_SECONDS = 60


def connect(file: Path, options: str = "mode=rw") -> Connection:
    # With no authority, so that a Windows share stays part of the path.
    address = "file://" + file.absolute().as_uri().removeprefix("file:").replace("///", "/", 1)
    db = sqlite3.connect(
        f"{address}?{options}", BUSY_SECONDS, isolation_level=None, check_same_thread=False, uri=True
    )
    db.row_factory = sqlite3.Row
    return db


def connect_to_read(file: Path) -> Connection:
    """Makes no file and changes none, so it works on a full disk. Keep it for one short job."""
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


def size_of(file: Path) -> int:
    try:
        return file.stat().st_size
    except FileNotFoundError:
        return 0


@contextmanager
def draft_at(draft: Path, mode: int = 0o600) -> Iterator[Path]:
    """An empty file, in place of whatever a killed process left there. It goes unless published."""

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
    """On the disk, under its name, before this returns."""
    with draft.open("rb+") as written:
        os.fsync(written.fileno())
    draft.replace(file)
    with suppress(OSError):  # Windows and some network disks cannot sync a folder
        folder = os.open(file.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
