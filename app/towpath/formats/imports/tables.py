"""Reads a table of feeds, as a spreadsheet saves it."""

import csv
import io
import re
from collections import Counter
from typing import NamedTuple

from towpath.formats.text import one_line
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.translation import _

SPACES = " \t\xa0\u3000\u200b\ufeff\0\x1a"
SCHEME = re.compile(r"\W?(?:https?://|feeds?:)", re.IGNORECASE)
HOST_AND_PATH = re.compile(r"(?:[\w-]++\.)++[a-z]{2,}(?::\d+)?/", re.IGNORECASE)

_FEED_WORD = re.compile(r"feed|rss|atom|\.xml", re.IGNORECASE)
_TITLE_HEADING = re.compile(r"(?:feed\W?)?(?:title|name)|text", re.IGNORECASE)
_FOLDER_HEADING = re.compile(r"folders?|categor(?:y|ies)|tags?|groups?", re.IGNORECASE)
_MOST_COLUMNS = 50
_OPENING_ROWS = 50

_Cells = dict[int, str]  # those that are not empty, by column


class Row(NamedTuple):
    address: str  # as written, or empty
    title: str | None = None
    folder: str | None = None


def read_table(text: str, *, in_archive: bool) -> list[Row]:
    """Raises TowpathError unless it is clear which cells are the addresses of feeds.

    An account's archive has many tables, with the URLs of pictures, places and visited pages. So there, and
    in a table of more than two columns, most URLs have to look like those of feeds.
    """
    rows = max((_rows(text, each) for each in "\t;,"), key=lambda rows: sum(map(_is_split, rows)))
    start = next((number for number, row in enumerate(rows) if _urls(row)), 0)
    header, rows = rows[start - 1] if start else {}, rows[start:]
    header = header if len(header) > 1 else {}  # else it is a title above the table
    with_urls = list(filter(_urls, rows))
    is_wide = any(len(row) > 2 or len(set(_urls(row).values())) > 1 for row in (header, *with_urls))
    column = _column_of_feeds(with_urls) if is_wide or in_archive else None
    doubtful = (_may_be_one_url(row, text) for row in with_urls[:_OPENING_ROWS] if len(row) > 1)
    if not with_urls or (not header and (is_wide or all(doubtful))):
        raise _unclear()
    titles, folders = (
        [at for at, name in header.items() if heading.fullmatch(name)]
        for heading in (_TITLE_HEADING, _FOLDER_HEADING)
    )

    def read(row: _Cells) -> Row:
        urls = _urls(row)
        address = urls.get(column) if is_wide and column is not None else next(iter(urls.values()), None)
        names = {at: one_line(cell) for at, cell in row.items() if at not in urls}
        title = (name for at, name in names.items() if at in titles or not (is_wide or folders))
        return Row(address or "", next(title, None), next(map(names.get, folders), None))

    return list(map(read, rows))


def _rows(text: str, delimiter: str) -> list[_Cells]:
    """Return no rows if the text is no table with that delimiter."""
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [
            {at: cell for at, written in enumerate(row[:_MOST_COLUMNS]) if (cell := written.strip(SPACES))}
            for row in reader
            if row and not row[0].startswith("# ")
        ]
    except csv.Error:
        return []
    if any("://" in cell.partition("\n")[2] for row in rows for cell in row.values()):
        return []  # an open quote has swallowed the rows after it
    return list(filter(None, rows))


def _urls(row: _Cells) -> _Cells:
    return {
        at: cell
        for at, cell in row.items()
        if (SCHEME.match(cell) or HOST_AND_PATH.match(cell)) and not re.search(r'[\s"]', cell)
    }


def _is_split(row: _Cells) -> bool:
    return len(row) > 1 and bool(_urls(row))


def _column_of_feeds(rows: list[_Cells]) -> int:
    counts = Counter(at for row in rows for at, url in _urls(row).items() if _FEED_WORD.search(url))
    columns = [at for at, count in counts.items() if 2 * count >= len(rows)]
    if len(columns) != 1:
        raise _unclear()
    return columns[0]


def _may_be_one_url(row: _Cells, text: str) -> bool:
    """Whether the second cell may be the end of the first, as in ?tags=a,b or /0,1.xml."""
    url, rest = row.get(0, ""), row.get(1, "")
    fits = 0 in _urls(row) and rest.isascii() and " " not in rest and ("?" in url or not rest.isalpha())
    return fits and (f"{url},{rest}" in text or f"{url};{rest}" in text)


def _unclear() -> TowpathError:
    message = _(
        "This is a table, but not YouTube’s list of subscriptions. If it lists feeds, save only the column "
        "of their addresses and that of their titles. A cell with a comma or a semicolon needs double quotes."
    )
    return TowpathError(ErrorKind.WRONG_FORMAT, message)
