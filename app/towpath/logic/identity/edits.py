"""Judging a publisher's edit: whether a reader would notice it, and whether it takes much away."""

import re
from collections import Counter
from dataclasses import replace

from towpath.logic.identity.canonical_links import canonical_link
from towpath.logic.search.search_text import without_tags, words_of
from towpath.model.versions import Version

MOST_WORDS_LOST = 1 / 3  # the share of its words that a story can lose in an ordinary correction

# Without the query, where many hosts put a token that changes at every fetch.
_PICTURE_URL = re.compile(r'<img\b[^>]*?\bsrc="([^"?]*)')


def reads_the_same(one: Version, other: Version) -> bool:
    """Whether they differ only in details such as dates, categories, markup and tracking parameters."""
    return _substance(one) == _substance(other)


def guts(old: Version, new: Version) -> bool:
    """Whether `new` lacks an enclosure, a picture or many of the words that `old` has."""
    before, after = _words(old), _words(new)
    return (
        (before - after).total() > MOST_WORDS_LOST * before.total()
        or not _media(old) <= _media(new)
        or len(_pictures(new)) < len(_pictures(old))
    )


def word_count(version: Version) -> int:
    return len(words_of(_text(version)))


def with_gaps_filled(new: Version, old: Version) -> Version:
    """Some feeds empty their older entries to stay small. An entry with no text keeps what it had."""
    if new.html or not old.html:
        return new
    return replace(
        new,
        html=old.html,
        title=new.title or old.title,
        link=new.link or old.link,
        author=new.author or old.author,
        summary=new.summary or old.summary,
        enclosures=new.enclosures or old.enclosures,
        picture=new.picture or old.picture,
    )


def _substance(version: Version) -> tuple[object, ...]:
    files = [each.url for each in version.enclosures]
    return version.title, _text(version).split(), files, _pictures(version), canonical_link(version.link)


def _text(version: Version) -> str:
    # The summary of a previewed story came from its page, and is no part of what the feed said.
    return without_tags(version.html) if version.html or version.previewed else version.summary


def _words(version: Version) -> Counter[str]:
    return Counter(words_of(f"{version.title or ''} {_text(version)}"))


def _pictures(version: Version) -> list[str]:
    return _PICTURE_URL.findall(version.html)


def _media(version: Version) -> Counter[object]:
    """Enclosures are counted by kind, so that a file which moves to another host is not a lost one."""
    return Counter(each.medium for each in version.enclosures)
