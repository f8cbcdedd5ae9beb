"""Turns a feed's strings, which may hold markup and entities, into plain text."""

import html
import re
from html.entities import html5

SUMMARY_LENGTH = 400
_LINE_LENGTH = 1000

_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")
_REFERENCE = re.compile(r"&(?:#[0-9]{1,8}|#[xX][0-9a-fA-F]{1,8}|(\w{2,32}));")
_TAG = re.compile(r"<(/?)([a-zA-Z][a-zA-Z0-9-]*+)((?:[\s/][^<>]*+)?)>")
_PREFIXED_MATH_END = re.compile(r"</\w++:math>")
_CDATA_WRAPPER = re.compile(r"\A\s*+<!\[CDATA\[(.*)\]\]>\s*\Z", re.DOTALL)
_WHOLE_NUMBER = re.compile(r"\s*([0-9]{1,18})(?:\.[0-9]*)?\s*")

_SCRIPT = re.compile(r"<(su[pb])>([^<>]*+)</\1>", re.IGNORECASE)
_SCRIPT_SIGNS = "0123456789+-−=()"
_RAISED, _LOWERED = (
    str.maketrans(_SCRIPT_SIGNS, small) for small in ("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎")
)
# Raised text that reads as well on the line: marks, notes in brackets, and endings such as "nd" and "ème".
_READS_ON_LINE = re.compile(r"[^\w]*|\[.*|[^\W\d_]{2,}\.?|[eoaºª]", re.DOTALL)

_INLINE = "a abbr acronym b bdi bdo big cite code del dfn em font i ins kbd mark nobr q s samp small span "
_INLINE += "strike strong sub sup time tt u var wbr"
_BLOCKS = "address article aside blockquote br caption center dd details div dl dt figcaption figure footer "
_BLOCKS += "h1 h2 h3 h4 h5 h6 header hr li main ol p pre section summary table td th tr ul"
INLINE_TAGS = frozenset(_INLINE.split())
BLOCK_TAGS = frozenset(_BLOCKS.split())
_HIDDEN_TAGS = {"script", "style"}
_OTHER_TAGS = {"img", "iframe", "video", "audio", "embed", "object", "svg", "math", "picture", "html", "body"}
_KNOWN_TAGS = INLINE_TAGS | BLOCK_TAGS | _HIDDEN_TAGS | _OTHER_TAGS


def printable(text: str) -> str:
    """Remove control characters and lone surrogates. Line breaks and tabs stay."""
    return text if text.isprintable() else _CONTROLS.sub("", text)


def one_line(text: str | None) -> str | None:
    """Collapse plain text onto one line of limited length. Returns None if nothing is left."""
    return (shorten(" ".join(printable(text).split()), _LINE_LENGTH) or None) if text else None


def shorten(line: str, length: int = SUMMARY_LENGTH) -> str:
    if len(line) <= length:
        return line
    space = max(line.rfind(gap, length - 40, length) for gap in " \n")
    return line[: space if space > 0 else length - 1].rstrip(" \n,;:.") + "…"


def decode_references(text: str) -> str:
    """Decode character references. Unlike `html.unescape`, this leaves "?a=1&copy=2" and "R&D" alone."""
    return _REFERENCE.sub(
        lambda found: html5.get(f"{found[1]};", found[0]) if found[1] else html.unescape(found[0]), text
    )


def strip_markup(text: str | None) -> str | None:
    """Return the plain text of a line that may or may not be HTML.

    "A <em>short</em> post" loses its tags, while "Vec<u8>" and "the <details> element" keep theirs.
    """
    if not text:
        return None
    text = _CDATA_WRAPPER.sub(r"\1", text[: 20 * _LINE_LENGTH])
    text = _SCRIPT.sub(
        lambda found: as_script(decode_references(found[2]), raised="p" in found[1].lower()), text
    )
    closed = {tag[2].lower() for tag in _TAG.finditer(text) if tag[1]}
    pieces, position, hidden = [], 0, False
    for tag in _TAG.finditer(text):
        name = tag[2].lower()
        if _is_markup(tag) or (name in closed and name in _KNOWN_TAGS):
            pieces += ["" if hidden else text[position : tag.start()], " " if name in BLOCK_TAGS else ""]
            position, hidden = tag.end(), name in _HIDDEN_TAGS and not tag[1]
    return one_line(decode_references("".join(pieces) + text[position:]))


def as_script(text: str, *, raised: bool) -> str:
    """Write a superscript or subscript as plain text: 2¹⁰, H₂O, 2^k, 1st."""
    if not text.strip(_SCRIPT_SIGNS):
        return text.translate(_RAISED if raised else _LOWERED)
    if raised and _READS_ON_LINE.fullmatch(text):
        return text
    return ("^" if raised else "_") + (text if text.isalnum() else f"({text})")


def has_markup(text: str) -> bool:
    """Whether text of no stated type is HTML, and does not merely mention a tag."""
    return (
        any(_is_markup(tag) or (tag[2].lower() == "p" and not tag[3]) for tag in _TAG.finditer(text))
        or "<!--" in text
        or _PREFIXED_MATH_END.search(text) is not None
    )


def whole_number(text: str | None) -> int | None:
    """Parse a positive integer that fits a database column, or return None."""
    found = _WHOLE_NUMBER.fullmatch(text or "")
    return (int(found[1]) or None) if found else None


def _is_markup(tag: re.Match[str]) -> bool:
    name = tag[2].lower()
    is_custom = "-" in name and bool(tag[1] or "=" in tag[3])
    return is_custom or (name in _KNOWN_TAGS and (bool(tag[1]) or name in ("br", "wbr") or "=" in tag[3]))
