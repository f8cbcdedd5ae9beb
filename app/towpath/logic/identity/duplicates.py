"""Whether stories from two feeds are duplicates. A false match hides news, so in doubt they are not."""

import re
from collections.abc import Sequence
from datetime import timedelta
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import product
from typing import NamedTuple
from urllib.parse import urlsplit

from towpath.logic.identity.canonical_links import CanonicalLink, canonical_link
from towpath.logic.identity.fingerprints import digest
from towpath.logic.link_only_stories import is_link_only
from towpath.logic.search.search_text import normalise, without_tags, words_of

# Raise the first with any change to what `keys` returns, and the second when stories that were merged should
# be compared again. Each library then does that in the background.
KEYS_VERSION = 1
RULES_VERSION = 2

LINK_SPAN = timedelta(days=14)
TEXT_SPAN = timedelta(days=3)

_TITLE_PARTS = re.compile(r" [-–—|·»] |[|｜]|: |(?<=[^\x00-\x7f])_")
_TITLE_NOTES = re.compile(
    r"^\[\D{1,40}\] | (?:\[\D{1,12}\]|\((?:[\w-]+\.)+[a-z]+\))$|（\D{1,12}）$"
)  # [Blog], [pdf], (host)
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_TEASER_END = re.compile(
    r"\bThe post .* appeared first on.*|"
    r"\b(?:Continue reading|Read more)\b(?! (?!(?:at|on|of|about|from|here)\b)[a-z])\S*(?: \S+){0,20}$|"
    r"\S{0,30} ?(?:\[(?:…|\.\.\.)\].*|(?:…|\.\.\.)(?: \S+){0,2})$"
)
_TEASER_SIGNS = ("appeared first on", "Continue reading", "Read more", "…", "...")
_BLOCKQUOTE = re.compile(r"<blockquote\b.*?(?:</blockquote>|$)", re.DOTALL)
_QUOTATION = re.compile(r'“[^“”]{40,}”|(?<!\S)"[^"]{40,}"')

# Lengths in words. A shorter title or text proves nothing, as many sites use the same stock phrases.
_DISTINCTIVE_TITLE = 4
_DISTINCTIVE_TEXT = 10
_DATELINE = 10
_BLURB = 20
_OPENING = 120
_CORRECTION = 2

_SHARED = 0.75  # of the shorter opening, for two texts to be one text, lightly edited
_COMPARED_HTML = 20_000  # characters


class StoryText(NamedTuple):
    title: str | None
    link: str | None  # None also where the feed gives this link to other entries too
    text: str
    time: int  # milliseconds
    html: str = ""  # the cleaned body, of which `text` is a summary
    site: str | None = None  # the URL of its feed's site


def keys(story: StoryText) -> set[int]:
    """Hashes by which candidates are looked up. Duplicates share at least one."""
    link = canonical_link(story.link)
    # The longest part of a title survives a prefixed author and an appended site name.
    title = max(_title_parts(story.title), key=len)
    found = [f"{link.host} {link.path} {sorted(link.parameters)} {link.fragment}"] if link else []
    if len(title) >= _DISTINCTIVE_TITLE:
        found.append(" ".join(title))
    elif len(opening := words_of(story.text[:160])[:_DISTINCTIVE_TEXT]) == _DISTINCTIVE_TEXT:
        found.append(" ".join(opening))
    return set(map(digest, found))


def same_story(one: StoryText, other: StoryText) -> bool:
    return _same_subject(one, other) and not texts_differ(one, other)


def belongs(story: StoryText, group: Sequence[StoryText]) -> bool:
    """Whether the story is a duplicate of a group of stories."""
    if not any(same_story(story, member) for member in group):
        return False
    # A member with no text matches both an article and an essay about it, and must not join the two.
    agrees = any(_own_texts(member) and not texts_differ(story, member) for member in group)
    return agrees or not any(map(_own_texts, group))


def texts_differ(one: StoryText, other: StoryText) -> bool:
    """Whether showing only one would hide what the other says, such as a link blog's essay."""
    if _comments_on(one, other) or _comments_on(other, one):
        return True
    texts, other_texts = (
        [words[:_OPENING] for words in _own_texts(story) if len(words) >= _DISTINCTIVE_TITLE]
        for story in (one, other)
    )
    if not (texts and other_texts) or any(_open_alike(*pair) for pair in product(texts, other_texts)):
        return False
    # A publisher may give one article a different line of description in each of its feeds.
    are_blurbs = all(len(text) <= _BLURB for text in texts + other_texts)
    is_publishers = not (_links_elsewhere(one) or _links_elsewhere(other))
    return not (are_blurbs and is_publishers and _same_title(one.title, other.title))


