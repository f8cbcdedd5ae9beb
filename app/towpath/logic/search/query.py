"""The query language of searches, saved rivers, mutes and alerts. No syntax is ever an error."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum
from functools import lru_cache
from itertools import islice, product

from towpath.logic.search.search_text import located_words, words_of
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.translation import _

MOST_TERMS = 5000  # each OR counts as one. SQLite limits a statement to 32,766 parameters

_TERM = re.compile(r'(-?)(?:([A-Za-z]+):)?(?:["“„]([^"“”]*)["“”]?(\*?)|(\S+))')
_DATE = re.compile(r"(\d{4})(?:[-/](\d\d?)(?:[-/](\d\d?))?)?", re.ASCII)


class Field(StrEnum):
    TEXT = ""
    TITLE = "title"
    AUTHOR = "author"
    TAG = "tag"
    FEED = "feed"
    FOLDER = "folder"
    LABEL = "label"
    IS = "is"
    HAS = "has"
    AFTER = "after"
    BEFORE = "before"
    SIGNS = "signs"  # punctuation alone, which is looked for in the title and the summary


INDEXED = (Field.TEXT, Field.TITLE, Field.AUTHOR, Field.TAG)
_CHOICES = {
    Field.IS: ("starred", "unseen", "seen"),
    Field.HAS: ("audio", "video", "picture", "label", "note"),
}


@dataclass(frozen=True, slots=True)
class Term:
    field: Field
    value: str
    prefix: bool = False
    negated: bool = False


Clause = tuple[Term, ...]  # any one of them
Query = tuple[Clause, ...]  # all of them


@lru_cache(maxsize=20_000)  # every page of the river reads every mute
def parse(text: str) -> Query:
    """OR joins its two neighbours, so `a b OR c` is a with either of the others."""
    clauses = [list(map(_term, pieces)) for pieces in _pieces_by_clause(text)]
    # Punctuation beside real terms is taken as half-typed and dropped. On its own, it is searched for.
    meant = [[term for term in clause if term.field is not Field.SIGNS] for clause in clauses]
    return tuple(tuple(clause) for clause in (meant if any(meant) else clauses) if clause)


def refuse_if_too_long(text: str) -> None:
    """Raise TowpathError for a query that `parse` would truncate, which would change its meaning."""
    if len(_TERM.findall(text)) > MOST_TERMS:
        words = _("A query can have at most {n:,} words, counting each OR. Split it into several.")
        raise TowpathError(ErrorKind.NOT_POSSIBLE, words.format(n=MOST_TERMS))


def start_of(value: str) -> datetime | None:
    """The local midnight at which a year, a month or a day begins."""
    if found := _DATE.fullmatch(value):
        with suppress(ValueError, OverflowError, OSError):
            return datetime(*(int(part or 1) for part in found.groups())).astimezone()  # type: ignore[arg-type]
    return None


def quoted(field: Field, value: str) -> str:
    """The term that stands for exactly this text, such as a feed's name."""
    inside = unquoted(value)
    return f'{field}:"{inside}"' if field else f'"{inside}"'


def unquoted(value: str) -> str:
    """Remove quotation marks, which a term cannot hold."""
    return value.replace('"', " ").replace("“", " ").replace("”", " ")


def with_values(text: str, values: Mapping[Term, Sequence[str]]) -> str | None:
    """The query with each of these terms standing for any of its new values. The rest stays as typed.

    None if that would be too long to be read to its end.
    """

    def forms(piece: re.Match[str]) -> list[str]:
        term = _term(piece)
        if term not in values:
            return [_movable(piece)]
        written = ["-" * term.negated + quoted(term.field, value) for value in values[term]]
        # There are no brackets, so "neither this nor that" takes a copy of its clause for each.
        return written if term.negated else [" OR ".join(written)]

    for pieces in reversed(_pieces_by_clause(text)):
        if any(_term(piece) in values for piece in pieces):
            copies = islice(product(*map(forms, pieces)), MOST_TERMS + 1)
            before, after = text[: pieces[0].start()], text[pieces[-1].end() :]
            text = before + " ".join(map(" OR ".join, copies)) + after
            if len(_TERM.findall(text)) > MOST_TERMS:
                return None
    return text


def completing(text: str) -> str:
    """The query with its last word taken as unfinished, for results while typing."""
    query = parse(text)
    last = query[-1][-1] if query else None
    unfinished = last and last.field in INDEXED and not last.negated and text[-1].isalnum()
    return f"{text}*" if unfinished and text.count('"') % 2 == 0 else text


def highlights(query: Query, text: str, *, title: bool = False) -> list[tuple[int, int]]:
    """Return the start and end offsets of the query's words in a title or a summary, in order."""
    fields = (Field.TEXT, Field.TITLE) if title else (Field.TEXT,)
    terms = [term for clause in query for term in clause if term.field in fields and not term.negated]
    located = list(located_words(text)) if terms else []
    spans = []
    for term in terms:
        *leading, last = words_of(term.value)
        for index, (word, _start, end) in enumerate(located):
            if index >= len(leading) and (word.startswith(last) if term.prefix else word == last):
                before = located[index - len(leading) : index + 1]
                if [each[0] for each in before[:-1]] == leading:
                    spans.append((before[0][1], end))
    merged: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def _pieces_by_clause(text: str) -> list[list[re.Match[str]]]:
    clauses: list[list[re.Match[str]]] = []
    pieces = list(_TERM.finditer(text.encode(errors="replace").decode().replace("\0", " ")))[:MOST_TERMS]
    joining = False
    for index, piece in enumerate(pieces):
        if piece[0] == "OR" and clauses and not joining and index + 1 < len(pieces):
            joining = True
            continue
        if joining:
            clauses[-1].append(piece)
        else:
            clauses.append([piece])
        joining = False
    return clauses


def _movable(piece: re.Match[str]) -> str:
    """Return the term as typed, with quotes added where it would otherwise affect its neighbours."""
    if piece[0] == "OR":
        return '"OR"'
    return piece[0] + '"' * (piece.end(3) == piece.end())


def _term(piece: re.Match[str]) -> Term:
    minus, name, phrase, star, bare = piece.groups()
    value = bare if phrase is None else phrase
    term = Term(Field.TEXT, value, prefix=bool(star) or (bare or "").endswith("*"), negated=bool(minus))
    if name:
        if named := _named(term, name.lower()):
            return named
        term = replace(term, value=f"{name}:{value}")
    if words_of(term.value):
        return term
    return Term(Field.SIGNS, phrase or piece[0], negated=bool(minus and phrase))


def _named(term: Term, name: str) -> Term | None:
    """Apply a `name:` operator. Returns None if it is not one, as in `https://...` or `after:lunch`."""
    field = next((each for each in Field if each == name and each is not Field.SIGNS), None)
    if field is None:
        return None
    if field in INDEXED:
        return replace(term, field=field) if words_of(term.value) else None
    # A label is matched by its whole name, which may end in an asterisk.
    value = term.value.strip() if field is Field.LABEL else term.value.strip().rstrip("*")
    if field in _CHOICES:
        value = value.lower()
        valid = value in _CHOICES[field]
    else:
        valid = bool(start_of(value) if field in (Field.AFTER, Field.BEFORE) else value)
    return Term(field, value, negated=term.negated) if valid else None
