"""Whether stories from two feeds are one story. A false merge hides news, so doubt keeps them apart."""

import re
from collections.abc import Sequence
from datetime import timedelta
from difflib import SequenceMatcher
from typing import NamedTuple
from urllib.parse import urlsplit

from towpath.logic.identity.canonical_links import CanonicalLink, canonical_link
from towpath.logic.identity.fingerprints import digest
from towpath.logic.link_only import says_nothing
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
    r"\b(?:The post .* appeared first on|Continue reading|Read more\b).*|"
    r"\S{0,30} ?(?:\[(?:…|\.\.\.)\].*|(?:…|\.\.\.)(?: \S+){0,2})$"
)
_BLOCKQUOTE = re.compile(r"<blockquote\b.*?(?:</blockquote>|$)", re.DOTALL)
_QUOTATION = re.compile(r'“[^“”]{40,}”|(?<!\S)"[^"]{40,}"')

# In words. Fewer prove nothing: many sites have a "Scheduled maintenance" in the same stock phrases.
_TELLING_TITLE = 4
_TELLING_TEXT = 10
_DATELINE = 10
_BLURB = 20
_OPENING = 120

_SHARED = 0.75  # of the shorter opening, for two texts to be one text, lightly edited
_COMPARED_HTML = 20_000  # characters


class StoryText(NamedTuple):
    title: str | None
    link: str | None  # None also where the feed gives this link to other entries too
    text: str
    time: int  # milliseconds
    html: str = ""  # the cleaned body, of which `text` is a summary
    site: str | None = None  # the URL of its feed's site


def keys(copy: StoryText) -> set[int]:
    """Hashes of which two copies of a story share at least one, so that it is found without a search."""
    link = canonical_link(copy.link)
    # The longest part of a title survives a prefixed author and an appended site name.
    title = max(_title_parts(copy.title), key=len)
    found = [f"{link.host} {link.path} {sorted(link.parameters)} {link.fragment}"] if link else []
    if len(title) >= _TELLING_TITLE:
        found.append(" ".join(title))
    elif len(opening := words_of(copy.text[:160])[:_TELLING_TEXT]) == _TELLING_TEXT:
        found.append(" ".join(opening))
    return set(map(digest, found))


def same_story(one: StoryText, other: StoryText) -> bool:
    return _same_subject(one, other) and not texts_differ(one, other)


def belongs(copy: StoryText, group: Sequence[StoryText]) -> bool:
    """A member with no text matches both an article and an essay about it, so it must not join the two."""
    if not any(same_story(copy, member) for member in group):
        return False
    with_text = [member for member in group if _own_texts(member)]
    return not (with_text and _own_texts(copy)) or any(not texts_differ(copy, each) for each in with_text)


def texts_differ(one: StoryText, other: StoryText) -> bool:
    """Whether showing only one would hide what the other says, such as a link blog's essay."""
    texts, other_texts = _own_texts(one), _own_texts(other)
    if not (texts and other_texts):
        # The only text there is may be the article's, unless it comes from another site.
        return bool(texts and _links_elsewhere(one)) or bool(other_texts and _links_elsewhere(other))
    if any(_open_alike(text, other_text) for text in texts for other_text in other_texts):
        return False
    # A publisher may give one article a different line of description in each of its feeds.
    are_blurbs = all(len(text) <= _BLURB for text in texts + other_texts)
    is_publishers = not (_links_elsewhere(one) or _links_elsewhere(other))
    return not (are_blurbs and is_publishers and _same_title(one.title, other.title))


def _own_texts(copy: StoryText) -> list[list[str]]:
    """The opening words of the body and of the summary, without quotations. Empty for a bare link."""
    html = copy.html[:_COMPARED_HTML]
    texts = [without_tags(_BLOCKQUOTE.sub(" ", html))]
    # A summary is plain text, so only the body shows whether it was made from a quotation.
    summary = " ".join(words_of(copy.text))
    openings = (words_of(without_tags(quote))[:_TELLING_TITLE] for quote in _BLOCKQUOTE.findall(html))
    if not any(opening and " ".join(opening) in summary for opening in openings):
        texts.append(copy.text)
    own = (_TEASER_END.sub("", " ".join(_QUOTATION.sub(" ", text).split()[:_OPENING])) for text in texts)
    worded = (words_of(text)[:_OPENING] for text in own if not says_nothing(text, copy.title))
    return [words for words in worded if len(words) >= _TELLING_TITLE]


