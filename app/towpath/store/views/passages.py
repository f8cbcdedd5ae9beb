"""The passage where a search matched, from the feed's text, the full text or the user's note."""

import html
from collections.abc import Sequence
from sqlite3 import Connection

from towpath.logic.compression import decompress
from towpath.logic.search.passages import passage, shows_match
from towpath.logic.search.query import Query
from towpath.model.stories import Story
from towpath.store.db.columns import listed


def of(db: Connection, query: Query, stories: Sequence[Story]) -> dict[int, str]:
    # A story without a title shows its summary as its headline.
    wanted = [
        story.id for story in stories if not shows_match(query, story.title or story.summary, story.summary)
    ]
    rows = db.execute(
        """SELECT id, bodies.html, full_texts.html FROM stories
           LEFT JOIN bodies USING (id) LEFT JOIN full_texts USING (id)
           WHERE id IN (SELECT value FROM json_each(?))""",
        (listed(wanted),),
    )
    in_notes = {story.id: passage(query, html.escape(story.note)) for story in stories if story.note}
    return {
        story_id: next(filter(None, (passage(query, decompress(body)) for body in bodies if body)), "")
        or in_notes.get(story_id, "")
        for story_id, *bodies in rows
    }
