"""Rows whose parent row is missing, which only damage or an outside tool can leave."""

from sqlite3 import Connection


def remove_orphans(db: Connection) -> None:
    """Apply to each orphan its foreign key's ON DELETE action. Foreign keys must be off."""
    while orphans := db.execute("PRAGMA foreign_key_check").fetchall():
        for table, parent, key in {(row[0], row[2], row[3]) for row in orphans}:
            column, optional = db.execute(
                """SELECT "from", on_delete = 'SET NULL' FROM pragma_foreign_key_list(?) WHERE id = ?""",
                (table, key),
            ).fetchone()
            action = f"UPDATE {table} SET {column} = NULL" if optional else f"DELETE FROM {table}"
            db.execute(f"{action} WHERE {column} NOT IN (SELECT rowid FROM {parent})")
