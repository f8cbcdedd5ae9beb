"""Compiles all mutes to one condition, which costs little more for thousands of mutes than for a few."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from sqlite3 import Connection

from towpath.logic.search.query import INDEXED, Clause, Field, Query, Term, parse
from towpath.model.rules import Rule, RuleKind
from towpath.store.search import rules
from towpath.store.search.compiler import Compiler, Condition, all_of, any_of, id_list

HAS_NO_NOTE = Condition("NOT EXISTS (SELECT 1 FROM notes WHERE story_id = {s}.id)")


def muted(db: Connection, compiler: Compiler, now: datetime) -> Condition:
    """A story with a note is never muted, or the user's own words could hide it."""
    if not (mutes := rules.current(db, now, RuleKind.MUTE)):
        return Condition("0")
    return all_of([_any_matches(compiler, mutes), HAS_NO_NOTE])


def first_matching(db: Connection, story_ids: Iterable[int], now: datetime) -> dict[int, Rule]:
    """Map each muted story to the oldest mute that hides it."""
    compiler, found = Compiler(db), dict[int, Rule]()
    left = set(story_ids)
    for rule in rules.current(db, now, RuleKind.MUTE):
        if not left:
            break
        hides = compiler.mute(parse(rule.query)).sql.format(s="s")
        rows = db.execute(
            f"SELECT id FROM stories AS s NOT INDEXED WHERE id IN ({id_list(left)}) AND {hides}",
            compiler.parameters,
        )
        found |= {row[0]: rule for row in rows}
        left -= found.keys()
    return found


def _any_matches(compiler: Compiler, mutes: Iterable[Rule]) -> Condition:
    # Mutes that differ only in one clause of words, or in one of feeds, are tested as one.
    words_by_rest = defaultdict[Query, list[Term]](list)
    feeds_by_rest = defaultdict[Query, list[Term]](list)
    others = []
    for query in dict.fromkeys(_alternatives(mutes)):
        if clause := _first_of_only(query, INDEXED):
            words_by_rest[_without(query, clause)] += clause
        elif clause := _first_of_only(query, (Field.FEED, Field.FOLDER)):
            feeds_by_rest[_without(query, clause)] += clause
        else:
            others.append(compiler.mute(query))
    by_feed = [
        all_of([compiler.in_feeds(compiler.feeds_of(terms)), compiler.mute(rest)])
        for rest, terms in feeds_by_rest.items()
    ]
    by_words = [_by_hits(compiler, words_by_rest)] if words_by_rest else []
    return any_of([*by_feed, *by_words, *others])


def _by_hits(compiler: Compiler, words_by_rest: dict[Query, list[Term]]) -> Condition:
    """Test word mutes through the story's own term hits. Most stories have none, which one look-up shows."""
    test = any_of(
        all_of([Condition(f"+hit.term_id IN ({id_list(compiler.term_ids(terms))})"), compiler.mute(rest)])
        for rest, terms in words_by_rest.items()
    )
    term_ids = compiler.term_ids(term for terms in words_by_rest.values() for term in terms)
    return Condition(
        f"EXISTS (SELECT 1 FROM term_hits AS hit WHERE hit.story_id = {{s}}.id AND {test.sql})",
        (f"SELECT story_id FROM term_hits WHERE term_id IN ({id_list(term_ids)})",),
    )


def _alternatives(mutes: Iterable[Rule]) -> Iterator[Query]:
    """Yield the queries of the mutes, splitting `a OR b` into one query for each term."""
    for rule in mutes:
        query = parse(rule.query)
        yield from [((term,),) for term in query[0]] if len(query) == 1 else [query]


def _first_of_only(query: Query, fields: tuple[Field, ...]) -> Clause | None:
    """Return the first clause whose terms all have one of these fields and are not negated."""
    return next((each for each in query if all(t.field in fields and not t.negated for t in each)), None)


def _without(query: Query, clause: Clause) -> Query:
    return tuple(each for each in query if each != clause)
