"""Reading another program's SQLite database, which may be in use, damaged or made to do harm.

SQLite writes beside any database that it opens, so it is only ever given a copy.
"""

import os
import shutil
import sqlite3
import stat
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from towpath.formats.errors import too_large
from towpath.model import limits
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.translation import _
from towpath.store.db import errors
from towpath.store.other_readers.rows import Row

_SUFFIXES = ("", "-wal", "-journal")
_COPY_ATTEMPTS = 5
_JOURNAL_MAGIC = bytes.fromhex("d9d505f920a163d7")


class DatabaseCopy:
    """Queries can read the stored columns of ordinary tables. Views and computed columns count as absent."""

    def __init__(self, db: sqlite3.Connection, original: Path, scratch: Path) -> None:
        self.original, self.scratch, self._db = original, scratch, db
        db.text_factory = lambda stored: stored.decode(errors="replace")
        db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, limits.DOCUMENT_BYTES)
        for setting in ("trusted_schema = OFF", "cell_size_check = ON", "ignore_check_constraints = ON"):
            db.execute(f"PRAGMA {setting}")
        self._columns: dict[str, set[str]] = {}
        for table, column in db.execute(
            """SELECT lower(tables.name), lower(columns.name)
               FROM sqlite_schema AS tables, pragma_table_info(tables.name) AS columns
               WHERE tables.type = 'table' AND tables.sql LIKE 'CREATE TABLE %'"""
        ):
            self._columns.setdefault(table, set()).add(column)
        db.set_authorizer(self._authorise)

    def has(self, table: str, columns: str) -> bool:
        """Whether the table exists with all of `columns`, which are separated by spaces."""
        return self._columns.get(table.lower(), set()).issuperset(columns.lower().split())

    def rows(self, query: str, *parameters: object) -> Iterator[Row]:
        cursor = self._db.execute(query, parameters)
        names = [column[0].lower() for column in cursor.description]
        return (Row(dict(zip(names, values, strict=True))) for values in cursor)

    def check_integrity(self) -> None:
        """A query through a damaged index can leave out rows without any error."""
        for table in self._columns:
            quoted = table.replace("'", "''")
            if self._db.execute(f"PRAGMA integrity_check('{quoted}')").fetchone()[0] != "ok":
                raise _damaged()

    def _authorise(self, action: int, subject: str | None, column: str | None, *_context: str | None) -> int:
        if action == sqlite3.SQLITE_READ:
            stored = self._columns.get((subject or "").lower())
            if stored is not None:
                return sqlite3.SQLITE_OK if (column or "").lower() in stored else sqlite3.SQLITE_IGNORE
        elif action == sqlite3.SQLITE_SELECT or (action, subject) == (
            sqlite3.SQLITE_PRAGMA,
            "integrity_check",
        ):
            return sqlite3.SQLITE_OK
        return sqlite3.SQLITE_DENY


@contextmanager
def open_copy(original: Path, scratch: Path) -> Iterator[DatabaseCopy]:
    """Copy the database into `scratch` for the block. SQLite's errors in the block become TowpathError."""
    try:
        with TemporaryDirectory(dir=scratch) as folder:
            copy = Path(folder, "copy.sqlite")
            _copy_while_unchanged(original.resolve(), copy)
            _refuse_super_journal(Path(f"{copy}-journal"))
            with closing(sqlite3.connect(copy)) as db:
                yield DatabaseCopy(db, original, scratch)
    except OSError as error:
        message = _("The database cannot be copied for reading: {cause}.")
        raise TowpathError(ErrorKind.FILE, message.format(cause=errors.cause_of(error))) from error
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:  # SQLite's message may quote damaged text
        raise too_large() if errors.code_of(error) == sqlite3.SQLITE_TOOBIG else _damaged() from error


def _copy_while_unchanged(original: Path, copy: Path) -> None:
    """Copy the database with its journals, and start again if their program wrote to any meanwhile."""
    original.stat()  # for its error, if the file is missing
    for _attempt in range(_COPY_ATTEMPTS):
        before = _states(original)
        for suffix in _SUFFIXES:
            Path(f"{copy}{suffix}").unlink(missing_ok=True)
        try:
            for suffix in before:
                shutil.copyfile(f"{original}{suffix}", f"{copy}{suffix}")
        except FileNotFoundError:
            continue
        if _states(original) == before:
            return
    message = _("The database keeps changing while it is read. Close its program, and try again.")
    raise TowpathError(ErrorKind.FILE, message)


def _states(database: Path) -> dict[str, tuple[int, int]]:
    """The size and modification time of each of the database's files, by suffix."""
    states = {}
    for suffix in _SUFFIXES:
        with suppress(FileNotFoundError):
            status = Path(f"{database}{suffix}").stat()
            if stat.S_ISREG(status.st_mode):
                states[suffix] = status.st_size, status.st_mtime_ns
    return states


def _refuse_super_journal(journal: Path) -> None:
    """A journal can end by naming any file as its super-journal, which SQLite deletes after a rollback."""
    if journal.exists() and journal.stat().st_size >= len(_JOURNAL_MAGIC):
        with journal.open("rb") as file:
            file.seek(-len(_JOURNAL_MAGIC), os.SEEK_END)
            if file.read() == _JOURNAL_MAGIC:
                raise _damaged()


def _damaged() -> TowpathError:
    return TowpathError(ErrorKind.MALFORMED, _("The database is damaged or incomplete."))
