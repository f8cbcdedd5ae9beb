"""Which of a story's duplicates is shown."""

from collections.abc import Mapping

from towpath.logic.link_only_stories import is_link_only
from towpath.logic.search.search_text import without_tags
from towpath.model.stories import Story

# A copy must have this much more text to count as fuller, so that a feed's footer does not decide.
_TIMES_LONGER = 1.25
_CHARACTERS_LONGER = 100


def fullest(copies: list[Story], bodies: Mapping[int, str]) -> Story:
    """The copy with the most text, or the first of those about as full. A kept copy always wins."""
    copies = [copy for copy in copies if copy.kept] or copies
    best, most = copies[0], _text_length(copies[0], bodies)
    for copy in copies[1:]:
        length = _text_length(copy, bodies)
        if length > (most and max(most * _TIMES_LONGER, most + _CHARACTERS_LONGER)):
            best, most = copy, length
    return best


def _text_length(story: Story, bodies: Mapping[int, str]) -> int:
    text = " ".join(without_tags(bodies.get(story.id, "")).split())
    return 0 if is_link_only(text, story.title) else len(text)
