"""Named JSON values, such as preferences, the window's geometry and the relay's cursor."""

import json
from sqlite3 import Connection
from typing import Any


def get(db: Connection, name: str) -> Any:
    row = db.execute("SELECT value FROM settings WHERE name = ?", (name,)).fetchone()
    return json.loads(row[0]) if row else None


def starting_with(db: Connection, prefix: str) -> dict[str, Any]:
    rows = db.execute("SELECT name, value FROM settings WHERE instr(name, ?) = 1", (prefix,))
    return {name.removeprefix(prefix): json.loads(value) for name, value in rows}


def put(db: Connection, name: str, value: object) -> None:
    """None removes the name."""
    if value is None:
        db.execute("DELETE FROM settings WHERE name = ?", (name,))
    else:
        db.execute("REPLACE INTO settings VALUES (?, ?)", (name, json.dumps(value)))


def put_all(db: Connection, prefix: str, values: dict[str, object]) -> None:
    for name, value in values.items():
        put(db, prefix + name, value)
