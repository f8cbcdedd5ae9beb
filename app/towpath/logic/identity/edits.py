"""Judging a publisher's edit: whether the user would notice it, and whether it takes much away."""

import re
from collections import Counter
from dataclasses import replace
from datetime import timedelta

from towpath.logic.identity.canonical_links import canonical_link, without_volatile_parts
from towpath.logic.identity.fingerprints import file_path
from towpath.logic.search.search_text import without_tags, words_of
from towpath.model.versions import Version

_MAX_WORDS_LOST = 1 / 3  # the share of its words that a story can lose in an ordinary correction
_REDATED = timedelta(hours=20)

# Without the query, where many hosts put a token that changes at every fetch.
_IMAGE_URL = re.compile(r'<img\b[^>]*?\bsrc="([^"?]*)')


def reads_the_same(one: Version, other: Version) -> bool:
    """Whether they differ only in details such as dates, categories, markup, tracking and tokens."""
    return _substance(one) == _substance(other)


def loses_anything(old: Version, new: Version) -> bool:
    """Whether `new` lacks any word, image or enclosure that `old` has."""
    return bool(_words(old) - _words(new) or _files(old) - _files(new))


def loses_much(old: Version, new: Version) -> bool:
    """Whether `new` lacks an enclosure, an image or many of the words that `old` has."""
    # An entry of another day may be another story that was mistaken for an edit, so any loss counts.
    if old.published and new.published and abs(new.published - old.published) >= _REDATED:
        return loses_anything(old, new)
    words = _words(old)
    many_words = (words - _words(new)).total() > _MAX_WORDS_LOST * words.total()
    return many_words or bool(_file_names(old) - _file_names(new))


def covers(new: Version, old: Version) -> bool:
    """Whether `new` has every word of `old`'s text, and as many images. Other readers rewrite their URLs."""
    lost_words = Counter(words_of(_text(old))) - Counter(words_of(_text(new)))
    return not lost_words and len(_images(new)) >= len(_images(old))


def word_count(version: Version) -> int:
    return len(words_of(_text(version)))


def with_gaps_filled(new: Version, old: Version) -> Version:
    """Fill an emptied entry from the old version, since some feeds empty old entries to stay small."""
    if new.html or not old.html:
        return new
    return replace(
        new,
        html=old.html,
        title=new.title or old.title,
        link=new.link or old.link,
        author=new.author or old.author,
        summary=old.summary if old.content_warning else new.summary or old.summary,
        content_warning=old.content_warning,
        hidden_summary=old.hidden_summary,
        external_link=new.external_link or old.external_link,
        enclosures=new.enclosures or old.enclosures,
        image=new.image or old.image,
        images=new.images or old.images,
    )


def _substance(version: Version) -> tuple[object, ...]:
    files = [without_volatile_parts(each.url) for each in version.enclosures]
    return version.title, _text(version).split(), files, _images(version), canonical_link(version.link)


def _text(version: Version) -> str:
    # The summary of a previewed story came from its page, and is no part of what the feed said.
    return without_tags(version.html) if version.html or version.previewed else version.summary


def _words(version: Version) -> Counter[str]:
    return Counter(words_of(f"{version.title or ''} {_text(version)}"))


def _images(version: Version) -> list[str]:
    return _IMAGE_URL.findall(version.html)


def _files(version: Version) -> set[str]:
    return {file_path(url) for url in (*_images(version), *(each.url for each in version.enclosures))}


def _file_names(version: Version) -> Counter[str]:
    """Only names are compared, so that a file which moves to another host or folder is not a lost one."""
    return Counter(path.rpartition("/")[2] for path in _files(version))
