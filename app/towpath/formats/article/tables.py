"""Distinguishes data tables from layout tables, and puts their cells on a grid."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import groupby

from lxml import etree

from towpath.formats.article.blocks import LINE_BREAK, Block, BlockKind, Cell, Column, InlineStyle, Span
from towpath.formats.text import whole_number

MOST_COLUMNS = 40
# Qt lays out a table in one go, so a large one is split between rows into pieces of about this size.
_CELLS_IN_A_PIECE = 150
_LETTERS_IN_A_PIECE = 4000
_NUMBER = re.compile(r"[-+−–$£€¥~<>\s]*\d[\d\s.,]*[%×x]?")
_LONGEST_CELL = 2000
_LARGEST_SYMBOL = 48
_ALIGNMENTS = ("left", "center", "right")


def holds_data(table: etree._Element) -> bool:
    """Whether this is a data table. A layout table is read as the paragraphs in its cells."""
    if next(table.iterdescendants("table", "pre"), None) is not None:
        return False
    rows = _rows(table)
    if not 2 <= max(map(len, rows), default=0) <= MOST_COLUMNS:
        return False
    if any(len(_text(cell)) > _LONGEST_CELL for row in rows for cell in row):
        return False
    if table.find(".//th") is not None:
        return True
    large = any((whole_number(image.get("width")) or 99) > _LARGEST_SYMBOL for image in table.iter("img"))
    return len(rows) > 1 and not large and next(table.iter("h1", "h2", "h3"), None) is None


def is_caption(cell: etree._Element) -> bool:
    """Whether the cell is a caption. Blogger writes a captioned image as a table of two rows."""
    row = cell.getparent()
    above = None if row is None or len(row) > 1 or row.getnext() is not None else row.getprevious()
    if above is None or above.getprevious() is not None:
        return False
    return above.find(".//img") is not None and not _text(above) and len(_text(cell)) < 400


def is_line_numbers(pre: etree._Element) -> bool:
    """Whether this is the column of line numbers that a syntax highlighter puts beside code."""
    cell = next(pre.iterancestors("td"), None)
    if cell is None or cell.getnext() is None:
        return False
    digits = "".join(_text(pre).split())
    return digits.startswith("1") and "".join(map(str, range(1, len(digits) + 1))).startswith(digits)


def cells_of(table: etree._Element, spans_of: Callable[[etree._Element], tuple[Span, ...]]) -> Iterator[Cell]:
    rows = _rows(table)
    width = max(map(len, rows))
    taken_until: dict[int, int] = {}  # by column, the first row that is free
    for row, elements in enumerate(rows):
        column = 0
        for element in elements:
            while taken_until.get(column, 0) > row:
                column += 1
            # A span that runs off the table or into another cell is shortened.
            down = min(whole_number(element.get("rowspan")) or 1, len(rows) - row)
            asked = min(whole_number(element.get("colspan")) or 1, max(1, width - column))
            across = next((each for each in range(asked) if taken_until.get(column + each, 0) > row), asked)
            if column >= MOST_COLUMNS:
                down = 1
            taken_until |= dict.fromkeys(range(column, column + across), row + down)
            align = element.get("align", "").lower()
            header = element.tag == "th"
            yield Cell(row, column, down, across, spans_of(element), header, align * (align in _ALIGNMENTS))
            column += across


def blocks_of(cells: list[Cell]) -> Iterator[Block]:
    """Split a table into pieces that have the same columns."""
    columns = _columns(cells)
    piece: list[Cell] = []
    first_row = letters = 0
    for row, same_row in groupby(cells, lambda cell: cell.row):
        if len(piece) >= _CELLS_IN_A_PIECE or letters >= _LETTERS_IN_A_PIECE:
            yield _piece(piece, range(first_row, row), columns)
            # A cell that spans the split goes on as an empty one.
            spanning = (cell for cell in piece if cell.row + cell.rows > row)
            piece = [replace(cell, row=row, rows=cell.row + cell.rows - row, spans=()) for cell in spanning]
            first_row, letters = row, 0
        for cell in same_row:
            piece.append(cell)
            letters += sum(len(span.text) for span in cell.spans)
    yield _piece(piece, range(first_row, cells[-1].row + 1), columns)


def _piece(cells: list[Cell], rows: range, columns: tuple[Column, ...]) -> Block:
    moved = (replace(c, row=c.row - rows.start, rows=min(c.rows, rows.stop - c.row)) for c in cells)
    return Block(BlockKind.TABLE, cells=tuple(moved), columns=columns)


def _columns(cells: list[Cell]) -> tuple[Column, ...]:
    by_column: list[list[Cell]] = [[] for _ in range(max(cell.column + cell.columns for cell in cells))]
    for cell in cells:
        if cell.columns == 1:
            by_column[cell.column].append(cell)
    return tuple(_column(each, is_first=number == 0) for number, each in enumerate(by_column))


def _column(cells: list[Cell], *, is_first: bool) -> Column:
    # An image counts as a word of eight letters.
    texts = ["".join(span.text or "pictures" * bool(span.image) for span in cell.spans) for cell in cells]
    values = [text for cell, text in zip(cells, texts, strict=True) if cell.row and text.strip(" -–—")]
    return Column(
        word=max((word for text in texts for word in text.split()), key=len, default=""),
        line=max((line for text in texts for line in text.split(LINE_BREAK)), key=len, default=""),
        code=any(InlineStyle.CODE in span.styles for cell in cells for span in cell.spans),
        numeric=bool(values) and not is_first and all(map(_NUMBER.fullmatch, values)),
    )


def _rows(table: etree._Element) -> list[list[etree._Element]]:
    return [cells for row in table.iter("tr") if (cells := list(row.iterchildren("td", "th")))]


def _text(element: etree._Element) -> str:
    return "".join(element.itertext()).strip()
