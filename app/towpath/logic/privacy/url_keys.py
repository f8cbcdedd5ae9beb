"""Finding the secret keys in a URL, such as those of paid podcasts and newsletters.

It judges by shape. A false alarm costs a feed its push and a miss leaks a key, so doubt counts as a key.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from urllib.parse import unquote

# Both tables match the start of a URL, after its scheme and any subdomains.
# Services whose keys may be too short or too regular to look random. The group is the key.
_SECRET_SHAPES = (
    r"kill-the-newsletter\.com/(?:feeds|alternates)/([^/?]+)",
    r"feedbin\.(?:com|me)/(?:newsletters|starred|pages)/([^/?]+)",
    r"google\.[a-z.]+/alerts/feeds/([^?]+)",
    r"reddit\.com/[^?]*\?(?:.*&)?feed=([^&]+)",
    r"supercast\.(?:com|tech)/feeds/([^/?]+)",
    r"supportingcast\.fm/content/([^/?]+)",
    r"passport\.online/feed/\w+/([^/?]+)",
    r"subscribers\.transistor\.fm/([^/?]+)",
    r"instapaper\.com/(?:\w+/)*?rss/\d+/([^/?]+)",
    r"newsblur\.com/reader/\w+_rss/\d+/([^/?]+)",
)
# Services whose public ids look random. The group is the id; the rest of the URL is still examined.
_PUBLIC_SHAPES = (
    r"youtube\.com/(?:xml/)?feeds/videos\.xml\?(?:.*&)?(?:channel_id|playlist_id|user)=([\w-]+)",
    r"bsky\.app/profile/(did:plc:\w+)",
    r"flickr\.com/services/feeds/\w+\.gne\?(?:.*&)?id=(\d+(?:@|%40)N\d+)",
    r"(?:feeds2?\.feedburner|feedproxy\.google)\.com/([\w/-]+)",
    r"anchor\.fm/s/(\w+)/podcast/rss",
    r"acast\.com/public/shows/([\w-]+)",
    r"feeds\.(?:simplecast|podtrac)\.com/([\w$-]{1,12})(?![\w-])",
    r"feeds\.megaphone\.fm/([a-z]+\d+)(?![\w-])",
    r"omnycontent\.com/d/playlist/([\da-f/-]+)/podcast\.rss",
)
_ANY_SUBDOMAIN = r"(?i)(?:[^/?#.]+\.)*?"

_URL = r"(?s)(?:([^/?#]*)@)?([^/?#]*)([^?#]*)(.*)"  # after the scheme: user, host, path, and the rest
_KEY_NAME = (
    r"(?i).*(?:token|secret|key|pass(?:word|wd|code|phrase)?|pwd|signature|credentials?|session_?id|sessid)s?"
    r"|(?:.*[_.-])?(?:auth|authorization|authcode|sig|hmac|hash|jwt|session|sid|pw|tok|e?mail)(?:[_.-].*)?"
    r"|access(?:_?code)?|code|login|pin|licen[sc]e|subscriber(?:_?id)?|private"
)
_SWITCH_VALUES = ("", "0", "1", "no", "yes", "true", "false", "on", "off")
# In /private/abc/feed the second part is a key. In /tag/private/abc and /private/feed it is not.
_AFTER_KEY_WORD = (
    r"(?i)(?<!/tag)(?<!/tags)(?<!/category)/(?:private|secret|token|key|auth)[/:]"
    r"(?!(?:feeds?|rss2?|atom|index|podcast)(?:[./]|$))([^/]+)"
)
_UUID = r"(?i)[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"
_EMAIL = r"[\w.+-]{1,64}@[\w-]+\.[\w.-]+"

# What is common in random text and rare in words, with a weight for each.
_ODDITIES = (
    (r"[A-Za-z](?=\d)|\d(?=[A-Za-z])", 1.5),  # letters beside digits
    (
        r"[a-z](?=[A-Z](?![a-z]{2}))|[A-Z](?=[A-Z][a-z](?![a-z]{2}))",
        1.5,
    ),  # a case change that starts no word
    (r"(?i)(?=[b-df-hj-np-tv-xz]{4})", 0.5),  # four consonants in a row
    (r"(?i)[jqxz](?![aeiouy]|$)|(?<=[b-df-hj-np-tv-xz])[jqxz]", 1.0),  # a rare letter by a consonant
    (r"(?i)[vw](?=[b-df-gj-kmp-qv-xz])|(?<=[bcfgjkmpqv])[fgkvw]", 1.0),  # a rare pair of consonants
)
_SHORTEST_RANDOM = 10
_LEAST_ODDITY = 4.0  # in all, so that "web2py2024" is a name
_ODDITY_A_CHARACTER = 0.22
_FEWEST_VOWELS = 0.22  # words have about 0.38, and random letters 0.19
_LONGEST_NUMERIC_ID = 20  # digits, which holds any 64-bit number
_NESTING = 3  # a proxy's URL may hold another URL


@lru_cache(maxsize=32_768)  # every subscription is judged again whenever any of them changes
def keys_in(url: str) -> frozenset[str]:
    """The parts of `url` that may be secret. Empty for a plain URL."""
    return frozenset(_keys(url, _NESTING))


def _keys(url: str, nesting: int) -> Iterator[str]:
    address = re.sub(r"^\w+://", "", url)
    for shape in _SECRET_SHAPES:
        if found := re.match(_ANY_SUBDOMAIN + shape, address):
            yield found[1]
    for shape in _PUBLIC_SHAPES:
        if found := re.match(_ANY_SUBDOMAIN + shape, address):
            address = address[: found.start(1)] + address[found.end(1) :]
    parts = re.fullmatch(_URL, address)
    assert parts is not None  # every group may be empty
    user, host, path, query = parts.groups()
    if user:
        yield user
    # A registered domain is public, and Punycode only looks random.
    subdomains = [label for label in host.split(".")[:-2] if not label.startswith("xn--")]
    yield from filter(_looks_random, subdomains)
    path = unquote(path)
    yield from re.findall(_AFTER_KEY_WORD, path)
    for part in (*re.split(r"[/;]", path), *map(unquote, re.split(r"[?&;#]", query))):
        name, _equals, value = part.partition("=")
        if re.fullmatch(_KEY_NAME, name) and value.lower() not in _SWITCH_VALUES:
            yield value
        elif nesting and re.search(r"[/?]", value):
            yield from _keys(value if "://" in value else f"/{value}", nesting - 1)
        else:
            yield from filter(_looks_random, re.findall(r"(?a)[\w+-]+", part))
    yield from re.findall(rf"={_EMAIL}", unquote(query))


def _looks_random(text: str) -> bool:
    """Both the whole and its pieces count: Base64 has hyphens in it, and a key may follow a long slug."""
    pieces = re.split(r"[_+-]", text)
    if re.search(_UUID, text) or any(map(_is_random_piece, pieces)):
        return True
    return text != text.lower() and _is_random_piece("".join(pieces))


def _is_random_piece(text: str) -> bool:
    if len(text) < _SHORTEST_RANDOM:
        return False
    if text.isdigit():
        return len(text) > _LONGEST_NUMERIC_ID
    if re.fullmatch(r"(?i)[\da-f]{12,}", text):
        return True
    if re.fullmatch(r"[a-z]{16,}", text):
        vowels, rare_letters = len(re.findall("[aeiou]", text)), set(text) & set("jqxz")
        if vowels < len(text) * _FEWEST_VOWELS or len(rare_letters) > 1:
            return True
    oddity = sum(weight * len(re.findall(pattern, text)) for pattern, weight in _ODDITIES)
    return oddity >= max(_LEAST_ODDITY, _ODDITY_A_CHARACTER * min(len(text), 32))
