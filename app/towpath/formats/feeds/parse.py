"""Parses a feed in any supported format."""

import gzip
import zlib
from collections.abc import Container
from io import BytesIO

from towpath.formats.errors import cut_off
from towpath.formats.feeds.channel import read_xml_feed
from towpath.formats.feeds.json_feed import read_json_feed
from towpath.formats.sniffing import DocumentKind, not_a_feed, recognise
from towpath.model import limits
from towpath.model.documents import Document


def parse_feed(
    body: bytes,
    url: str,
    content_type: str | None,
    *,
    known: Container[int] = (),
    accept_cut_off: bool = False,
) -> Document:
    """Parse the `body` fetched from `url`. Raises TowpathError for anything but a whole feed.

    Some publishers serve XML that is always cut off. `accept_cut_off` reads what there is of it.
    Entries whose `source` is among `known` have not changed, and are skipped.
    """
    document = recognise(body, content_type)
    if document.kind is DocumentKind.ARCHIVE:
        inner = recognise(_unpacked(body), content_type)
        document = inner if inner.kind in (DocumentKind.XML_FEED, DocumentKind.JSON) else document
    if document.kind is DocumentKind.XML_FEED:
        return read_xml_feed(document, url, known, accept_cut_off=accept_cut_off)
    if document.kind is DocumentKind.JSON:
        return read_json_feed(document.text, url, known)
    raise not_a_feed(document.kind)


def _unpacked(body: bytes) -> bytes:
    """Decompress a file such as feed.xml.gz, no further than it takes to see that it is too large."""
    try:
        with gzip.open(BytesIO(body)) as file:
            return file.read(limits.DOCUMENT_BYTES + 1)
    except EOFError as error:
        raise cut_off() from error
    except (gzip.BadGzipFile, zlib.error):
        return body
