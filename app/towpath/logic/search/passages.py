"""Makes a snippet around a search's match, for a card that would not otherwise show the match."""

import re

from towpath.logic.search.query import Field, Query, highlights
from towpath.logic.search.search_text import searchable, without_tags, words_of

VISIBLE_CHARACTERS = 50  # characters of a summary that the smallest card shows
_LEAD = 30
_LENGTH = 240
_CHUNK = 400
_MOST_MARKUP = 200_000


def shows_match(query: Query, title: str, summary: str) -> bool:
    in_summary = highlights(query, summary[: 2 * VISIBLE_CHARACTERS])
    return bool(
        highlights(query, title, title=True) or (in_summary and in_summary[0][1] <= VISIBLE_CHARACTERS)
    )


def passage(query: Query, body: str) -> str:
    """Return the text around the first match in `body`, which is sanitised HTML, or "" if none."""
    terms = [term for clause in query for term in clause if term.field is Field.TEXT and not term.negated]
    if not terms:
        return ""
    # Locating every word is slow, so a regular expression first picks the chunk that has a match.
    likely = re.compile(
        "|".join(r"\W+".join(words_of(term.value)) + ("" if term.prefix else r"\b") for term in terms)
    )
    text = " ".join(without_tags(body[:_MOST_MARKUP]).split())
    for offset in range(0, len(text), _CHUNK):
        start, end = _word_start(text, offset), _word_start(text, offset + _CHUNK + 2 * _LEAD)
        if likely.search(searchable(text[start:end])) and (spans := highlights(query, text[start:end])):
            first = _word_start(text, start + spans[0][0] - _LEAD)
            return "…" * (first > 0) + text[first : first + _LENGTH] + "…" * (first + _LENGTH < len(text))
    return ""


def _word_start(text: str, position: int) -> int:
    """Return the start of the next word, or `position` itself in a script without spaces."""
    if position <= 0:
        return 0
    return text.find(" ", position - 1, position + _LEAD) + 1 or position
