"""Recognising stories that storage format 1 holds garbled.

One bad byte made Towpath read a whole UTF-8 feed in a single-byte encoding. That leaves ASCII characters
as they are, and turns each other character into several.
"""

from collections.abc import Iterable

from towpath.formats.text import one_line
from towpath.logic.identity.fingerprints import digest, plain_text

_ENCODINGS = ("windows-1252", "iso-8859-2")
# Control characters were then replaced by what windows-1252 has in their place.
_CONTROLS = {code: bytes([code]).decode("windows-1252", "ignore") for code in range(0x80, 0xA0)}
_CHARACTERS = frozenset("".join(bytes(range(256)).decode(each, "ignore") for each in _ENCODINGS))


def title_hashes(titles: Iterable[str | None]) -> dict[int, int]:
    """Map each hash that a title may have if it was garbled to its right hash."""
    return {
        digest(garbled): digest(title)
        for title in titles
        if title and not title.isascii()
        for encoding in _ENCODINGS
        if (garbled := one_line(title.encode().decode(encoding, "replace").translate(_CONTROLS)))
    }


def is_same_text(new_html: str, old_html: str) -> bool:
    """Whether the old text is the new one, garbled or not."""
    new, old = ("".join(plain_text(html).replace("&nbsp;", "").split()) for html in (new_html, old_html))
    same_ascii = new.encode("ascii", "ignore") == old.encode("ascii", "ignore")
    return new == old or (same_ascii and len(old) > len(new) and _CHARACTERS.issuperset(set(old) - set(new)))
