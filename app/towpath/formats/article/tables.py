"""Distinguishes data tables from layout tables, and puts their cells on a grid."""

from collections.abc import Callable, Iterator

from lxml import etree

from towpath.formats.article.blocks import Cell, Span
from towpath.formats.text import whole_number

MOST_COLUMNS = 40
_CELLS_AT_A_TIME = 400  # a table is laid out in one go, so a longer one is split between rows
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


def grids(
    table: etree._Element, spans_of: Callable[[etree._Element], tuple[Span, ...]]
) -> Iterator[tuple[Cell, ...]]:
    rows = _rows(table)
    width = max(map(len, rows))
    step = _CELLS_AT_A_TIME // width
    for first in range(0, len(rows), step):
        yield tuple(_grid(rows[first : first + step], width, spans_of))


def _grid(
    rows: list[list[etree._Element]], width: int, spans_of: Callable[[etree._Element], tuple[Span, ...]]
) -> Iterator[Cell]:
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


def _rows(table: etree._Element) -> list[list[etree._Element]]:
    return [cells for row in table.iter("tr") if (cells := list(row.iterchildren("td", "th")))]


def _text(element: etree._Element) -> str:
    return "".join(element.itertext()).strip()
