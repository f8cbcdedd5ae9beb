"""Converts a story's sanitised HTML into blocks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count, islice

from lxml import etree

from towpath.formats.article import tables
from towpath.formats.article.blocks import (
    LINE_BREAK,
    Article,
    Block,
    BlockKind,
    Indent,
    InlineImage,
    InlineStyle,
    Marker,
    Span,
    Summary,
)
from towpath.formats.article.code import code_pieces, language_of
from towpath.formats.article.details import details_opened_by, put_summaries_first
from towpath.formats.article.footnotes import add_back_links, attach_footnotes
from towpath.formats.article.formulas import mathml_span
from towpath.formats.article.runs import Run, paragraphs, pieces
from towpath.formats.formulas.readable import local_name
from towpath.formats.images.data_urls import is_data_image
from towpath.formats.text import BLOCK_TAGS, one_line, printable, whole_number
from towpath.formats.text_direction import reads_right_to_left
from towpath.formats.urls import absolute

MOST_MARKUP = 3_000_000  # characters
MOST_TEXT = 1_000_000
MOST_PARTS = 20_000  # blocks and table cells

_MOST_INDENTS = 6
_WORDS_A_MINUTE = 230
_IDEOGRAPH = re.compile("[\u3040-\u30ff\u3400-\u9fff]")
_STYLES = {
    tag: style
    for tags, style in (
        ("b strong dt summary th", InlineStyle.BOLD),
        ("i em cite dfn var", InlineStyle.ITALIC),
        ("u ins", InlineStyle.UNDERLINED),
        ("s strike del", InlineStyle.STRUCK),
        ("code kbd samp tt", InlineStyle.CODE),
        ("sup rt", InlineStyle.RAISED),
        ("sub", InlineStyle.LOWERED),
        ("small", InlineStyle.SMALL),
        ("mark", InlineStyle.HIGHLIGHTED),
    )
    for tag in tags.split()
}
_INDENTS = {"blockquote": Indent.QUOTE, "aside": Indent.QUOTE} | dict.fromkeys(
    ("ul", "ol", "dd"), Indent.LIST
)
_KINDS = {"pre": BlockKind.CODE, "figcaption": BlockKind.CAPTION, "caption": BlockKind.CAPTION}
_KINDS |= {f"h{level}": BlockKind.HEADING for level in range(1, 7)}


def read_article(html: str) -> Article:
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, collect_ids=False)
    root = etree.fromstring(f"<body>{printable(html[:MOST_MARKUP])}".encode(), parser)
    etree.strip_elements(root, "script", "style", "rp", with_tail=False)
    put_summaries_first(root)
    _add_quotation_marks(root)
    blocks: list[Block] = []
    letters = parts = 0
    cut_short = len(html) > MOST_MARKUP
    for block in _Reader().read(root, _Format()):
        if letters >= MOST_TEXT or parts >= MOST_PARTS:
            cut_short = True
            break
        blocks.append(block)
        letters += len(block.text)
        parts += 1 + len(block.cells)
    words = sum(_words(block.text) for block in blocks)
    attach_footnotes(blocks)
    add_back_links(blocks)
    return Article(tuple(blocks), round(words / _WORDS_A_MINUTE), cut_short)


def _add_quotation_marks(root: etree._Element) -> None:
    """Write out the marks that a browser draws round a <q>."""
    for quotation in root.iter("q"):
        opening, closing = "“”" if next(quotation.iterancestors("q"), None) is None else "‘’"
        quotation.text = opening + (quotation.text or "")
        quotation.tail = closing + (quotation.tail or "")


def _words(text: str) -> float:
    return len(text.split()) + len(_IDEOGRAPH.findall(text)) / 2


@dataclass(slots=True)
class _Numbering:
    list_id: int
    style: str
    next: int
    step: int


@dataclass(frozen=True, slots=True)
class _Format:
    """The formatting that an element inherits from its ancestors."""

    kind: BlockKind = BlockKind.TEXT
    level: int = 0
    styles: InlineStyle = InlineStyle.NONE
    link: str | None = None
    indents: tuple[Indent, ...] = ()
    rtl: bool = False
    numbering: _Numbering | None = None
    language: str = ""
    details: tuple[int, ...] = ()


class _Reader:
    def __init__(self) -> None:
        self._run = Run()
        self._marker: Marker | None = None
        self._summary: Summary | None = None  # for the next block of text
        self._list_ids = count()
        self._details_ids = count()
        self._rtl = False  # of the last block that had letters

    def read(self, root: etree._Element, inherited: _Format) -> Iterator[Block]:
        formats = [inherited]
        walk = etree.iterwalk(root, ("start", "end"))
        for event, element in walk:
            tag = str(element.tag)
            inside_code = formats[-1].kind is BlockKind.CODE and tag != "pre"
            if tag == "br" or (tag in BLOCK_TAGS and inside_code):
                if event == "end":
                    self._run.add(LINE_BREAK)
            elif tag in BLOCK_TAGS or element.get("class") == "embed":
                yield from self._flush(formats[-1])
            if event == "end":
                formats.pop()
                if tag == "li":
                    self._marker = None
                elif tag == "summary":
                    self._summary = None
                text = None if element is root else element.tail
            else:
                formats.append(self._enter(element, formats[-1]))
                text = element.text
                if tag == "hr":
                    yield Block(BlockKind.RULE, indents=formats[-1].indents, details=formats[-1].details)
                elif local_name(element) == "math":
                    self._run.add_formula(mathml_span(element, formats[-1].styles, formats[-1].link))
                    walk.skip_subtree()
                    text = None
                elif tag == "table" and tables.holds_data(element):
                    yield from self._table(element, formats[-1])
                    walk.skip_subtree()
                elif tag == "pre" and tables.is_line_numbers(element):
                    walk.skip_subtree()
                    text = None
            if text:
                now = formats[-1]
                self._run.add(text, now.styles, now.link, verbatim=now.kind is BlockKind.CODE)
        yield from self._flush(inherited)

    def _enter(self, element: etree._Element, outer: _Format) -> _Format:
        tag, inner = str(element.tag), outer
        if anchor := element.get("id"):
            self._run.anchors.append(anchor)
        if tag in _STYLES:
            inner = replace(inner, styles=inner.styles | _STYLES[tag])
        if tag in BLOCK_TAGS and (direction := element.get("dir")):
            inner = replace(inner, rtl=direction.lower() == "rtl")
        if tag == "img" and (image := _image(element)):
            self._run.add_image(image, inner.link)
        if tag == "a":
            inner = replace(inner, link=element.get("href") or None)
        if outer.kind is BlockKind.CODE:
            return inner
        if tag in _KINDS:
            inner = replace(inner, kind=_KINDS[tag], level=int(tag[1]) if tag[0] == "h" else 0)
        elif element.get("class") == "embed" and inner.link:
            inner = replace(inner, kind=BlockKind.EMBED)
        elif tag == "td" and tables.is_caption(element):
            inner = replace(inner, kind=BlockKind.CAPTION)
        if tag == "pre":
            inner = replace(inner, language=language_of(element))
        elif tag == "details":
            inner = replace(inner, details=(*inner.details, next(self._details_ids)))
        elif tag == "summary" and inner.details and (details := details_opened_by(element)) is not None:
            self._summary = Summary(inner.details[-1], details.get("open") is not None)
            inner = replace(inner, details=inner.details[:-1])
        if tag in _INDENTS:
            inner = replace(inner, indents=(*inner.indents, _INDENTS[tag])[:_MOST_INDENTS])
        if tag in ("ul", "ol"):
            inner = replace(inner, numbering=self._numbering(element))
        elif tag == "li":
            numbering = inner.numbering or self._numbering(element)
            if inner.numbering is None:
                inner = replace(inner, indents=(*inner.indents, Indent.LIST), numbering=numbering)
            number = _number(element.get("value"), numbering.next)
            self._marker = Marker(numbering.list_id, numbering.style, number)
            numbering.next = number + numbering.step
        return inner

    def _numbering(self, element: etree._Element) -> _Numbering:
        stated = element.get("type", "")
        style = "" if element.tag != "ol" else stated if stated in ("a", "A", "i", "I") else "1"
        descending = element.get("reversed") is not None
        first = _number(element.get("start"), len(element.findall("li")) if descending else 1)
        return _Numbering(next(self._list_ids), style, first, step=-1 if descending else 1)

    def _flush(self, inherited: _Format) -> Iterator[Block]:
        for kind, paragraph in paragraphs(self._run.take(), inherited.kind):
            if kind is BlockKind.CODE:
                for number, spans in enumerate(code_pieces(paragraph)):
                    code = Block(kind, spans, language=inherited.language, continues=number > 0)
                    yield self._placed(code, inherited)
            else:
                for spans in pieces(paragraph):
                    yield self._placed(Block(kind, spans, level=inherited.level), inherited)

    def _placed(self, block: Block, inherited: _Format) -> Block:
        by_letters = None if block.kind is BlockKind.CODE else reads_right_to_left(block.text)
        if by_letters is not None:
            self._rtl = by_letters
        rtl = block.kind is not BlockKind.CODE and (inherited.rtl or self._rtl)
        if self._summary and block.kind in (BlockKind.TEXT, BlockKind.HEADING):
            block, self._summary = replace(block, summary=self._summary), None
        marker, self._marker = self._marker, None
        return replace(block, indents=inherited.indents, rtl=rtl, marker=marker, details=inherited.details)

    def _table(self, table: etree._Element, inherited: _Format) -> Iterator[Block]:
        def spans_of(cell: etree._Element) -> tuple[Span, ...]:
            spans: list[Span] = []
            for block in _Reader().read(cell, _Format()):
                opening = LINE_BREAK * bool(spans) + "• " * bool(block.marker)
                spans += [Span(opening), *block.spans] if opening else block.spans
            if spans:
                spans[0] = replace(spans[0], anchors=(*self._run.anchors, *spans[0].anchors))
                self._run.anchors.clear()
            return next(pieces(tuple(spans)), ())

        # Twice the limit, so that read_article sees that the table was cut short.
        first, *rest = tables.blocks_of(list(islice(tables.cells_of(table, spans_of), 2 * MOST_PARTS)))
        yield (first := self._placed(first, inherited))
        for piece in rest:
            yield replace(first, cells=piece.cells, marker=None, continues=True)
        for caption in table.findall("caption"):
            yield from _Reader().read(caption, inherited)


def _number(text: str | None, otherwise: int) -> int:
    return 0 if text == "0" else min(whole_number(text) or otherwise, 999_999)


def _image(image: etree._Element) -> InlineImage | None:
    source = image.get("src", "")
    url = source if is_data_image(source) else absolute("", source)
    alt, title = (one_line(image.get(name)) or "" for name in ("alt", "title"))
    width, height = (whole_number(image.get(side, "").removesuffix("px")) for side in ("width", "height"))
    return InlineImage(url, alt, title, width, height) if url else None
