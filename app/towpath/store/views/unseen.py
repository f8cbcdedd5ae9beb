"""Counting and finding the unseen stories that a view shows, folded ones included."""

import json
from collections import Counter
from datetime import datetime
from sqlite3 import Connection

from towpath.model.stories import Place, Story, View
from towpath.store.search.compiler import Compiler
from towpath.store.search.mutes import muted
from towpath.store.views import river_pages
from towpath.store.views.selection import Selection

# These queries leave `View.only_unseen` as it is. With it, an unseen duplicate would take the place of the
# seen story that the view shows.


def count(db: Connection, view: View, now: datetime, most: int) -> int:
    index = "stories_unseen" if view.feed_id is None else "stories_unseen_in_feed"
    chosen = Selection(db, view, now, index=index)
    order = chosen.order("DESC") if view.feed_id is None else "s.id DESC"  # a search tries the newest first
    found: int = db.execute(
        f"""SELECT count(*) FROM (
                SELECT 1 FROM {chosen.table} WHERE s.seen = 0 AND {chosen.where}
                ORDER BY {order} LIMIT {chosen.bind(most)}
            )""",
        chosen.parameters,
    ).fetchone()[0]
    return found


def first(db: Connection, view: View, now: datetime, after: Place | None) -> Story | None:
    """Return the first unseen story after `after`, or from the start, in the order on screen."""
    below, above, direction = (None, after, "ASC") if view.oldest_first else (after, None, "DESC")
    chosen = Selection(db, view, now, below, above, index="stories_unseen" if view.feed_id is None else None)
    order = chosen.order(direction)
    row = db.execute(
        f"SELECT s.id FROM {chosen.table} WHERE s.seen = 0 AND {chosen.where} ORDER BY {order} LIMIT 1",
        chosen.parameters,
    ).fetchone()
    return river_pages.as_shown(db, view, now, [row[0]])[0] if row else None


def duplicates(db: Connection, now: datetime) -> Counter[frozenset[int]]:
    """Count the stories that are unseen and not muted in several feeds, by the ids of those feeds."""
    compiler = Compiler(db)
    rows = db.execute(
        f"""SELECT json_group_array(feed_id) FROM stories AS s INDEXED BY stories_unseen_twins
            WHERE seen = 0 AND twin_of IS NOT NULL AND NOT ({muted(db, compiler, now).sql.format(s="s")})
            GROUP BY twin_of HAVING count(*) > 1""",
        compiler.parameters,
    )
    return Counter(frozenset(json.loads(row[0])) for row in rows)
