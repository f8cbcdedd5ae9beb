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
# Matched against a parameter's name once its words are joined by underscores.
_KEY_NAME = (
    r"(?i).*(?:token|secret(?!ar)).*"
    r"|.*(?:key|pass(?:word|wd|code|phrase)?|pwd|signature|credential|session_?id|sessid)s?(?:id|_.*)?"
    r"|(?:.*_)?(?:auth|authorization|authcode|sig|hmac|hash|jwt|session|sid|pw|tok|e?mail)(?:_.*)?"
    r"|access(?:_?code)?|code|login|pin|licen[sc]e|subscriber(?:_?id)?|private"
)
_SWITCH_VALUES = ("", "0", "1", "no", "yes", "true", "false", "on", "off")
# In /private/abc/feed the second part is a key. In /tag/private/abc and /auth/releases.atom it is not.
_AFTER_KEY_WORD = (
    r"(?i)(?<!/tag)(?<!/tags)(?<!/category)/(?:private|secret|token|key|auth)[/:]"
    r"(?!(?:feeds?|rss2?|atom|index|podcast|releases|tags|commits|comments|-)(?:[./?]|$))([^/]+)"
)
_UUID = r"(?i)[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"
_EMAIL = r"[\w.+-]{1,64}@[\w-]+\.[\w.-]+"
_GROUPS = r"[^\W_]{4,}(?:[_+-][^\W_]{4,})+"
_BASE64 = r"(?=.*[a-z])(?=.*[A-Z])([A-Za-z\d+/_-]{12,})={0,2}"
# Letters that spell one sound, and so do not make a cluster of consonants.
_DIGRAPH = r"t?sch|ght|[cpst]h|ck|ng|([flmnprstz])\1+"

# What is common in random text and rare in words, with a weight for each.
_ODDITIES = (
    (r"[A-Za-z](?=\d)|\d(?=[A-Za-z])", 1.5),  # letters beside digits
    (r"[a-z](?=[A-Z](?![a-z]{2}))|[A-Z](?=[A-Z][a-z](?![a-z]{2}))", 1.5),  # a case change that starts no word
    (r"(?i)(?=[b-df-hj-np-tv-xz]{4})", 0.5),  # four consonants in a row
    (r"(?i)[jqxz](?![aeiouy]|$)|(?<=[b-df-hj-np-tv-xz])[jqxz]", 1.0),  # a rare letter by a consonant
    (r"(?i)[vw](?=[b-df-gj-kmp-qv-xz])|(?<=[bcfgjkmpqv])[fgkvw]", 1.0),  # a rare pair of consonants
)
_SHORTEST_RANDOM = 10
_LEAST_ODDITY = 4.0  # in all, so that "web2py2024" is a name
_ODDITY_A_CHARACTER = 0.22
_LEAST_LETTER_ODDITY = 2.5  # for lower-case letters alone, which have fewer ways to be odd
_SHORTEST_MEAN_WORD = 3
_FEWEST_VOWELS = 0.25  # with y, words have about 0.4, and random letters 0.23
_NESTING = 3  # a proxy's URL may hold another URL


@lru_cache(maxsize=32_768)  # every subscription is judged again whenever any of them changes
def keys_in(url: str) -> frozenset[str]:
    """The parts of `url` that may be secret. Empty for a plain URL."""
    return frozenset(_keys(url, _NESTING))


def _keys(url: str, nesting: int) -> Iterator[str]:
    rest = re.sub(r"^\w+://", "", url)
    for shape in _SECRET_SHAPES:
        if found := re.match(_ANY_SUBDOMAIN + shape, rest):
            yield found[1]
    for shape in _PUBLIC_SHAPES:
        if found := re.match(_ANY_SUBDOMAIN + shape, rest):
            rest = rest[: found.start(1)] + rest[found.end(1) :]
    parts = re.fullmatch(_URL, rest)
    assert parts is not None  # every group may be empty
    user, host, path, query = parts.groups()
    if user:
        yield user
    # A registered domain is public, and Punycode only looks random.
    subdomains = [label for label in host.split(".")[:-2] if not label.startswith("xn--")]
    yield from filter(_looks_random, subdomains)
    yield from re.findall(_AFTER_KEY_WORD, unquote(path))
    for part in map(unquote, (*re.split(r"[/;]", path), *re.split(r"[?&;#]", query))):
        yield from _keys_in_part(part, nesting)
    yield from re.findall(rf"={_EMAIL}", unquote(query))


