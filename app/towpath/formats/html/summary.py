"""The opening words of a body, as a card shows them."""

import re

from lxml import etree

from towpath.formats.html.elements import is_inside
from towpath.formats.text import BLOCK_TAGS, SUMMARY_LENGTH, as_script, printable, shorten
from towpath.formats.xml.tree import Element, text_of

# While the text is gathered, these stand for the breaks that tags make.
_BREAK, _LINE_END, _PARAGRAPH_END = "\x01", "\x02", "\x03"
_ENDS = dict.fromkeys(BLOCK_TAGS, _LINE_END) | {"br": _BREAK, "td": " ", "th": " "}
_ENDS |= dict.fromkeys(("p", "blockquote", "pre", "hr", "h1", "h2", "h3", "h4", "h5", "h6"), _PARAGRAPH_END)
_GAP = re.compile(r"[\s\x01-\x03](?:[\s\x01-\x03]+|(?<! ))")  # any but a single space, which can stay
# Newsletters pad their opening line with these, to keep other text out of an inbox's preview.
_PADDING = re.compile(r"[\u034f\u200b\u200c\xad]\s++[\u034f\u200b\u200c\xad][\s\u034f\u200b\u200c\xad]*+")


def summary_of(root: Element, *, keep_lines: bool = False) -> str:
    """Captions count only where there is nothing else."""
    return _opening(root, ("figcaption", "rt", "rp"), keep_lines) or _opening(root, (), keep_lines)


def _opening(root: Element, skipped: tuple[str, ...], keep_lines: bool) -> str:
    pieces = []
    length, enough = 0, SUMMARY_LENGTH
    walk = etree.iterwalk(root, ("start", "end"))
    for event, element in walk:
        if event == "end":
            text = printable(element.tail or "")
        elif (words := _in_place_of(element, skipped)) is not None:
            walk.skip_subtree()
            text = words
        else:
            text = printable(element.text or "")
        if (
            keep_lines
            and "\n" in text
            and ((event, element.tag) == ("start", "pre") or is_inside(element, "pre"))
        ):
            text = text.replace("\n", _BREAK)
        if (event, element.tag) != ("end", "br"):
            pieces.append(_ENDS.get(str(element.tag), ""))
        pieces.append(text)
        length += len(text.strip())
        if length > enough:
            if len(joined := _joined(pieces, keep_lines)) > SUMMARY_LENGTH:
                return shorten(joined)
            enough *= 2  # much of it was white space
    return shorten(_joined(pieces, keep_lines))


def _in_place_of(element: Element, skipped: tuple[str, ...]) -> str | None:
    """Return the words that stand for the whole element, or None if its own text does."""
    if element.tag in skipped or element.get("class") == "embed":
        return ""
    if element.tag in ("sup", "sub"):
        # A footnote's number would read as a power.
        is_footnote = element.find(".//a") is not None or any(
            link.get("href", "").startswith("#") for link in element.iterancestors("a")
        )
        return "" if is_footnote else as_script(printable(text_of(element)), raised=element.tag == "sup")
    return element.get("data-text")


def _joined(pieces: list[str], keep_lines: bool) -> str:
    def gap(found: re.Match[str]) -> str:
        if _PARAGRAPH_END in found[0] or found[0].count(_BREAK) > 1:
            return "\n\n"
        return "\n" if _BREAK in found[0] or _LINE_END in found[0] else " "

    text = _PADDING.sub(" ", "".join(pieces))
    return _GAP.sub(gap if keep_lines else " ", text, count=SUMMARY_LENGTH).strip()
