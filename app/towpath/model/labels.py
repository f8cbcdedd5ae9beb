"""The user's labels, and the forms in which a label's name and a note are stored."""

import re
import unicodedata
from typing import NamedTuple

_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")
_LINE_END = re.compile("\r\n?|[\x0b\x0c\x85\u2028\u2029]")
# A zero-width space would tell two equal names apart, and the others would reorder the text around a name.
_INVISIBLE = re.compile("[\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069]")


class Label(NamedTuple):
    id: int
    name: str
    stories: int  # how many have it


def label_name(text: str) -> str:
    """The name on one line, without control characters. It is empty if nothing is left."""
    return unicodedata.normalize("NFC", " ".join(_INVISIBLE.sub("", note_text(text)).split()))


def label_key(name: str) -> str:
    """Names that differ only in case have the same key, and are the same label."""
    return unicodedata.normalize("NFC", label_name(name).casefold())


def note_text(text: str) -> str:
    """The note with plain line ends and no other control characters. A blank note is empty."""
    text = _CONTROLS.sub("", _LINE_END.sub("\n", text))
    return text if text.strip() else ""
