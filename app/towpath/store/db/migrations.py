"""Running migrations, each in one transaction."""

import sqlite3
from collections.abc import Callable, Sequence

from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.translation import _

Step = str | Callable[[sqlite3.Connection], None]  # an SQL script, or a function
Migration = Sequence[Step]  # from one format to the next, in one transaction


PAGE_BYTES = 8192  # two usual bodies would waste a quarter of a smaller page


def lay_out(db: sqlite3.Connection) -> None:
    """Call this on an empty file, since neither setting can be changed later."""
    db.execute(f"PRAGMA page_size = {PAGE_BYTES}")
    db.execute("PRAGMA auto_vacuum = INCREMENTAL")


def migrate(
    db: sqlite3.Connection,
    migrations: Sequence[Migration],
    on_step: Callable[[float], None] = lambda share: None,
) -> None:
    """Call this with foreign keys off, as rebuilding a table needs. They are checked before each commit.

    `on_step` is told, before each step, what share of the steps is done.
    """
    done, total = 0, sum(map(len, migrations[version_of(db) :]))
    while checked_version(db, migrations) < len(migrations):
        db.execute("BEGIN IMMEDIATE")
        with db:
            # Another process may have taken this step while we waited for the lock.
            version = checked_version(db, migrations)
            if version == len(migrations):
                return
            for step in migrations[version]:
                on_step(done / total)
                if isinstance(step, str):
                    _run_script(db, step)
                else:
                    step(db)
                done += 1
            if db.execute("PRAGMA foreign_key_check").fetchone():
                raise sqlite3.IntegrityError(f"migration {version + 1} would leave rows without their parent")
            db.execute(f"PRAGMA user_version = {version + 1}")


def version_of(db: sqlite3.Connection) -> int:
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    return version


def checked_version(db: sqlite3.Connection, migrations: Sequence[Migration]) -> int:
    version = version_of(db)
    if version > len(migrations):
        raise TowpathError(
            ErrorKind.STORE,
            _(
                "This profile was saved by a newer Towpath (format {found}; this one reads up to {known}). "
                "Update Towpath to open it. Nothing has been changed."
            ).format(found=version, known=len(migrations)),
        )
    return version


def _run_script(db: sqlite3.Connection, script: str) -> None:
    """Run one statement at a time, because executescript() would commit the transaction."""
    statement = ""
    for piece in script.split(";"):
        statement += piece + ";"
        if sqlite3.complete_statement(statement):
            db.execute(statement)
            statement = ""
