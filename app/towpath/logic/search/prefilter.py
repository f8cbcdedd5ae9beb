"""A glance at an unparsed feed: could any of its entries have a query's words?

Parsing is nine tenths of the cost of a firehose's entry. The glance may say yes in vain, but never no
wrongly: the search itself has the last word.
"""

import html
import re
import unicodedata

from towpath.logic.search.query import INDEXED, Query, Term
from towpath.logic.search.search_text import normalise, words_of

_LETTERS_LOOKED_FOR = 12
# Markup, a reference or a control character inside a word may vanish, and the word go on behind it.
_BREAK = r"[<&\](\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ufeff\ufffe\uffff]"
_REFERENCE = re.compile(r"&(?:amp;)*+(#?\w++;?)")
# Reading makes up words that are not there as written: for players, Base64 and mangled encodings.
_PLAYER_OR_BASE64 = re.compile(
    r"[<;:](?:iframe|video|audio|object|embed"
    r"|(?:title|summary|content|description|encoded)\s[^>]{0,500}(?:mode\s*=|type\s*=\s*+.(?!text|x?html)))"
)
_MANGLED = re.compile("[\x80-\x9f]|[\xc2-\xf4][\xa0-\xbf]")
_OTHER_ENCODING = re.compile(r"""(?:charset|^<\?xml[^>]*encoding)\s*=\s*+["']?+(?!utf-8)""", re.IGNORECASE)
_SIGN = re.compile("[\ue000-\ue002]")


class Glance:
    def __init__(self, query: Query, content_type: str | None) -> None:
        clauses = [[_pattern(term) for term in clause] for clause in query]
        self._needed = [re.compile("|".join(each)) for each in clauses if each and all(each)]
        if _OTHER_ENCODING.search(content_type or ""):
            self._needed = []

    def could_match(self, feed: bytes) -> bool:
        if not self._needed:
            return True
        try:
            text = feed.decode()
        except UnicodeDecodeError:
            return True
        if _OTHER_ENCODING.match(text):
            return True
        readings = [text]
        if any(map(_hides_a_letter, set(_REFERENCE.findall(text)))):
            while (plainer := html.unescape(readings[-1])) != readings[-1]:
                if len(readings) > 3:
                    return True
                readings.append(plainer)
        text = " ".join(readings)
        if not text.isascii() and _MANGLED.search(text):
            return True
        text = _decomposed(normalise(text))
        return all(each.search(text) for each in self._needed) or bool(_PLAYER_OR_BASE64.search(text))


def _pattern(term: Term) -> str:
    """What the text must hold for the term to match, or nothing if that cannot be said."""
    words = [word for word in words_of(term.value) if not _SIGN.search(word)]
    if term.negated or term.field not in INDEXED or not words:
        return ""
    word = _decomposed(max(words, key=len))
    first, rest = word[0], word[1:_LETTERS_LOOKED_FOR]
    onward = "".join(f"(?:{_BREAK}|{re.escape(letter)}" for letter in rest) + ")" * len(rest)
    return re.escape(first) + ("(?<![a-z0-9].)" if first.isascii() else "") + onward


def _hides_a_letter(name: str) -> bool:
    if name in ("lt;", "gt;", "quot;"):
        return False
    meant = html.unescape(f"&{name}")
    if meant == f"&{name}":
        return False
    # One with no semicolon runs into the next word, and one that gives "&" can begin another.
    return not name.endswith(";") or meant == "&" or any(each.isalnum() for each in normalise(meant) + meant)


def _decomposed(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFD", text)
