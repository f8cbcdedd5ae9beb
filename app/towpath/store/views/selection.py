"""A view as SQL over `stories AS s`, with the index that reaches its first page soonest."""

from datetime import datetime
from functools import cache, partial
from sqlite3 import Connection

from towpath.logic.search import query
from towpath.logic.search.combine import both
from towpath.model.rules import RuleKind
from towpath.model.stories import Place, View
from towpath.store.feeds import feeds
from towpath.store.search import rules
from towpath.store.search.compiler import FEW, Compiler, Condition, all_of, any_of, negation
from towpath.store.search.mutes import HAS_NO_NOTE, muted
from towpath.store.stories.kept import kept_condition

NEAR = 15_000  # how many stories next to a page a search tries first
# The parts of a Place. Those of Starred match `Story.star_place`.
_PLACE = ("s.at", "s.lift", "s.dated", "s.id")
_STAR_PLACE = ("s.starred_at", "s.dated", "0", "s.id")


class Selection:
    """The `table`, `where` and `parameters` that select a view's stories, and the columns of their `place`.

    SQLite cannot estimate how many stories a search matches, so the plan is chosen here: a condition with few
    candidates is looked up by id, and otherwise an index is walked in the river's order.
    """

    def __init__(
        self,
        db: Connection,
        view: View,
        now: datetime,
        below: Place | None = None,
        above: Place | None = None,
        index: str | None = None,
    ) -> None:
        compiler = Compiler(db, cache(partial(_ids_near, db, below, above)))
        self.parameters, self.bind = compiler.parameters, compiler.bind
        self._place_parts = _STAR_PLACE if view.starred else _PLACE
        self.place = ", ".join(self._place_parts)
        wanted = all_of(_conditions(db, compiler, view, now))
        conditions = [wanted.sql.format(s="s")]
        if view.merges_duplicates:
            # Of a story's duplicates in this view, only the first to arrive has a row.
            conditions.append(
                f"""(s.twin_of IS NULL OR NOT EXISTS (
                    SELECT 1 FROM stories AS earlier INDEXED BY stories_twins
                    WHERE earlier.twin_of = s.twin_of AND earlier.id < s.id
                    AND {wanted.sql.format(s="earlier")}
                ))"""
            )
        for place, sign in ((below, "<"), (above, ">")):
            if place:
                conditions.append(f"({self.place}) {sign} ({', '.join(map(compiler.bind, place))})")
        index = "stories_by_star_time" if view.starred else index or _index(view)
        few = next((each for each in wanted.candidates if compiler.count(each, FEW) < FEW), None)
        if view.label_id is not None and not few:
            # A label's stories may all be old, and walking the river would then read the whole of it.
            few = compiler.with_labels([view.label_id]).candidates[0]
        if few:
            conditions.insert(0, f"s.id IN ({few})")
        self.table = f"stories AS s {'NOT INDEXED' if few else f'INDEXED BY {index}'}"
        self.where = " AND ".join(conditions)

    def order(self, direction: str) -> str:
        """The terms of ORDER BY for the view's order. `direction` is ASC or DESC."""
        return ", ".join(f"{part} {direction}" for part in self._place_parts if part != "0")


def _conditions(db: Connection, compiler: Compiler, view: View, now: datetime) -> list[Condition]:
    conditions = []
    rivers = rules.current(db, now, RuleKind.RIVER) if view.river_id else []
    saved = next((rule.query for rule in rivers if rule.id == view.river_id), "")
    query.refuse_if_too_long(both(saved, view.query))
    # They are parsed apart, because punctuation is searched for only where it stands alone.
    searched = query.parse(saved) + query.parse(view.query)
    if view.feed_id is not None:
        conditions.append(Condition(f"{{s}}.feed_id = {compiler.bind(view.feed_id)}"))
    if view.folder_id is not None:
        conditions.append(compiler.in_feeds(feeds.in_folder(db, view.folder_id)))
    if view.favourites:
        conditions.append(compiler.in_feeds(feeds.favourites(db)))
    if view.starred:
        conditions.append(Condition("{s}.starred"))
    if view.label_id is not None:
        conditions.append(compiler.with_labels([view.label_id]))
    if not view.lists_kept:
        is_main = not (view.feed_id or view.folder_id or view.favourites or view.muted or searched)
        if left_out := feeds.left_out(db, apart_too=is_main):
            # A search still finds the kept stories of a feed that has been unsubscribed.
            spared = [Condition(kept_condition("{s}.id"))] if searched else []
            conditions.append(any_of([negation(compiler.in_feeds(left_out)), *spared]))
    if view.only_unseen or view.favourites:
        conditions.append(Condition("{s}.seen = 0"))
    if view.without_notes:
        conditions.append(HAS_NO_NOTE)
    if searched:
        conditions.append(compiler.search(searched))
    if not view.lists_kept:
        hidden = muted(db, compiler, now)
        conditions.append(hidden if view.muted else negation(hidden))
    return conditions


def _index(view: View) -> str:
    if view.feed_id is not None:
        return "stories_in_feed"
    return "stories_unseen" if view.only_unseen or view.favourites else "stories_in_river"


def _ids_near(db: Connection, below: Place | None, above: Place | None) -> tuple[int, int] | None:
    """Return the range of ids around a page, if narrow. Stories mostly arrive in the river's order."""
    sign, direction = (">", "ASC") if above else ("<", "DESC")
    first, last = db.execute(
        f"""SELECT min(id), max(id) FROM (
                SELECT id FROM stories INDEXED BY stories_in_river
                WHERE at {sign}= ? ORDER BY at {direction} LIMIT ?
            )""",
        (place.at if (place := above or below) else 2**62, NEAR),
    ).fetchone()
    return (first, last) if first and last - first < 3 * NEAR else None
