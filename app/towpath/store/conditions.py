"""Queries as SQL. Conditions speak of a story as {s}, and what the user typed is always a parameter."""

from collections.abc import Callable, Iterable
from functools import cached_property
from sqlite3 import Connection
from typing import NamedTuple

from towpath.model.stories import to_millis
from towpath.river.query import INDEXED, Field, Query, Term, start_of, unquoted
from towpath.river.words import fold, words_of
from towpath.store import feeds, folders, search
from towpath.store.columns import listed

# Up to this many candidates are fetched and sorted. With more, a walk down the river soon fills a page.
FEW = 2000
# Asking the index about one story costs as much as listing a hundred matches, so it pays only for a word
# that is in at least this share of the stories.
COMMON = 0.15

_FLAGS = {
    "starred": "{s}.starred",
    "seen": "{s}.seen != 0",
    "unseen": "{s}.seen = 0",
    "audio": "{s}.media & 1",
    "video": "{s}.media & 2",
    "picture": "{s}.picture IS NOT NULL",
}
_FLAG_CANDIDATES = {
    "starred": "SELECT id FROM stories INDEXED BY stories_starred WHERE starred",
    "unseen": "SELECT id FROM stories INDEXED BY stories_unseen WHERE seen = 0",
    "audio": "SELECT id FROM stories INDEXED BY stories_with_media WHERE media AND media & 1",
    "video": "SELECT id FROM stories INDEXED BY stories_with_media WHERE media AND media & 2",
}


class Condition(NamedTuple):
    sql: str
    candidates: tuple[str, ...] = ()  # each a SELECT of ids that include all that meet the condition


def all_of(conditions: Iterable[Condition]) -> Condition:
    conditions = list(conditions)
    sql = " AND ".join(f"({each.sql})" for each in conditions)
    return Condition(sql or "1", tuple(select for each in conditions for select in each.candidates))


def any_of(conditions: Iterable[Condition]) -> Condition:
    conditions = list(conditions)
    if len(conditions) == 1:
        return conditions[0]
    sql = " OR ".join(f"({each.sql})" for each in conditions)
    bounded = 0 < len(conditions) < 200 and all(each.candidates for each in conditions)
    return Condition(
        sql or "0", (" UNION ALL ".join(each.candidates[0] for each in conditions),) if bounded else ()
    )


def negation(condition: Condition) -> Condition:
    return Condition(f"NOT ({condition.sql})")


