"""Reads lists of YouTube channels: Takeout's CSV, and the records of NewPipe's JSON."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice

from towpath.formats.errors import cut_off, too_many_feeds
from towpath.formats.imports.json_records import Record
from towpath.formats.sites.feed_urls import site_feeds, youtube_channel_feed
from towpath.formats.text import one_line
from towpath.formats.urls import absolute, for_display, site_name
from towpath.model import limits
from towpath.model.documents import ListedFeed, OpmlList, Skipped
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.translation import _

_CHANNEL_ID = re.compile(r"UC[0-9A-Za-z_-]{22}")
_CHANNEL_PAGE = re.compile(r"(?:https?://)?(?:www\.|m\.)?youtube\.com/channel/(UC[0-9A-Za-z_-]++)/?")
_DELIMITERS = ",;\t|"
_OPENING_ROWS = 50


def read_takeout_csv(text: str) -> OpmlList | None:
    """Return None for any other text, including Takeout's other tables.

    The header is translated, so a row is known by holding both a channel's id and that channel's URL.
    """
    try:
        delimiter = max(_DELIMITERS, key=lambda each: _channels_in_opening(text, each))
        if not _channels_in_opening(text, delimiter):
            return None
        *rows, last = islice(_rows(f"{text}\n\n", delimiter), 4 * limits.OPML_FEEDS)
    except csv.Error:
        raise _unclosed_quote() from None
    if len(rows) + 1 == 4 * limits.OPML_FEEDS:
        raise too_many_feeds()
    # An open quote swallows the rows after it, and the empty one that was added.
    if last or any("\n" in cell and _CHANNEL_PAGE.search(cell) for row in rows for cell in row):
        raise _unclosed_quote()
    rows = list(filter(None, rows))
    start = next(number for number, row in enumerate(rows) if _channel_id(row) or _names_channel(row))
    if not text.endswith(("\n", "\r")) and rows[-1][0].startswith("UC") and not _channel_id(rows[-1]):
        raise cut_off()
    return _as_list(_takeout_feed(row) for row in rows[start:] if row not in rows[:start])


def read_newpipe(records: Iterable[Record]) -> OpmlList:
    return _as_list(map(_newpipe_feed, records))


def channel_feed(url: str) -> str | None:
    """Return the URL of the feed, if `url` is the page of a channel and has its id."""
    page = _CHANNEL_PAGE.fullmatch(url)
    return youtube_channel_feed(page[1]) if page else None


def _channels_in_opening(text: str, delimiter: str) -> int:
    rows = filter(None, _rows(text[: csv.field_size_limit()], delimiter))
    return sum(1 for row in islice(rows, _OPENING_ROWS) if _channel_id(row))


def _rows(text: str, delimiter: str) -> Iterator[list[str]]:
    """Yield the cells of each row that are not empty."""
    for row in csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True):
        if row and row[0].startswith("UC") and ",http" in row[0]:
            # A spreadsheet that expects another delimiter reads each line into one cell, and saves it so.
            row = next(csv.reader([delimiter.join(row).rstrip(delimiter)]))
        yield [cell for written in row if (cell := written.strip().strip("\ufeff\x1a"))]


def _channel_id(row: list[str]) -> str | None:
    return next((page[1] for cell in row if (page := _CHANNEL_PAGE.fullmatch(cell)) and page[1] in row), None)


def _names_channel(row: list[str]) -> bool:
    return any(_CHANNEL_ID.fullmatch(cell) or _CHANNEL_PAGE.fullmatch(cell) for cell in row)


def _takeout_feed(row: list[str]) -> ListedFeed | Skipped:
    pages = (page[1] for cell in row if (page := _CHANNEL_PAGE.fullmatch(cell)))
    channel = _channel_id(row) or next(filter(_CHANNEL_ID.fullmatch, [*row, *pages]), None)
    if not channel:
        return Skipped(for_display(", ".join(row)), _("It has no channel id."))
    # The title follows the id and the URL, unless the columns were rearranged.
    start = next(number for number, cell in enumerate(row) if channel in cell)
    title = next((cell for cell in row[start:] + row[:start] if channel not in cell), None)
    return ListedFeed(
        youtube_channel_feed(channel), one_line(title), f"https://www.youtube.com/channel/{channel}"
    )


def _newpipe_feed(record: Record) -> ListedFeed | Skipped:
    page, title = absolute("", record.text("url")) or "", one_line(record.text("name"))
    name = for_display(title or page or _("Untitled"))
    if site_name(page) not in ("youtube.com", "m.youtube.com", "music.youtube.com"):
        return Skipped(name, _("It is not on YouTube. Try adding it by its address."))
    if feeds := site_feeds(page):
        return ListedFeed(feeds[0].url, title, page)
    return Skipped(name, _("It has no channel id."))


def _as_list(entries: Iterable[ListedFeed | Skipped]) -> OpmlList:
    found = list(islice(entries, limits.OPML_FEEDS + 1))
    if len(found) > limits.OPML_FEEDS:
        raise too_many_feeds()
    return OpmlList(
        feeds=tuple(each for each in found if isinstance(each, ListedFeed)),
        skipped=tuple(each for each in found if isinstance(each, Skipped)),
    )


def _unclosed_quote() -> TowpathError:
    return TowpathError(ErrorKind.MALFORMED, _("The table is damaged or cut off: a quote is never closed."))
