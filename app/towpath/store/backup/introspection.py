"""Asking SQLite about the tables, so that backups need no list of them."""

from collections.abc import Callable
from sqlite3 import Connection

from towpath.logic.compression import decompress
from towpath.store.db.migrations import lay_out, migrate
from towpath.store.schema import MIGRATIONS

COMPRESSED = ("bodies", "full_texts", "versions")


def create(db: Connection, version: int) -> None:
    """Create the empty tables of that version of the schema."""
    lay_out(db)
    migrate(db, MIGRATIONS[:version])


def names(db: Connection) -> list[str]:
    """The ordinary tables, without the search index, which is built from them."""
    rows = db.execute(
        """SELECT name FROM pragma_table_list
           WHERE schema = 'main' AND type = 'table' AND name NOT LIKE 'sqlite_%'"""
    )
    return [row[0] for row in rows]


def columns(db: Connection, table: str) -> list[str]:
    return [row[0] for row in db.execute("SELECT name FROM pragma_table_info(?)", (table,))]


def has_rowid(db: Connection, table: str) -> bool:
    return not db.execute("SELECT wr FROM pragma_table_list(?)", (table,)).fetchone()[0]


def story_column(db: Connection, table: str) -> str | None:
    """For a table whose rows each belong to a story, the column that says which."""
    if table == "identities":
        return "id"
    row = db.execute(
        """SELECT "from" FROM pragma_foreign_key_list(:table) WHERE "table" IN ('stories', 'identities')
           UNION ALL SELECT name FROM pragma_table_info(:table) WHERE name = 'story_id'""",
        {"table": table},
    ).fetchone()
    return row[0] if row else None


def check_compressed(db: Connection, on_progress: Callable[[float], None] = lambda share: None) -> None:
    """Decompress every text, since zlib raises for a corrupt byte in a value and SQLite does not."""
    present = set(COMPRESSED).intersection(names(db))
    total = sum(db.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in present)
    rows = (row for table in present for row in db.execute(f"SELECT html FROM {table}"))
    for done, (html,) in enumerate(rows):
        on_progress(done / total)
        decompress(html)


def insert_statement(table: str, names: list[str]) -> str:
    return f"INSERT OR IGNORE INTO {table} ({quoted(names)}) VALUES ({', '.join('?' * len(names))})"


def quoted(names: list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def copy_sequences(source: Connection, target: Connection) -> None:
    """Copy the AUTOINCREMENT counters, so that no id is used twice."""
    for name, last in source.execute("SELECT name, seq FROM sqlite_sequence").fetchall():
        if not target.execute(
            "UPDATE sqlite_sequence SET seq = max(seq, ?) WHERE name = ?", (last, name)
        ).rowcount:
            target.execute("INSERT INTO sqlite_sequence VALUES (?, ?)", (name, last))