class Compiler:
    def __init__(self, db: Connection, near: Callable[[], tuple[int, int] | None] = lambda: None) -> None:
        """`near` hints at the lowest and highest id among the stories that will be tested first."""
        self._db = db
        self._near = near
        self.parameters: dict[str, object] = {}

    def bind(self, value: object) -> str:
        name = f"p{len(self.parameters)}"
        self.parameters[name] = value
        return f":{name}"

    def count(self, select: str, most: int) -> int:
        found: int = self._db.execute(
            f"SELECT count(*) FROM ({select} LIMIT {most})", self.parameters
        ).fetchone()[0]
        return found

    def search(self, query: Query) -> Condition:
        """Clauses of words alone go to the index together, since it intersects them far faster."""
        worded = [each for each in query if all(term.field in INDEXED and not term.negated for term in each)]
        others = self._query(tuple(each for each in query if each not in worded), self._matching_term)
        if not worded:
            return others
        joined = " AND ".join(f"({' OR '.join(map(search.expression, clause))})" for clause in worded)
        return all_of([self._matching(joined), others])

    def mute(self, query: Query) -> Condition:
        return self._query(query, self._watched_term)

    def any_watched(self, terms: Iterable[Term]) -> Condition:
        """One look-up for a story, however many terms there are."""
        term_ids = self.bind(listed(self._watched.get(search.expression(term)) for term in terms))
        test = f"term_id IN (SELECT value FROM json_each({term_ids}))"
        return Condition(
            f"EXISTS (SELECT 1 FROM term_hits WHERE story_id = {{s}}.id AND +{test})",
            (f"SELECT story_id FROM term_hits WHERE {test}",),
        )

    def among(self, query: Query, first_id: int) -> Condition:
        """For a test of the latest stories only."""

        def recent(term: Term) -> Condition:
            match = f"search({self.bind(search.expression(term))})"
            return Condition(f"{{s}}.id IN (SELECT rowid FROM {match} WHERE rowid >= {self.bind(first_id)})")

        return self._query(query, recent)

    def in_feeds(self, feed_ids: Iterable[int]) -> Condition:
        test = f"feed_id IN (SELECT value FROM json_each({self.bind(listed(feed_ids))}))"
        return Condition(
            f"{{s}}.{test}", (f"SELECT id FROM stories INDEXED BY stories_in_feed WHERE {test}",)
        )

    def named(self, term: Term) -> list[int]:
        """The ids of the feeds that a feed: term names, or of the folders that a folder: term does."""
        return _named(term.value, self._feed_names if term.field is Field.FEED else self._folder_names)

    def _query(self, query: Query, worded: Callable[[Term], Condition]) -> Condition:
        def condition(term: Term) -> Condition:
            plain = worded(term) if term.field in INDEXED else self._fact(term)
            return negation(plain) if term.negated else plain

        return all_of(any_of(map(condition, clause)) for clause in query)

    def _matching_term(self, term: Term) -> Condition:
        return self._matching(search.expression(term))

    def _matching(self, expression: str) -> Condition:
        select = f"SELECT rowid FROM search({self.bind(expression)})"
        by_list = f"{{s}}.id IN ({select})"
        if "*" in expression:  # each use of a prefix gathers all of its words afresh
            return Condition(by_list)
        reach = self._db.execute(
            f"""SELECT (SELECT max(id) FROM stories) - rowid + 1
                FROM ({select} ORDER BY rowid DESC LIMIT 1 OFFSET {FEW - 1})""",
            self.parameters,
        ).fetchone()
        if reach is None:
            return Condition(by_list, (select,))
        test = f"EXISTS ({select} WHERE rowid = {{s}}.id)" if COMMON * reach[0] <= FEW else by_list
        if near := self._near():
            # SQLite makes a list only once it is needed, and the short one nearly always fills the page.
            span = f"BETWEEN {self.bind(near[0])} AND {self.bind(near[1])}"
            test = f"CASE WHEN {{s}}.id {span} THEN {{s}}.id IN ({select} WHERE rowid {span}) ELSE {test} END"
        return Condition(test)

    def _watched_term(self, term: Term) -> Condition:
        term_id = self.bind(self._watched.get(search.expression(term)))
        return Condition(
            f"EXISTS (SELECT 1 FROM term_hits WHERE story_id = {{s}}.id AND term_id = {term_id})",
            (f"SELECT story_id FROM term_hits WHERE term_id = {term_id}",),
        )

    def _fact(self, term: Term) -> Condition:
        match term.field:
            case Field.FEED:
                return self.in_feeds(self.named(term))
            case Field.FOLDER:
                return self.in_feeds(
                    {each for folder_id in self.named(term) for each in feeds.in_folder(self._db, folder_id)}
                )
            case Field.AFTER | Field.BEFORE:
                start = start_of(term.value)
                assert start is not None
                at = self.bind(to_millis(start))
                # No story is placed before its date, and saying so lets the index stop there.
                after = f"{{s}}.dated >= {at} AND {{s}}.at >= {at}"
                return Condition(
                    after if term.field is Field.AFTER else f"{{s}}.dated BETWEEN 1 AND {at} - 1"
                )
            case Field.SIGNS:
                return Condition(
                    f"instr(ifnull({{s}}.title, '') || ' ' || {{s}}.summary, {self.bind(term.value)})"
                )
        candidates = _FLAG_CANDIDATES.get(term.value)
        return Condition(_FLAGS[term.value], (candidates,) if candidates else ())

    @cached_property
    def _watched(self) -> dict[str, int]:
        return dict(self._db.execute("SELECT expression, id FROM watched_terms").fetchall())

    @cached_property
    def _feed_names(self) -> dict[int, list[str]]:
        rows = self._db.execute("SELECT id, ifnull(custom_title, publisher_title), url FROM feeds")
        names = {feed_id: [fold(title or ""), fold(url)] for feed_id, title, url in rows}
        # A rule that names a feed by its address follows it when it moves.
        for feed_id, url in self._db.execute("SELECT feed_id, url FROM former_urls"):
            names[feed_id].append(fold(url))
        return names

    @cached_property
    def _folder_names(self) -> dict[int, list[str]]:
        return {
            each.id: [fold(each.name), fold("/".join(each.path))] for each in folders.all_folders(self._db)
        }


def _named(wanted: str, names: dict[int, list[str]]) -> list[int]:
    """Those that have exactly this name, or failing any, those that have it as a part."""
    wanted = fold(wanted)
    partly = [key for key, each in names.items() if any(wanted in unquoted(name) for name in each)]
    return [key for key in partly if words_of(wanted) in map(words_of, names[key])] or partly
