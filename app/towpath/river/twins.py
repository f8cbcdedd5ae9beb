"""Whether stories from two feeds are one story. A false merge hides news, so doubt keeps them apart."""

import re
from datetime import timedelta
from difflib import SequenceMatcher
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

from towpath.river.identity import digest
from towpath.river.words import words_of

LINK_SPAN = timedelta(days=14)
TEXT_SPAN = timedelta(days=3)

_TRACKING = re.compile(
    r"utm_.*|.*clid|mc_[ce]id|_hs.*|mkt_tok|igshid|[gw]braid|(?:at|ns|pk|mtm|wt|itm|oly|vero)[_.].*|"
    r"ref|ref_.*|referr?er|source|src|via|from|rss|feed|cmp|cmpid|ncid|ocid|icid|smid|smtyp|partner|emc|"
    r"campaign|xtor|sr_share|share|si|feature|_ga|_gl|amp|outputtype|guccounter|traffic_source|maca|ito|mod"
)
_IDLE_FRAGMENT = re.compile(
    r"|(?:ref|xtor|utm_\w+|ftag)=.*|rss|atom(?:-\w+)?|comments|respond|more(?:-\d+)?|top"
)
_HOST_NOISE = re.compile(r"^(?:(?:www\d?|m|mobile|amp)\.)+(?=.*\.)|(?<=\.)m\.(?=.*\.)|:(?:80|443)$")
_PATH_NOISE = re.compile(r"^/amp(?=/)|(?:/amp|\.amp|/index\.(?:html?|php))?/*$|\.amp(?=\.html?$)")
_NAMES_ONE_PAGE = re.compile(r"\d|[^/]+[-_][^/]+[-_]|\?.")
_TITLE_PARTS = re.compile(r"\s+[-–—|·»]\s+|\s*[|｜]\s*|:\s+")
_TEASER_END = re.compile(
    r"\s*(?:The post .* appeared first on|(?:Continue reading|Read more)\b).*|\S*\s*\[?(?:…|\.\.\.)\]?\s*$"
)

_SHORTEST_TEXT = 10  # words; fewer prove nothing
_OPENING = 8
_LOOSE_ENDS = 6  # words before or after the shared text: a dateline, a "read more"


class Copy(NamedTuple):
    title: str | None
    link: str | None  # None also where the feed gives this link to other entries too
    text: str
    time: int  # milliseconds


def plain_link(link: str | None) -> str | None:
    """The link without what varies between copies of it, or None for a site's front page."""
    try:
        parts = urlsplit(link or "")
    except ValueError:
        return None
    host, path = _HOST_NOISE.sub("", parts.netloc.lower()), _PATH_NOISE.sub("", unquote(parts.path))
    pairs = sorted(pair for pair in parse_qsl(parts.query, keep_blank_values=True) if not _is_tracking(*pair))
    if host == "youtu.be":
        host, path, pairs = "youtube.com", "/watch", [("v", path.lstrip("/")), *pairs]
    query = "&".join(f"{name}={value}" for name, value in pairs)
    fragment = "" if _IDLE_FRAGMENT.fullmatch(parts.fragment) else parts.fragment
    rest = path + (f"?{query}" if query else "") + (f"#{fragment}" if fragment else "")
    return host + rest if host and rest else None


def keys(copy: Copy) -> set[int]:
    """Hashes of which two copies of a story share at least one, so that it is found without a search."""
    link, text = plain_link(copy.link), words_of(copy.text[:160])
    found = {f"link {link}"} if link else set()
    if len(text) >= _SHORTEST_TEXT:
        # The longest part of a title survives a prefixed author and an appended site name.
        main_part = max(_TITLE_PARTS.split(copy.title or ""), key=len)
        found.add(" ".join(words_of(main_part) or text[:_OPENING]))
    return {digest(each) for each in found}


def same_story(one: Copy, other: Copy) -> bool:
    apart = timedelta(milliseconds=abs(one.time - other.time))
    link, other_link = plain_link(one.link), plain_link(other.link)
    if link and link == other_link:
        return apart <= LINK_SPAN and _share_a_page(one, other, link)
    if apart > TEXT_SPAN or not (_same_title(one.title, other.title) and _same_text(one.text, other.text)):
        return False
    # Two pages of one site that read alike are two editions of a template.
    return not (link and other_link and _is_other_page(link, other_link))


def _is_tracking(name: str, value: str) -> bool:
    # A few of these names also select a page, and then their value holds a number or a path.
    selects = name in ("ref", "source", "src", "from", "feed", "mod") and re.search(r"\d|/", value)
    return bool(_TRACKING.fullmatch(name.lower())) and not selects


def _share_a_page(one: Copy, other: Copy, link: str) -> bool:
    """A page that is rewritten, such as a changelog or a status page, carries a new story each time."""
    words, other_words = (set(words_of(copy.title or "")) for copy in (one, other))
    if _numbers(words - other_words) and _numbers(other_words - words):
        return False
    if _NAMES_ONE_PAGE.search(re.sub(r"^[^/?#]*", "", link)):
        return True
    same_text = _same_text(one.text, other.text)
    too_short = min(len(words_of(copy.text)) for copy in (one, other)) < _SHORTEST_TEXT
    return _same_title(one.title, other.title) and (same_text or (too_short and len(words) > 3))


def _is_other_page(link: str, other: str) -> bool:
    (host, _, rest), (other_host, _, other_rest) = link.partition("/"), other.partition("/")
    return host == other_host and rest.rpartition("/")[2] != other_rest.rpartition("/")[2]


def _same_title(one: str | None, other: str | None) -> bool:
    """Equal, but for a name before or after one of them, or a site's name after each."""
    if one is None or other is None:
        return one == other
    whole, other_whole = words_of(one), words_of(other)
    parts, other_parts = ([words_of(part) for part in _TITLE_PARTS.split(title)] for title in (one, other))
    if whole == other_whole or whole in _trimmed(other_parts) or other_whole in _trimmed(parts):
        return True
    return len(parts) > 1 and parts[:-1] == other_parts[:-1] and _may_be_names(parts, other_parts)


def _trimmed(parts: list[list[str]]) -> list[list[str]]:
    ends = ((parts[0], parts[1:]), (parts[-1], parts[:-1]))
    return [[word for part in kept for word in part] for end, kept in ends if kept and not _numbers(set(end))]


def _may_be_names(*titles: list[list[str]]) -> bool:
    return all(
        len(parts[-1]) < sum(map(len, parts[:-1])) and not _numbers(set(parts[-1])) for parts in titles
    )


def _same_text(one: str, other: str) -> bool:
    """One unbroken run of words, which may be cut at another length. One changed word is another story."""
    words, other_words = (words_of(_TEASER_END.sub("", text)) for text in (one, other))
    run = SequenceMatcher(None, words, other_words, autojunk=False).find_longest_match()
    before = sorted((run.a, run.b))
    after = sorted((len(words) - run.a - run.size, len(other_words) - run.b - run.size))
    return run.size >= _SHORTEST_TEXT and before[0] == 0 and before[1] <= _LOOSE_ENDS and after[0] == 0


def _numbers(words: set[str]) -> bool:
    return any(character.isdigit() for word in words for character in word)
