"""Bringing a database up to the schema of this version, a whole step or none of it at a time."""

import sqlite3
from collections.abc import Iterator, Sequence
from gettext import gettext as _

from towpath.model.trouble import TowpathError, Trouble


def lay_out(db: sqlite3.Connection) -> None:
    """For an empty file: neither can be changed later."""
    db.execute("PRAGMA page_size = 8192")  # two usual bodies would waste a quarter of a smaller page
    db.execute("PRAGMA auto_vacuum = INCREMENTAL")


def migrate(db: sqlite3.Connection, migrations: Sequence[str]) -> None:
    """Call this with foreign keys off, as rebuilding a table needs; each step is checked for them instead."""
    while checked_version(db, migrations) < len(migrations):
        db.execute("BEGIN IMMEDIATE")
        with db:
            # Another process may have taken this step while we waited for the lock.
            version = checked_version(db, migrations)
            if version == len(migrations):
                return
            for statement in _statements(migrations[version]):
                db.execute(statement)
            if db.execute("PRAGMA foreign_key_check").fetchone():
                raise sqlite3.IntegrityError(f"migration {version + 1} would leave rows without their parent")
            db.execute(f"PRAGMA user_version = {version + 1}")


def checked_version(db: sqlite3.Connection, migrations: Sequence[str]) -> int:
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    if version > len(migrations):
        raise TowpathError(
            Trouble.STORE,
            _(
                "This profile was saved by a newer Towpath (format {found}; this one reads up to {known}). "
                "Update Towpath to open it. Nothing has been changed."
            ).format(found=version, known=len(migrations)),
        )
    return version


def _statements(script: str) -> Iterator[str]:
    """One by one, because executescript() would commit the transaction."""
    statement = ""
    for piece in script.split(";"):
        statement += piece + ";"
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
