"""Recognises stories whose text is little more than a link."""

import re

from towpath.model.stories import Story

_URL = re.compile(r"https?://\S+|/?\b[ur]/[\w-]+")
_WORD = re.compile(r"[^\s!-/:-@\[-`{-~·•…»«→›–—]+")
# What aggregators write round their links, as in "Article URL: … Points: 12 # Comments: 3".
_BOILERPLATE_WORDS = "article by comment comments continue discuss discussion full here link more permalink "
_BOILERPLATE_WORDS += "points post read reading source story submitted the to url via view"
_BOILERPLATE = frozenset(_BOILERPLATE_WORDS.split())


def is_link_only(text: str, title: str | None) -> bool:
    """Whether `text` holds no more than the title, URLs and words that point at them."""
    rest = _URL.sub(" ", text).casefold().replace((title or "\0").casefold(), " ", 1)
    if not title and not _URL.search(text):
        return not _WORD.search(rest)  # a post without a title is its text, however short
    return all(word[0] in _BOILERPLATE or word[0].isdecimal() for word in _WORD.finditer(rest))


def lacks_preview(story: Story) -> bool:
    """Whether the feed gave no real summary, and the story's page has not yet been fetched for one."""
    if story.link is None or story.previewed or story.content_warning:
        return False
    return is_link_only(story.summary, story.title)
