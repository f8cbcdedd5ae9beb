"""Normalising links, so that two URLs of one page compare equal."""

import re
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

_TRACKING = re.compile(
    r"utm_.*|.*clid|mc_[ce]id|_hs.*|hsctatracking|phpsessid|mkt_tok|igshid|[gw]braid|(?:at|ns|pk|mtm|wt|itm|oly|vero)[_.].*|"
    r"ref_.*|referr?er|via|rss|cmp|cmpid|ncid|ocid|icid|smid|smtyp|partner|emc|campaign|xtor|sr_share|"
    r"share|si|feature|_ga|_gl|amp|outputtype|guccounter|traffic_source|maca|ito"
)
# These can also select a page, and then their value holds a number or a path.
_OFTEN_TRACKING = ("ref", "source", "src", "from", "feed", "mod")
_IGNORED_FRAGMENT = re.compile(
    r"|(?:ref|xtor|utm_\w+|ftag)=.*|rss|atom(?:-\w+)?|comments|respond|more(?:-\d+)?|top"
)
_HOST_NOISE = re.compile(r"^(?:(?:www\d?|m|mobile|amp)\.)+(?=.*\.)|(?<=\.)m\.(?=.*\.)|:(?:80|443)$")
_PATH_NOISE = re.compile(
    r"^/amp(?=/)|/(?=/)|;jsessionid=\w*|(?:/amp|/index\.(?:html?|php)|(?:\.amp)?(?:\.html?)?)/?$"
)
_NUMBER_OR_LIVE = re.compile(r"\d|/live(?:blog)?\b")
_NAMES_ONE_STORY = re.compile(r"\d|[-_][^/]*[-_][^/]*$")
_GOOGLE_AMP_CACHE = re.compile(
    r"^https://(?:www\.google\.[a-z.]+/amp/s|[\w-]+\.cdn\.ampproject\.org/[cv]/s)/"
)
_MAX_LENGTH = 2000
_SESSION_IN_PATH = re.compile(r";jsessionid=[^/?#]*", re.IGNORECASE)
_SESSION_OR_SIGNATURE = re.compile(
    r"\w*sess(?:ion)?(?:[_-]?id)?|cfid|cftoken|(?:\w+[_-])?token|auth(?:_key)?|sig(?:nature)?|hmac|nonce|"
    r"exp(?:ires)?|policy|key-pair-id|x-(?:amz|goog)-.*|hdn(?:ts|ea)|_|cb|cachebust(?:er)?"
)
_SID = re.compile(r"sid=(?!\d{,15}$)[0-9a-z]{8,}")  # a short or numeric `sid` is a story's number


class CanonicalLink(NamedTuple):
    host: str
    path: str
    parameters: frozenset[tuple[str, str]]
    fragment: str

    @property
    def is_permalink(self) -> bool:
        """Whether it has a number or is a live blog's. A slug such as /word-of-the-day may be a series'."""
        return any(map(_NUMBER_OR_LIVE.search, (self.path, self.fragment, *dict(self.parameters).values())))

    @property
    def names_one_story(self) -> bool:
        """False for pages such as /news or /changelog, which show something else each week."""
        return bool(self.parameters or self.fragment or _NAMES_ONE_STORY.search(self.path))

    @property
    def may_name_one_story(self) -> bool:
        return self.names_one_story or self.path.count("/") > 1 or "-" in self.path

    def may_be(self, other: "CanonicalLink") -> bool:
        """Whether they differ only in parameters that one lacks, which may be tracking of a new kind."""
        names, other_names = dict(self.parameters), dict(other.parameters)
        agree = all(names[name] == other_names[name] for name in names.keys() & other_names.keys())
        return agree and (self.host, self.path, self.fragment) == (other.host, other.path, other.fragment)


def canonical_link(url: str | None) -> CanonicalLink | None:
    """The link without tracking and AMP or mobile variations, or None for a site's front page."""
    try:
        parts = urlsplit(_GOOGLE_AMP_CACHE.sub("https://", (url or "")[:_MAX_LENGTH]))
    except ValueError:
        return None
    host, path = _HOST_NOISE.sub("", parts.netloc.lower()), _PATH_NOISE.sub("", unquote(parts.path))
    stated = parse_qsl(parts.query, keep_blank_values=True) if parts.query else ()
    pairs = [pair for pair in stated if not _is_tracking(*pair)]
    if host == "youtu.be":
        host, path, pairs = "youtube.com", "/watch", [("v", path.lstrip("/")), *pairs]
    fragment = "" if _IGNORED_FRAGMENT.fullmatch(parts.fragment) else parts.fragment
    names_a_page = host and (path or pairs or fragment)
    return CanonicalLink(host, path, frozenset(pairs), fragment) if names_a_page else None


def without_volatile_parts(url: str) -> str:
    """The URL without tracking parameters, session ids and tokens, which can differ at every request."""
    rest, _hash, fragment = _SESSION_IN_PATH.sub("", url).partition("#")
    page, _separator, query = rest.partition("?")
    parameters = re.split("&(?:amp;)?", query) if query else []
    stable = "&".join(each for each in parameters if not _is_volatile(each.lower()))
    is_tracking = "=" in fragment and _IGNORED_FRAGMENT.fullmatch(fragment)
    return page + (f"?{stable}" if stable else "") + (f"#{fragment}" if fragment and not is_tracking else "")


def _is_volatile(parameter: str) -> bool:
    name, _equals, value = parameter.partition("=")
    # A short number, as in `session=12`, selects a page.
    is_secret = _SESSION_OR_SIGNATURE.fullmatch(name) and not (len(value) < 6 and value.isdigit())
    return bool(name and (is_secret or _SID.fullmatch(parameter) or _is_tracking(name, value)))


def _is_tracking(name: str, value: str) -> bool:
    if name in _OFTEN_TRACKING:
        return value.startswith("rss") or not re.search(r"\d|/", value)
    return bool(_TRACKING.fullmatch(name.lower()))
