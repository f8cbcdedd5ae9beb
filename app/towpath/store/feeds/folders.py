"""Nested folders."""

from collections.abc import Sequence
from sqlite3 import Connection
from typing import Unpack

from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.feeds import Folder, InheritableChanges
from towpath.model.translation import _
from towpath.store.feeds import inheritance, reading_lists


def all_folders(db: Connection) -> list[Folder]:
    """Return the folders sorted by path, so that each follows its parent."""
    effective = inheritance.effective_columns("folders", "parent_id")
    rows = {row["id"]: row for row in db.execute(f"SELECT *, {effective} FROM folders")}

    def path(folder_id: int | None) -> tuple[str, ...]:
        return () if folder_id is None else (*path(rows[folder_id]["parent_id"]), rows[folder_id]["name"])

    lists = {each.folder_id: each for each in reading_lists.followed(db)}
    folders = [
        Folder(
            row["id"],
            row["parent_id"],
            path(row["id"]),
            bool(row["favourite"]),
            lists.get(row["id"]),
            inheritance.effective_in(row),
            **inheritance.chosen_in(row),
        )
        for row in rows.values()
    ]
    return sorted(folders, key=lambda folder: [(name.casefold(), name) for name in folder.path])


def ensure(db: Connection, path: Sequence[str]) -> int | None:
    """Return the id of the folder at `path`, creating it if needed. The empty path gives None."""
    folder_id = None
    for name in path:
        folder_id = (
            _child(db, folder_id, name)
            or db.execute("INSERT INTO folders (parent_id, name) VALUES (?, ?)", (folder_id, name)).lastrowid
        )
    return folder_id


def restore(db: Connection, folder: Folder) -> int | None:
    """Undo the deletion of a folder. It gets its old id, which a rule may name, unless its path is taken."""
    db.execute(
        "INSERT OR IGNORE INTO folders (id, parent_id, name) VALUES (?, ?, ?)",
        (folder.id, ensure(db, folder.path[:-1]), folder.name),
    )
    folder_id = ensure(db, folder.path)
    set_favourite(db, folder_id, folder.favourite)
    configure(db, folder_id, apart=folder.apart, full_text=folder.full_text, notify=folder.notify)
    return folder_id


def with_descendants(db: Connection, folder_id: int) -> list[int]:
    rows = db.execute(
        """WITH RECURSIVE inside(id) AS (
               SELECT ? UNION SELECT folders.id FROM folders JOIN inside ON parent_id = inside.id
           ) SELECT id FROM inside""",
        (folder_id,),
    )
    return [row[0] for row in rows]


def relocate(db: Connection, folder_id: int, parent_id: int | None, name: str) -> None:
    if parent_id in with_descendants(db, folder_id):
        raise TowpathError(ErrorKind.NOT_POSSIBLE, _("A folder cannot go inside itself."))
    if _child(db, parent_id, name) not in (None, folder_id):
        raise TowpathError(
            ErrorKind.NOT_POSSIBLE, _("There is already a folder called “{name}” there.").format(name=name)
        )
    db.execute("UPDATE folders SET parent_id = ?, name = ? WHERE id = ?", (parent_id, name, folder_id))


def set_favourite(db: Connection, folder_id: int | None, favourite: bool) -> None:
    db.execute("UPDATE folders SET favourite = ? WHERE id = ?", (favourite, folder_id))


def configure(db: Connection, folder_id: int | None, **changes: Unpack[InheritableChanges]) -> None:
    for column, value in changes.items():
        db.execute(f"UPDATE folders SET {column} = ? WHERE id = ?", (value, folder_id))


def delete(db: Connection, folder_id: int) -> None:
    db.execute("DELETE FROM folders WHERE id = ?", (folder_id,))


def _child(db: Connection, parent_id: int | None, name: str) -> int | None:
    row = db.execute(
        "SELECT id FROM folders WHERE ifnull(parent_id, 0) = ? AND name = ?", (parent_id or 0, name)
    ).fetchone()
    return row[0] if row else None