def _comments_on(story: StoryText, other: StoryText) -> bool:
    """Whether `story` is not from the publisher of its link, and has words that `other` lacks."""
    # A feed that names no site is taken for a third party's if the other feed is the publisher's.
    is_third_party = _links_elsewhere(story) if story.site else other.site and not _links_elsewhere(other)
    if not is_third_party:
        return False
    known = set(words_of(f"{other.title or ''} {other.text} {without_tags(other.html)}"))
    return any(
        sum(word not in known for word in words) > min(_CORRECTION, len(words) // 4)
        for words in _own_texts(story)
    )


def _own_texts(story: StoryText) -> list[list[str]]:
    """The words of the body and of the summary, without quotations. Empty for a bare link."""
    return _own_words(story.title, story.text, story.html[:_COMPARED_HTML])


@lru_cache(maxsize=8)  # one decision asks for each story's words several times
def _own_words(title: str | None, summary: str, html: str) -> list[list[str]]:
    texts = [without_tags(_BLOCKQUOTE.sub(" ", html))]
    # A summary is plain text, so only the body shows whether it was made from a quotation.
    summary_words = " ".join(words_of(summary))
    openings = (words_of(without_tags(quote))[:_DISTINCTIVE_TITLE] for quote in _BLOCKQUOTE.findall(html))
    if not any(opening and " ".join(opening) in summary_words for opening in openings):
        texts.append(summary)
    own = (_without_teaser_end(" ".join(_QUOTATION.sub(" ", text).split())) for text in texts)
    return [words_of(text) for text in own if not is_link_only(text, title)]


def _without_teaser_end(text: str) -> str:
    # The pattern is tried at every character, which takes a millisecond for a long text.
    return _TEASER_END.sub("", text) if any(sign in text for sign in _TEASER_SIGNS) else text


def _open_alike(words: list[str], other_words: list[str]) -> bool:
    shorter, longer = sorted((words, other_words), key=lambda each: (len(each), each))
    matcher = SequenceMatcher(None, shorter, longer[: len(shorter) + _DATELINE], autojunk=False)
    return sum(block.size for block in matcher.get_matching_blocks()) >= _SHARED * len(shorter)


def _links_elsewhere(story: StoryText) -> bool:
    """Whether its link leads out of its feed's site, as a link blog's does. False if that is not known."""
    try:
        hosts = [
            (urlsplit(url or "").hostname or "").removeprefix("www.") for url in (story.site, story.link)
        ]
    except ValueError:
        return False
    shorter, longer = sorted(hosts, key=len)
    return bool(shorter) and not f".{longer}".endswith(f".{shorter}")


def _same_subject(one: StoryText, other: StoryText) -> bool:
    apart = timedelta(milliseconds=abs(one.time - other.time))
    link, other_link = canonical_link(one.link), canonical_link(other.link)
    if link and link == other_link:
        return apart <= LINK_SPAN and _share_a_page(one, other, link)
    if apart > TEXT_SPAN or not _same_title(one.title, other.title):
        return False
    if link and other_link and link.host == other_link.host:
        if link.may_be(other_link):
            return _is_distinctive(one.title) and link.may_name_one_story
        # Two pages of one site that read alike are two stories made from one template.
        is_short_link = bool(link.path) != bool(other_link.path)  # such as /?p=12
        if not is_short_link and _without_sections(link) != _without_sections(other_link):
            return False
    if any(each and each.host.startswith("status.") for each in (link, other_link)):
        return False  # one vendor's stock phrases serve the status pages of thousands of firms
    distinctive = one.title is None or (_is_distinctive(one.title) and _is_distinctive(other.title))
    return distinctive and _same_text(one, other)


def _share_a_page(one: StoryText, other: StoryText, link: CanonicalLink) -> bool:
    """Whether one link means one story. A changelog or a status page carries a new story each time."""
    words, other_words = (set(words_of(story.title or "")) for story in (one, other))
    numbers, other_numbers = (set(_NUMBER.findall(normalise(story.title or ""))) for story in (one, other))
    if numbers - other_numbers and other_numbers - numbers:
        return False
    if link.names_one_story:
        return True
    if _same_title(one.title, other.title) and (link.path.count("/") > 1 or _same_text(one, other)):
        return True
    if (
        _is_distinctive(one.title)
        and _is_distinctive(other.title)
        and (words <= other_words or other_words <= words)
    ):
        return True
    # An aggregator rewords the title and adds no text of its own.
    is_bare = min(len(words_of(story.text)) for story in (one, other)) < _DISTINCTIVE_TITLE
    return link.may_name_one_story and is_bare


def _without_sections(link: CanonicalLink) -> CanonicalLink:
    *sections, last = link.path.split("/")
    return link._replace(path="/".join([*(each for each in sections if _has_numbers({each})), last]))


def _is_distinctive(title: str | None) -> bool:
    return len(words_of(title or "")) >= _DISTINCTIVE_TITLE


def _title_parts(title: str | None) -> list[list[str]]:
    return [words_of(part) for part in _TITLE_PARTS.split(_TITLE_NOTES.sub("", title or ""))]


def _same_title(one: str | None, other: str | None) -> bool:
    """Whether they are equal but for names before or after one of them, or a site's name after each."""
    if one is None or other is None:
        return one == other
    parts, other_parts = _title_parts(one), _title_parts(other)
    if _joined(parts) in _trimmed(other_parts) or _joined(other_parts) in _trimmed(parts):
        return True
    return parts[:-1] == other_parts[:-1] and all(
        len(each[-1]) < len(_joined(each[:-1])) and not _has_numbers(set(each[-1]))
        for each in (parts, other_parts)
    )


def _trimmed(parts: list[list[str]]) -> list[list[str]]:
    """The title whole, and without its first part or its last one or two, unless those hold a number."""
    cuts = [(parts, parts[:0]), (parts[1:], parts[:1]), (parts[:-1], parts[-1:]), (parts[:-2], parts[-2:])]
    return [_joined(rest) for rest, cut in cuts if rest and not _has_numbers(set(_joined(cut)))]


def _joined(parts: list[list[str]]) -> list[str]:
    return [word for part in parts for word in part]


def _same_text(one: StoryText, other: StoryText) -> bool:
    """Whether they are word for word the same, apart from a dateline and where they are cut off."""
    words, other_words = (words_of(_without_teaser_end(story.text)) for story in (one, other))
    run = SequenceMatcher(None, words, other_words, autojunk=False).find_longest_match()
    before = sorted((run.a, run.b))
    reaches_an_end = run.a + run.size == len(words) or run.b + run.size == len(other_words)
    return run.size >= _DISTINCTIVE_TEXT and before[0] == 0 and before[1] <= _DATELINE and reaches_an_end


def _has_numbers(words: set[str]) -> bool:
    return any(character.isdigit() for word in words for character in word)
