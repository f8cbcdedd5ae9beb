"""Measures of how alike two texts are."""

from itertools import pairwise

from towpath.logic.identity.fingerprints import plain_text
from towpath.logic.search.search_text import words_of

_MAX_CHARACTERS = 200_000
_NUMBER_WEIGHT = 3  # posts made from one template differ mainly in their numbers
_OPENING_WORDS = 4


def words(cleaned_html: str) -> list[str]:
    return words_of(plain_text(cleaned_html[:_MAX_CHARACTERS]))


def overlap(one: list[str], other: list[str]) -> float:
    """The share of the shorter text that is in the longer, from 0 to 1, by pairs of adjacent words."""
    ours, theirs = set(pairwise(one)), set(pairwise(other))
    if not (ours and theirs):
        return float(one == other)
    return _weight(ours & theirs) / min(_weight(ours), _weight(theirs))


def share_an_opening(one: list[str], other: list[str]) -> bool:
    """Whether either text contains the first words of the other. Two posts with one footer do not."""
    return any(
        set(pairwise(first[:_OPENING_WORDS])) <= set(pairwise(second))
        for first, second in ((one, other), (other, one))
    )


def title_overlap(one: str | None, other: str | None) -> float:
    """The share of the shorter title's words that are in the longer, or 0 if their numbers differ."""
    ours, theirs = set(words_of(one or "")), set(words_of(other or ""))
    if not (ours and theirs) or any(word.isdigit() for word in ours ^ theirs):
        return 0
    return len(ours & theirs) / min(len(ours), len(theirs))


def _weight(pairs: set[tuple[str, str]]) -> int:
    return sum(_NUMBER_WEIGHT if first.isdigit() or second.isdigit() else 1 for first, second in pairs)
