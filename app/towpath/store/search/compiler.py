"""Compiles queries to SQL. In a condition, {s} stands for the story, and typed text is always a parameter."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from sqlite3 import Connection
from typing import NamedTuple

from towpath.logic.search.query import INDEXED, Clause, Field, Query, Term, start_of
from towpath.logic.search.search_text import punctuation_words
from towpath.model.stories import to_millis
from towpath.store.feeds import feeds
from towpath.store.search import feed_names, index, term_hits

# Up to this many candidates are fetched and sorted. With more, scanning in river order soon fills a page.
FEW = 2000
# Testing one story against the index costs as much as listing a hundred matches, so it is done only for a
# word that is in at least this share of the stories.
COMMON = 0.15
ENOUGH_NEARBY = 200  # matches near a page, of which enough are likely to be in the view
_MOST_PHRASES_PER_STORY = 20  # testing one story looks up every phrase again
# SQLite allows an expression a depth of 1,000, and each AND or OR adds one. A CASE is flat, but the query
# planner cannot see into it, so this many conditions are joined by AND first.
_MOST_ANDS = 32
_MOST_PUNCTUATION_WORDS = 3  # of one term. The longest are the rarest
_MOST_UNIONS = 200  # SQLite allows 500

_FLAGS = {
    "starred": "{s}.starred",
    "seen": "{s}.seen != 0",
    "unseen": "{s}.seen = 0",
    "audio": "{s}.media & 1",
    "video": "{s}.media & 2",
    "picture": "{s}.picture IS NOT NULL",
    "label": "EXISTS (SELECT 1 FROM story_labels WHERE story_id = {s}.id)",
    "note": "EXISTS (SELECT 1 FROM notes WHERE story_id = {s}.id)",
}
_FLAG_CANDIDATES = {
    "starred": "SELECT id FROM stories INDEXED BY stories_starred WHERE starred",
    "unseen": "SELECT id FROM stories INDEXED BY stories_unseen WHERE seen = 0",
    "audio": "SELECT id FROM stories INDEXED BY stories_with_media WHERE media AND media & 1",
    "video": "SELECT id FROM stories INDEXED BY stories_with_media WHERE media AND media & 2",
    "label": "SELECT story_id FROM story_labels",
    "note": "SELECT story_id FROM notes",
}


class Condition(NamedTuple):
    sql: str
    candidates: tuple[str, ...] = ()  # SELECTs of story ids, each a superset of the matches


def all_of(conditions: Iterable[Condition]) -> Condition:
    conditions = list(conditions)
    joined = conditions[:_MOST_ANDS]
    if rest := conditions[_MOST_ANDS:]:
        joined.append(negation(any_of(map(negation, rest))))
    sql = " AND ".join(f"({each.sql})" for each in joined)
    return Condition(sql or "1", tuple(select for each in conditions for select in each.candidates))


def any_of(conditions: Iterable[Condition]) -> Condition:
    conditions = list(conditions)
    if len(conditions) < 2:
        return conditions[0] if conditions else Condition("0")
    sql = f"CASE {' '.join(f'WHEN {each.sql} THEN 1' for each in conditions)} ELSE 0 END"
    if len(conditions) > _MOST_UNIONS or not all(each.candidates for each in conditions):
        return Condition(sql)
    return Condition(
        sql, (f"SELECT * FROM ({' UNION ALL '.join(each.candidates[0] for each in conditions)})",)
    )


def id_list(ids: Iterable[int]) -> str:
    """Format ids for IN (...). They are literals, because SQLite limits the number of parameters."""
    # SQLite discards the terms that AND joins to an empty IN, and INDEXED BY a partial index needs them.
    return ", ".join(map(str, sorted(ids))) or "-1"


def negation(condition: Condition) -> Condition:
    return Condition(f"NOT ({condition.sql})")


def _any_expression(terms: Sequence[Term]) -> str:
    return " OR ".join(map(term_hits.expression, terms))


def _punctuation_expression(query: Query) -> str:
    """Return an FTS5 query that every story with the query's punctuation matches, or "" if there is none."""

    def required(term: Term) -> str:
        words = punctuation_words(term.value) if term.field is Field.SIGNS and not term.negated else []
        return " AND ".join(f'"{word}"' for word in sorted(words, key=len)[-_MOST_PUNCTUATION_WORDS:])

    clauses = (dict.fromkeys(map(required, clause)) for clause in query)
    return " AND ".join(dict.fromkeys(f"({' OR '.join(clause)})" for clause in clauses if all(clause)))


