"""The user's notes. A story has at most one, whose words are indexed with the story's own."""

from collections.abc import Iterable
from sqlite3 import Connection

from towpath.model.labels import note_text
from towpath.store.db.columns import listed
from towpath.store.search import index


def of(db: Connection, story_ids: Iterable[int]) -> dict[int, str]:
    rows = db.execute(
        "SELECT story_id, text FROM notes WHERE story_id IN (SELECT value FROM json_each(?))",
        (listed(story_ids),),
    )
    return {story_id: text for story_id, text in rows}  # noqa: C416


def save(db: Connection, story_id: int, text: str) -> None:
    """Replace a story's note. Blank text removes it."""
    text = note_text(text)
    if text == of(db, [story_id]).get(story_id, ""):
        return
    index.remove(db, [story_id])
    if text:
        db.execute("REPLACE INTO notes SELECT id, ? FROM stories WHERE id = ?", (text, story_id))
    else:
        db.execute("DELETE FROM notes WHERE story_id = ?", (story_id,))
    index.add(db, story_id)


def save_edit(db: Connection, story_id: int, text: str, original: str) -> None:
    """Save `text`, an edit of `original`. Whatever was written elsewhere in the meantime goes below it."""
    stored = of(db, [story_id]).get(story_id, "")
    save(db, story_id, text)
    if stored != original:
        append(db, story_id, stored.removeprefix(f"{original.rstrip()}\n").lstrip("\n"))


def append(db: Connection, story_id: int, text: str) -> bool:
    """Add text to a story's note as a new paragraph, unless the note has it. Return whether it was added."""
    old, new = of(db, [story_id]).get(story_id, ""), note_text(text)
    if not new or f"\n{new.strip()}\n" in f"\n{old.strip()}\n":
        return False
    save(db, story_id, f"{old.rstrip()}\n\n{new}" if old else new)
    return True
