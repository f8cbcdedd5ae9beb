"""How far each article has been read."""

from sqlite3 import Connection

from towpath.model.reading_position import ReadingPosition


def of(db: Connection, story_id: int, full_text: bool) -> ReadingPosition | None:
    row = db.execute(
        "SELECT block, character, below_top FROM reading_positions WHERE story_id = ? AND full_text = ?",
        (story_id, full_text),
    ).fetchone()
    return ReadingPosition(*row) if row else None


def put(db: Connection, story_id: int, full_text: bool, position: ReadingPosition | None) -> None:
    db.execute("DELETE FROM reading_positions WHERE story_id = ? AND full_text = ?", (story_id, full_text))
    if position:  # the SELECT skips a story that was removed while it was open
        db.execute(
            "INSERT INTO reading_positions SELECT id, ?, ?, ?, ? FROM stories WHERE id = ?",
            (full_text, *position, story_id),
        )
