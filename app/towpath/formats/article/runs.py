"""Turns the inline content between two block tags into paragraphs and image blocks."""

import re
from collections.abc import Iterator
from dataclasses import replace

from towpath.formats.article.blocks import LINE_BREAK, BlockKind, InlineImage, InlineStyle, Span
from towpath.formats.article.formulas import with_tex

# A paragraph is laid out in one go, so a longer one is split.
LONGEST_PARAGRAPH = 8000
_MOST_SPANS = 600
_TALLEST_INLINE = 48

_SPACES = re.compile(r"[ \t\r\n]+")
# Qt takes these for the ends of paragraphs and frames, and for images.
_STRUCTURAL = re.compile("[\u2029\ufdd0\ufdd1\ufffc]")
_EMOJI = re.compile("[\u200d\u20e3\u2190-\u2bff\ufe0f\U0001f000-\U0001faff]{1,12}")
_BLANK = f" \xa0\u200b{LINE_BREAK}"

Spans = tuple[Span, ...]


class Run:
    def __init__(self) -> None:
        self.anchors: list[str] = []  # attached to the next visible span
        self._spans: list[Span] = []

    def add(
        self,
        text: str,
        styles: InlineStyle = InlineStyle.NONE,
        link: str | None = None,
        verbatim: bool = False,
    ) -> None:
        text = _STRUCTURAL.sub(" ", text)
        if verbatim:
            text = text.replace("\r", "").replace("\n", LINE_BREAK)
        else:
            text = _SPACES.sub(" ", text)
            if not self._spans or self._spans[-1].text.endswith((" ", LINE_BREAK)):
                text = text.lstrip(" ")
        if text.strip(_BLANK):
            self._append(Span(text, styles, link))
        elif text:
            self._spans.append(Span(text, styles, link))

    def add_image(self, image: InlineImage, link: str | None) -> None:
        if _EMOJI.fullmatch(image.alt):
            self.add(image.alt, link=link)
        else:
            self._append(Span(link=link, image=image))

    def add_formula(self, span: Span) -> None:
        if span.text:
            self._append(span)

    def take(self) -> list[Span]:
        spans, self._spans = self._spans, []
        return spans

    def _append(self, span: Span) -> None:
        self._spans.append(replace(span, anchors=tuple(self.anchors)) if self.anchors else span)
        self.anchors.clear()


def paragraphs(spans: list[Span], kind: BlockKind) -> Iterator[tuple[BlockKind, Spans]]:
    """Split spans into blocks. Two line breaks end one.

    A display formula gets its own, as does an image outside a sentence.
    """
    if kind is BlockKind.CODE:
        if code := _trimmed(spans, LINE_BREAK):
            yield kind, code
        return
    line: list[Span] = []
    for span in [*with_tex(spans), None]:
        after_break = not line or line[-1].text == LINE_BREAK
        alone = span is not None and _needs_own_block(span, line)
        if span is None or alone or (span.text == LINE_BREAK and after_break):
            if words := _trimmed(line, _BLANK):
                yield kind, words
            line = []
            if span and alone:
                yield BlockKind.IMAGE if span.image else kind, (span,)
        elif not (after_break and span.text in (" ", "\xa0")):
            line.append(span)


def pieces(spans: Spans) -> Iterator[Spans]:
    """Split a paragraph that is too long, at a line break, a sentence's end or a space if possible."""
    piece: list[Span] = []
    room = LONGEST_PARAGRAPH
    for span in spans:
        text, start = span.text, 0
        while len(text) - start > room and not span.formula:
            ends = (text.rfind(separator, start, start + room) + 1 for separator in (LINE_BREAK, ". ", " "))
            end = next(filter(None, ends), start if piece else start + room)
            yield (*piece, replace(span, text=text[start:end].removesuffix(LINE_BREAK)))
            piece, room, start, span = [], LONGEST_PARAGRAPH, end, replace(span, anchors=())
        piece.append(replace(span, text=text[start:]) if start else span)
        room = max(0, room - (len(text) - start))
        if len(piece) >= _MOST_SPANS and (text.endswith((" ", LINE_BREAK)) or len(piece) >= 2 * _MOST_SPANS):
            yield tuple(piece)
            piece, room = [], LONGEST_PARAGRAPH
    if piece:
        yield tuple(piece)


def _needs_own_block(span: Span, before: list[Span]) -> bool:
    if span.formula:
        return span.formula.display
    return span.image is not None and _stands_alone(span.image, before)


def _stands_alone(image: InlineImage, before: list[Span]) -> bool:
    if size := image.height or image.width:
        return size > _TALLEST_INLINE
    # An image of unknown size that follows words on the same line is probably a formula or a smiley.
    for span in reversed(before[-3:]):
        if span.text == LINE_BREAK:
            break
        if span.text.strip(_BLANK):
            return False
    return True


def _trimmed(spans: list[Span], leading: str) -> Spans:
    shown = [index for index, span in enumerate(spans) if span.image or span.text.strip(_BLANK)]
    if not shown:
        return ()
    first = next(index for index, span in enumerate(spans) if span.image or span.text.strip(leading))
    trimmed = spans[first : shown[-1] + 1]
    trimmed[0] = replace(trimmed[0], text=trimmed[0].text.lstrip(leading))
    trimmed[-1] = replace(trimmed[-1], text=trimmed[-1].text.rstrip(_BLANK))
    return tuple(trimmed)
