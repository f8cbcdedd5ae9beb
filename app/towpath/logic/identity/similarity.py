"""How far two texts are versions of one."""

from itertools import pairwise

from towpath.logic.identity.fingerprints import plain_text
from towpath.logic.search.search_text import words_of

_MOST_CHARACTERS = 200_000
_NUMBER_WEIGHT = 3  # posts made from one template differ mainly in their numbers
_NOTICE_WORDS = 12


def words(cleaned_html: str) -> list[str]:
    return words_of(plain_text(cleaned_html[:_MOST_CHARACTERS]))


def overlap(one: list[str], other: list[str]) -> float:
    """The share of the shorter text that is in the longer, from 0 to 1, by pairs of adjacent words."""
    ours, theirs = set(pairwise(one)), set(pairwise(other))
    if not (ours and theirs):
        return float(one == other)
    return _weight(ours & theirs) / min(_weight(ours), _weight(theirs))


def is_removal_notice(new: list[str], old: list[str]) -> bool:
    """Whether a few words, such as "[removed]", stand where a much longer text did."""
    return len(new) <= _NOTICE_WORDS and 4 * len(new) < len(old)


def _weight(pairs: set[tuple[str, str]]) -> int:
    return sum(_NUMBER_WEIGHT if first.isdigit() or second.isdigit() else 1 for first, second in pairs)
