"""Stories that are little more than a link."""

import re

from towpath.model.stories import Story

_ADDRESS = re.compile(r"https?://\S+|/?\b[ur]/[\w-]+")
_WORD = re.compile(r"[^\s!-/:-@\[-`{-~·•…»«→›–—]+")
# What aggregators write round their links, as in "Article URL: … Points: 12 # Comments: 3".
_SIGNPOST_WORDS = "article by comment comments continue discuss discussion full here link more permalink "
_SIGNPOST_WORDS += "points post read reading source story submitted the to url via view"
_SIGNPOSTS = frozenset(_SIGNPOST_WORDS.split())


def says_nothing(text: str, title: str | None) -> bool:
    """Whether `text` holds no more than the title, addresses and words that point at them."""
    rest = _ADDRESS.sub(" ", text).casefold().replace((title or "\0").casefold(), " ", 1)
    if not title and not _ADDRESS.search(text):
        return not _WORD.search(rest)  # a post without a title is its text, however short
    return all(word[0] in _SIGNPOSTS or word[0].isdecimal() for word in _WORD.finditer(rest))


def lacks_preview(story: Story) -> bool:
    """Its page has yet to be asked for the summary that the feed did not give."""
    return story.link is not None and not story.previewed and says_nothing(story.summary, story.title)