class Compiler:
    def __init__(self, db: Connection, near: Callable[[], tuple[int, int] | None] = lambda: None) -> None:
        """`near` estimates the lowest and highest id among the stories that will be tested first."""
        self._db = db
        self._near = near
        self._feeds_in_folder = cache(partial(feeds.in_folder, db))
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
        """Compile a search. Clauses with only words become one FTS query, which is much faster."""
        word_clauses = dict.fromkeys(
            each for each in query if all(term.field in INDEXED and not term.negated for term in each)
        )
        others = self._query(tuple(each for each in query if each not in word_clauses), self._matching_any)
        # The index only narrows a search for punctuation. While it is incomplete, every story is tested.
        if (punctuation := _punctuation_expression(query)) and index.INDEX.is_complete(self._db):
            others = all_of([self._matching(punctuation), others])
        if not word_clauses:
            return others
        joined = " AND ".join(f"({_any_expression(clause)})" for clause in word_clauses)
        return all_of([self._matching(joined), others])

    def mute(self, query: Query) -> Condition:
        return self._query(query, self._watched_any)

    def term_ids(self, terms: Iterable[Term]) -> set[int]:
        """Return the ids in `watched_terms` of these terms from mutes."""
        plain = (replace(term, negated=False) if term.negated else term for term in terms)
        return {watched.id for term in plain if (watched := self._watched.get(term))}

    def among(self, query: Query, first_id: int) -> Condition:
        """Compile a query that will be tested only on stories from `first_id` up."""

        def recent(terms: Sequence[Term]) -> Condition:
            match = f"search({self.bind(_any_expression(terms))})"
            return Condition(f"{{s}}.id IN (SELECT rowid FROM {match} WHERE rowid >= {first_id:d})")

        return self._query(query, recent)

    def in_feeds(self, feed_ids: Iterable[int]) -> Condition:
        test = f"feed_id IN ({id_list(feed_ids)})"
        return Condition(
            f"{{s}}.{test}", (f"SELECT id FROM stories INDEXED BY stories_in_feed WHERE {test}",)
        )

    def with_labels(self, label_ids: Iterable[int]) -> Condition:
        select = f"SELECT story_id FROM story_labels WHERE label_id IN ({id_list(label_ids)})"
        return Condition(f"EXISTS ({select} AND story_id = {{s}}.id)", (select,))

    def named(self, term: Term) -> list[int]:
        """Return the ids of the feeds, folders or labels that a feed:, folder: or label: term names."""
        if term.field is Field.LABEL:
            return self._label_names.find(term.value)
        return (self._feed_names if term.field is Field.FEED else self._folder_names).find(term.value)

    def feeds_of(self, terms: Iterable[Term]) -> set[int]:
        """Return the ids of the feeds that any of these feed: and folder: terms covers."""
        return {
            feed_id
            for term in terms
            for named in self.named(term)
            for feed_id in ([named] if term.field is Field.FEED else self._feeds_in_folder(named))
        }

    def _query(self, query: Query, has_any: Callable[[Sequence[Term]], Condition]) -> Condition:
        """Words share a subquery where they can, since thousands of subqueries take SQLite minutes."""

        def condition(term: Term) -> Condition:
            plain = has_any([term]) if term.field in INDEXED else self._unindexed(term)
            return negation(plain) if term.negated else plain

        def either(clause: Clause) -> Condition:
            words = [term for term in clause if term.field in INDEXED and not term.negated]
            others = [condition(term) for term in clause if term.field not in INDEXED or term.negated]
            return any_of([*others, has_any(words)] if words else others)

        def excludes_a_word(clause: Clause) -> bool:
            return len(clause) == 1 and clause[0].field in INDEXED and clause[0].negated

        conditions = [either(clause) for clause in query if not excludes_a_word(clause)]
        if excluded := [clause[0] for clause in query if excludes_a_word(clause)]:
            conditions.append(negation(has_any(excluded)))
        return all_of(conditions)

    def _matching_any(self, terms: Sequence[Term]) -> Condition:
        return self._matching(_any_expression(terms))

    def _matching(self, expression: str) -> Condition:
        select = f"SELECT rowid FROM search({self.bind(expression)})"
        by_list = f"{{s}}.id IN ({select})"
        if "*" in expression:
            return self._matching_prefix(select)
        # How many of the latest stories it takes to find FEW matches, or None if there are fewer.
        reach = self._db.execute(
            f"""SELECT (SELECT max(id) FROM stories) - rowid + 1
                FROM ({select} ORDER BY rowid DESC LIMIT 1 OFFSET {FEW - 1})""",
            self.parameters,
        ).fetchone()
        if reach is None:
            return Condition(by_list, (select,))
        per_story = COMMON * reach[0] <= FEW and expression.count('"') // 2 <= _MOST_PHRASES_PER_STORY
        test = f"EXISTS ({select} WHERE rowid = {{s}}.id)" if per_story else by_list
        if near := self._near():
            # SQLite builds an IN list on first use, and the nearby matches nearly always fill a page.
            span = f"BETWEEN {self.bind(near[0])} AND {self.bind(near[1])}"
            test = f"CASE WHEN {{s}}.id {span} THEN {{s}}.id IN ({select} WHERE rowid {span}) ELSE {test} END"
        return Condition(test)

    def _matching_prefix(self, select: str) -> Condition:
        """FTS5 reads all of a prefix's matches at each use, so a common prefix is used only once."""
        by_list = f"{{s}}.id IN ({select})"
        if not (near := self._near()):
            return Condition(by_list)
        span = f"BETWEEN {self.bind(near[0])} AND {self.bind(near[1])}"
        count, nearby = self._db.execute(
            f"SELECT count(*), json_group_array(rowid) FROM ({select} WHERE rowid {span})", self.parameters
        ).fetchone()
        if count < ENOUGH_NEARBY:
            return Condition(by_list, (select,))
        is_listed = f"{{s}}.id IN (SELECT value FROM json_each({self.bind(nearby)}))"
        return Condition(f"CASE WHEN {{s}}.id {span} THEN {is_listed} ELSE {by_list} END")

    def _watched_any(self, terms: Sequence[Term]) -> Condition:
        test = f"term_id IN ({id_list(self.term_ids(terms))})"
        # The unary plus makes SQLite scan the story's few hits instead of looking up each term.
        plus = "+" if len(terms) > 1 else ""
        return Condition(
            f"EXISTS (SELECT 1 FROM term_hits WHERE story_id = {{s}}.id AND {plus}{test})",
            (f"SELECT story_id FROM term_hits WHERE {test}",),
        )

    def _unindexed(self, term: Term) -> Condition:
        match term.field:
            case Field.FEED | Field.FOLDER:
                return self.in_feeds(self.feeds_of([term]))
            case Field.LABEL:
                return self.with_labels(self.named(term))
            case Field.AFTER | Field.BEFORE:
                start = start_of(term.value)
                assert start is not None
                at = to_millis(start)
                # A story's place is never before its date. The extra test lets the index scan stop there.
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
    def _watched(self) -> Mapping[Term, term_hits.Watched]:
        return term_hits.watched(self._db)

    @cached_property
    def _feed_names(self) -> feed_names.Names:
        return feed_names.of_feeds(self._db)

    @cached_property
    def _label_names(self) -> feed_names.LabelNames:
        return feed_names.of_labels(self._db)

    @cached_property
    def _folder_names(self) -> feed_names.Names:
        return feed_names.of_folders(self._db)
