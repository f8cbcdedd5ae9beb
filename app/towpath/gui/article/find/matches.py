"""Locates text in an article's blocks, and in the document that shows them."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator

from PySide6.QtCore import QRectF
from PySide6.QtGui import QTextBlock, QTextDocument

from towpath.formats.article.blocks import LINE_BREAK, Block, BlockKind, Span
from towpath.gui.article.document import PlacedBlock

Range = tuple[int, int]
Matcher = Callable[[str], Iterable[Range]]

_OBJECT = "\ufffc"
_LOOKALIKES = ("'‘’", '"“”„', "-‐‑–")
_INVISIBLE = "[\xad\u200b\u2060]*"  # soft hyphens and the like, which may stand inside a word


def matcher_for(typed: str) -> Matcher:
    """Match what was typed in either case, with any kind of space, quotation mark or hyphen."""
    parts = map(_letter_pattern, re.sub(r"\s+", " ", typed))
    pattern = re.compile(_INVISIBLE.join(parts), re.IGNORECASE)
    return lambda text: (match.span() for match in pattern.finditer(text))


def _letter_pattern(letter: str) -> str:
    alike = next((each for each in _LOOKALIKES if letter in each), letter)
    return r"[^\S\n]+" if letter == " " else f"[{re.escape(alike)}]"


def searchable_text(block: Block) -> str:
    """Return a block's text, with a line for each paragraph that the document makes of it."""
    paragraphs = [cell.spans for cell in block.cells] or [block.spans]
    text = "\n".join("".join(map(_span_text, each)) for each in paragraphs)
    return text.replace(LINE_BREAK, "\n") if block.kind is BlockKind.CODE else text


def _span_text(span: Span) -> str:
    return span.text + _OBJECT * bool(span.image or span.formula)


def ranges_in(document: QTextDocument, placed: PlacedBlock, matcher: Matcher) -> Iterator[Range]:
    """Yield the document positions of the matches in a block."""
    for paragraph in _paragraphs(document, placed):
        yield from _ranges(paragraph, matcher)


def ranges_within(
    document: QTextDocument, placed: PlacedBlock, matcher: Matcher, area: QRectF
) -> Iterator[Range]:
    """Yield those of `ranges_in` that are in the lines and table cells that touch `area`."""
    for paragraph in _paragraphs(document, placed):
        rect = document.documentLayout().blockBoundingRect(paragraph)
        if placed.block.cells and not rect.intersects(area):
            continue
        first, last = (_position_at(paragraph, y - rect.top()) for y in (area.top(), area.bottom()))
        for start, end in _ranges(paragraph, matcher):
            if start >= last:
                break
            if end > first:
                yield start, end


def _paragraphs(document: QTextDocument, placed: PlacedBlock) -> Iterator[QTextBlock]:
    paragraph = document.findBlock(placed.position)
    while paragraph.isValid() and paragraph.position() <= placed.end:
        yield paragraph
        paragraph = paragraph.next()


def _ranges(paragraph: QTextBlock, matcher: Matcher) -> Iterator[Range]:
    text, start = paragraph.text(), paragraph.position()
    for first, last in matcher(text):
        yield start + _utf16_length(text[:first]), start + _utf16_length(text[:last])


def _position_at(paragraph: QTextBlock, y: float) -> int:
    """Return where the paragraph's line at `y` below its top starts, or else where it ends."""
    layout = paragraph.layout()
    line = bisect_left(range(layout.lineCount()), y, key=lambda each: layout.lineAt(each).rect().bottom())
    return paragraph.position() + (
        layout.lineAt(line).textStart() if line < layout.lineCount() else paragraph.length()
    )


def _utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2