def _keys_in_part(part: str, nesting: int) -> Iterator[str]:
    """Examine one path segment or query parameter."""
    name, _equals, value = part.partition("=")
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name))
    if re.fullmatch(_KEY_NAME, "_".join(words)) and value.lower() not in _SWITCH_VALUES:
        yield value
        return
    yield from filter(_is_base64_key, (re.sub(r"\.\w+$", "", part), value))
    inner = part if "/" in name else value
    if nesting and re.search(r"[/?]", inner):
        yield from _keys(inner if "://" in inner else f"/{inner}", nesting - 1)
    else:
        yield from filter(_looks_random, re.findall(r"(?a)[\w+-]+", part))


def _is_base64_key(text: str) -> bool:
    """Whether `text` is Base64. Short keys of this kind may have little oddity."""
    found = re.fullmatch(_BASE64, text)
    if not found or len(text) % 4 or _is_slug(text):
        return False
    # Names in camel case are made of long runs of letters, and Base64 of short ones.
    runs = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[+/]", found[1])
    return text.endswith("=") or len(text) / len(runs) < _SHORTEST_MEAN_WORD


def _looks_random(text: str) -> bool:
    """Judge the pieces as well as the whole: a key may follow a long slug, or have hyphens in it."""
    pieces = re.split(r"[_+-]", text)
    if re.search(_UUID, text) or any(map(_is_random_piece, pieces)):
        return True
    if text != text.lower() and not _is_slug(text):
        return _is_random_piece("".join(pieces))
    return any(_is_grouped_key(re.split(r"[_+-]", run)) for run in re.findall(_GROUPS, text))


def _is_slug(text: str) -> bool:
    """Whether `text` is words and model numbers, as in Ryzen-9-7950X3D."""
    pieces = re.split(r"[/_+-]", text)
    return any(re.fullmatch(r"[A-Z]?[a-z]{3,}", piece) for piece in pieces) and all(
        re.fullmatch(r"[A-Z]?[a-z]*\d*|[A-Z\d]+", piece) for piece in pieces
    )


def _is_grouped_key(groups: list[str]) -> bool:
    """Whether these are a key written in groups: of one length, or several of both letters and digits."""
    groups = [group for group in groups if not re.fullmatch(r"(19|20)\d\d", group)]  # years
    mixed = sum(not (group.isalpha() or group.isdigit()) for group in groups)
    if mixed < 2 and (len(groups) < 3 or len(set(map(len, groups))) > 1):
        return False
    return _is_random_piece("".join(groups))


def _is_random_piece(text: str) -> bool:
    if len(text) < _SHORTEST_RANDOM:
        return False
    if text.isdigit():  # public numeric ids fit in 64 bits
        return len(text) > 20 or int(text) >= 2**64
    if re.fullmatch(r"(?i)[\da-f]{12,}", text):
        return True
    if re.fullmatch(r"[a-z]{16,}", text):
        sounds = re.sub(_DIGRAPH, "t", text)
        if len(re.findall("[aeiouy]", sounds)) < len(sounds) * _FEWEST_VOWELS:
            return True
        return _oddity(sounds) >= _LEAST_LETTER_ODDITY
    return _oddity(text) >= max(_LEAST_ODDITY, _ODDITY_A_CHARACTER * min(len(text), 32))


def _oddity(text: str) -> float:
    return sum(weight * len(re.findall(pattern, text)) for pattern, weight in _ODDITIES)
