"""Finds the language of a code listing, and splits a long listing into pieces."""

from collections.abc import Iterator
from dataclasses import replace

from lxml import etree

from towpath.formats.article.blocks import LINE_BREAK, Span
from towpath.formats.article.runs import Spans, pieces

_LINES_IN_A_PIECE = 60
_LETTERS_IN_A_PIECE = 3000
_LANGUAGE_CLASS = "language-"


def language_of(pre: etree._Element) -> str:
    classes = (name for element in pre.iter("pre", "code") for name in element.get("class", "").split())
    named = (name.removeprefix(_LANGUAGE_CLASS) for name in classes if name.startswith(_LANGUAGE_CLASS))
    return next(named, "").lower()


def code_pieces(spans: Spans) -> Iterator[Spans]:
    """Split a listing between lines, or within a huge line. Joined, the pieces give the same text."""
    piece: list[Span] = []
    lines = letters = 0
    for line in _lines(spans):
        for part in pieces(line):
            piece += part
            letters += sum(len(span.text) for span in part)
            lines += 1
            if lines >= _LINES_IN_A_PIECE or letters >= _LETTERS_IN_A_PIECE:
                yield tuple(piece)
                piece, lines, letters = [], 0, 0
    if piece:
        yield tuple(piece)


def _lines(spans: Spans) -> Iterator[Spans]:
    """Yield the spans of each line, with the line break that ends it."""
    line: list[Span] = []
    for span in spans:
        *ended, rest = span.text.split(LINE_BREAK)
        for text in ended:
            yield (*line, replace(span, text=text + LINE_BREAK))
            line, span = [], replace(span, anchors=())
        if rest or not ended:
            line.append(replace(span, text=rest))
    yield tuple(line)