def _open_alike(words: list[str], other_words: list[str]) -> bool:
    shorter, longer = sorted((words, other_words), key=lambda each: (len(each), each))
    matcher = SequenceMatcher(None, shorter, longer[: len(shorter) + _DATELINE], autojunk=False)
    return sum(block.size for block in matcher.get_matching_blocks()) >= _SHARED * len(shorter)


def _links_elsewhere(copy: StoryText) -> bool:
    """Whether its link leads out of its feed's site, as a link blog's does. False if that is not known."""
    try:
        hosts = [(urlsplit(url or "").hostname or "").removeprefix("www.") for url in (copy.site, copy.link)]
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
            return _is_telling(one.title) and link.may_name_one_story
        # Two pages of one site that read alike are two editions of a template.
        is_short_link = bool(link.path) != bool(other_link.path)  # such as /?p=12
        if not is_short_link and _without_sections(link) != _without_sections(other_link):
            return False
    if any(each and each.host.startswith("status.") for each in (link, other_link)):
        return False  # one vendor's stock phrases serve the status pages of thousands of firms
    telling = one.title is None or (_is_telling(one.title) and _is_telling(other.title))
    return telling and _same_text(one, other)


def _share_a_page(one: StoryText, other: StoryText, link: CanonicalLink) -> bool:
    """A page that is rewritten, such as a changelog or a status page, carries a new story each time."""
    words, other_words = (set(words_of(copy.title or "")) for copy in (one, other))
    numbers, other_numbers = (set(_NUMBER.findall(normalise(copy.title or ""))) for copy in (one, other))
    if numbers - other_numbers and other_numbers - numbers:
        return False
    if link.names_one_story:
        return True
    if _same_title(one.title, other.title) and (link.path.count("/") > 1 or _same_text(one, other)):
        return True
    if _is_telling(one.title) and _is_telling(other.title) and (words <= other_words or other_words <= words):
        return True
    # An aggregator rewords the title and adds no text of its own.
    is_bare = min(len(words_of(copy.text)) for copy in (one, other)) < _TELLING_TITLE
    return link.may_name_one_story and is_bare


def _without_sections(link: CanonicalLink) -> CanonicalLink:
    *sections, last = link.path.split("/")
    return link._replace(path="/".join([*(each for each in sections if _has_numbers({each})), last]))


def _is_telling(title: str | None) -> bool:
    return len(words_of(title or "")) >= _TELLING_TITLE


def _title_parts(title: str | None) -> list[list[str]]:
    return [words_of(part) for part in _TITLE_PARTS.split(_TITLE_NOTES.sub("", title or ""))]


def _same_title(one: str | None, other: str | None) -> bool:
    """Equal, but for names before or after one of them, or a site's name after each."""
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
    return [_joined(kept) for kept, cut in cuts if kept and not _has_numbers(set(_joined(cut)))]


def _joined(parts: list[list[str]]) -> list[str]:
    return [word for part in parts for word in part]


def _same_text(one: StoryText, other: StoryText) -> bool:
    """One unbroken run of words, which may be cut at another length. One changed word is another story."""
    words, other_words = (words_of(_TEASER_END.sub("", copy.text)) for copy in (one, other))
    run = SequenceMatcher(None, words, other_words, autojunk=False).find_longest_match()
    before = sorted((run.a, run.b))
    reaches_an_end = run.a + run.size == len(words) or run.b + run.size == len(other_words)
    return run.size >= _TELLING_TEXT and before[0] == 0 and before[1] <= _DATELINE and reaches_an_end


def _has_numbers(words: set[str]) -> bool:
    return any(character.isdigit() for word in words for character in word)
