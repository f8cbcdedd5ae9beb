"""Records which stories match the words in mutes, so that loading a page of the river needs no search.

A watched term is stored as it was typed, so its hits survive a change in how text is split into words.
"""

import json
import re
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from sqlite3 import Connection
from typing import NamedTuple

from towpath.logic.search import search_text
from towpath.logic.search.query import Field, Term
from towpath.store.db.columns import listed

# The index never splits a word inside such a run.
_LETTERS = re.compile(r"[^\W_]+")


class Watched(NamedTuple):
    id: int
    expression: str
    letters: str  # a story can match only if one of its runs of letters begins with these


def expression(term: Term) -> str:
    """Return the term as a quoted FTS5 phrase, so that none of its text is read as syntax."""
    phrase = '"' + " ".join(search_text.words_of(term.value)) + '"' + "*" * term.prefix
    return f"{term.field} : {phrase}" if term.field else phrase


def watched(db: Connection) -> Mapping[Term, Watched]:
    """Return the watched terms, none of which is negated."""
    (rows,) = db.execute(
        "SELECT json_group_array(json_array(id, field, value, prefix)) FROM watched_terms"
    ).fetchone()
    return _decoded(rows)


def watch(db: Connection, terms: set[Term]) -> None:
    """Track the hits of exactly these terms, none of which is negated."""
    present = {term: each.id for term, each in watched(db).items()}
    for gone in present.keys() - terms:
        db.execute("DELETE FROM term_hits WHERE term_id = ?", (present[gone],))
        db.execute("DELETE FROM watched_terms WHERE id = ?", (present[gone],))
    for new in terms - present.keys():
        term_id = db.execute(
            "INSERT INTO watched_terms (field, value, prefix) VALUES (?, ?, ?)",
            (new.field, new.value, new.prefix),
        ).lastrowid
        # A rescued library can have hits whose term was lost, and this id may have been that term's.
        db.execute("DELETE FROM term_hits WHERE term_id = ?", (term_id,))
        db.execute("INSERT INTO term_hits SELECT rowid, ? FROM search(?)", (term_id, expression(new)))


def record(db: Connection, stories: Mapping[int, search_text.Indexed]) -> None:
    """Record the hits of stories, given by id, that have just been indexed."""
    terms = list(watched(db).values())
    # Asking the index about one term costs about as much as listing the words of one story.
    if len(terms) > len(stories):
        terms = _possible(terms, stories.values())
    db.executemany(
        "INSERT OR IGNORE INTO term_hits SELECT rowid, ? FROM search(?) WHERE rowid BETWEEN ? AND ?",
        [(term.id, term.expression, min(stories), max(stories)) for term in terms],
    )


def forget(db: Connection, story_ids: Iterable[int]) -> None:
    db.execute(
        "DELETE FROM term_hits WHERE story_id IN (SELECT value FROM json_each(?))", (listed(story_ids),)
    )


def forget_range(db: Connection, first_id: int, last_id: int) -> None:
    db.execute("DELETE FROM term_hits WHERE story_id BETWEEN ? AND ?", (first_id, last_id))


def _possible(terms: Sequence[Watched], stories: Iterable[search_text.Indexed]) -> list[Watched]:
    """Drop the terms that none of these stories can match."""
    distinct = {word for story in stories for column in story for word in column.split()}
    runs = [*sorted(_LETTERS.findall(" ".join(distinct))), "\U0010ffff"]
    return [term for term in terms if runs[bisect_left(runs, term.letters)].startswith(term.letters)]


@lru_cache(maxsize=1)
def _decoded(rows: str) -> dict[Term, Watched]:
    """Parse the terms. This is cached, since every write and every page needs them."""
    found = {}
    for term_id, field, value, prefix in json.loads(rows):
        term = Term(Field(field), value, bool(prefix))
        letters = max(_LETTERS.findall(" ".join(search_text.words_of(value))), key=len, default="")
        found[term] = Watched(term_id, expression(term), letters)
    return found
