"""Gathering what can still be read of a damaged database. A backup fills the holes."""

import os
import shutil
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from functools import cache, partial
from pathlib import Path
from sqlite3 import Connection
from tempfile import TemporaryDirectory

from towpath.logic.compression import decompress
from towpath.store.backup import introspection, write_backups
from towpath.store.db import errors, files, settings
from towpath.store.db.migrations import PAGE_BYTES, migrate, version_of
from towpath.store.db.orphans import remove_orphans
from towpath.store.schema import MIGRATIONS

_LAST_ROWID = 2**40
_Hole = tuple[object, object]  # the first column of the rows on either side of it


def gather(target: Connection, damaged: Path, backups: Sequence[Path]) -> None:
    """Fill the empty `target` and mark it as partial. `backups` are newest first."""
    with ExitStack() as stack:
        damaged = _whole_pages(stack, damaged)
        sources = [db for file in (damaged, *backups) if (db := _opened(stack, file))]
        sources = _of_one_library(sources)
        version = version_of(sources[0]) if sources else len(MIGRATIONS)
        introspection.create(target, version)
        upgraded = cache(partial(_upgraded, stack, version))
        target.execute("BEGIN")
        lost_stories: list[_Hole] = []
        for table in introspection.names(target):
            # An older source is read only where a newer has a hole, so what was deleted stays deleted.
            for source in sources:
                if not (holes := _copy(upgraded(source), target, table)):
                    break
                if table == "stories":
                    lost_stories += holes
        for source in sources:
            with suppress(sqlite3.DatabaseError):
                introspection.copy_sequences(source, target)
        _repair(target, lost_stories)
        settings.put(target, write_backups.PARTIAL, True)
        target.commit()


def _whole_pages(stack: ExitStack, file: Path) -> Path:
    """If the file ends in the middle of a page, return a temporary copy without that page.

    SQLite would pad the page with zeros, and then skip rows and return half-zeroed ones with no error.
    """
    size = files.size_of(file)
    if size % PAGE_BYTES == 0:
        return file
    folder = Path(stack.enter_context(TemporaryDirectory(dir=file.parent)))
    for each in filter(Path.exists, files.with_companions(file)):
        shutil.copyfile(each, folder / each.name)
    os.truncate(folder / file.name, size - size % PAGE_BYTES)
    return folder / file.name


def _opened(stack: ExitStack, file: Path) -> Connection | None:
    with suppress(sqlite3.DatabaseError):
        db = stack.enter_context(closing(files.connect_to_read(file)))
        db.execute("PRAGMA writable_schema = ON")  # which also lets a file that is cut short be read
        if 0 < version_of(db) <= len(MIGRATIONS) and introspection.columns(db, "feeds"):
            return db
    return None


def _upgraded(stack: ExitStack, version: int, source: Connection) -> Connection:
    """Return a temporary upgraded copy of an older backup, or the backup itself if upgrading fails."""
    if version_of(source) < version:
        with suppress(sqlite3.DatabaseError, zlib.error):
            copy = stack.enter_context(closing(sqlite3.connect("", isolation_level=None)))
            copy.row_factory = sqlite3.Row
            source.backup(copy)
            migrate(copy, MIGRATIONS[:version])
            return copy
    return source


def _of_one_library(sources: list[Connection]) -> list[Connection]:
    """Leave out backups from before the last restore, in which the same ids mean other rows."""
    restored_at = {}
    for db in sources:
        with suppress(sqlite3.DatabaseError):
            restored_at[db] = settings.get(db, write_backups.RESTORED_AT)
    newest = next(iter(restored_at.values()), None)
    return [db for db in sources if restored_at.get(db, newest) == newest]


def _copy(source: Connection, target: Connection, table: str) -> list[_Hole]:
    """Copy the readable rows of a table, and return the holes between them."""
    readable = introspection.columns(source, table)
    names = [name for name in introspection.columns(target, table) if name in readable]
    if not names:
        return [(0, _LAST_ROWID)]
    insert, holes = introspection.insert_statement(table, names), list[_Hole]()
    last: object = 0
    in_hole = False
    for row in _rows(source, table, names, by_rowid=introspection.has_rowid(target, table)):
        if row is None or (table in introspection.COMPRESSED and not _decompresses(row[names.index("html")])):
            in_hole = True
            continue
        if in_hole:
            holes.append((last, row[0]))
        last, in_hole = row[0], False
        target.execute(insert, row)
    return [*holes, (last, _LAST_ROWID)] if in_hole else holes


def _rows(
    db: Connection, table: str, names: list[str], *, by_rowid: bool
) -> Iterator[tuple[object, ...] | None]:
    """Each row that can be read, and None for each failure."""
    columns = introspection.quoted(names)
    if not by_rowid:
        try:
            yield from map(tuple, db.execute(f"SELECT {columns} FROM {table} NOT INDEXED"))
        except sqlite3.DatabaseError:
            yield None
        return
    select = f"SELECT rowid, {columns} FROM {table} WHERE rowid > ? ORDER BY rowid LIMIT 1"
    last = failures = 0
    while last < _LAST_ROWID:
        try:
            row = db.execute(select, (last,)).fetchone()
        except sqlite3.DatabaseError as error:
            if errors.code_of(error) == sqlite3.SQLITE_ERROR:
                last = _LAST_ROWID
            # Skip ahead in growing steps to find the end of the hole.
            failures += 1
            last += int(1.002**failures)
            yield None
            continue
        if row is None:
            return
        # SQLite reads a zeroed part of a page as rows of zeros, with no error.
        yield row[1:] if row[0] > last else None
        last, failures = max(row[0], last + 1), 0


def _decompresses(compressed: object) -> bool:
    with suppress(zlib.error, UnicodeDecodeError):
        return isinstance(compressed, bytes) and decompress(compressed) is not None
    return False


def _repair(db: Connection, lost_stories: list[_Hole]) -> None:
    # A story that has lost its identity may be stored a second time, which is better than losing it.
    db.execute("INSERT OR IGNORE INTO identities (id, feed_id, revision) SELECT id, feed_id, 0 FROM stories")
    # Without its identity a lost story is fetched again. With it, it would count as pruned.
    db.executemany(
        "DELETE FROM identities WHERE id > ? AND id < ? AND id NOT IN (SELECT id FROM stories)", lost_stories
    )
    db.execute("UPDATE identities SET revision = 0 WHERE id NOT IN (SELECT id FROM bodies)")
    db.execute("INSERT OR IGNORE INTO bodies (id, html) SELECT id, x'' FROM stories")
    if introspection.columns(db, "labels"):
        # A label that has lost its name gets its number, so that its stories stay kept.
        db.execute(
            "INSERT OR IGNORE INTO labels SELECT label_id, '#' || label_id, '#' || label_id FROM story_labels"
        )
    remove_orphans(db)
