"""Tells from a file's first bytes which reader it needs."""

import re
from enum import Enum, auto

from w3lib.encoding import html_to_unicode

from towpath.formats.sniffing import DocumentKind, recognise
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.translation import _


class Format(Enum):
    OPML = auto()
    TEXT = auto()  # a list of URLs or a CSV file, if anything
    JSON = auto()
    BOOKMARKS = auto()
    ZIP = auto()
    DATABASE = auto()


_OFFICE_SIGNATURES = (b"\xd0\xcf\x11\xe0", b"{\\rtf")
_OTHER_ARCHIVE = re.compile(rb"Rar!\x1a|BZh\d1AY|\x28\xb5\x2f\xfd|.{257}ustar[\0 ]", re.DOTALL)
_BOOKMARKS = re.compile(r"<!doctype\s+netscape-bookmark|<a\s[^<>]{0,9000}?\s(?:add_date|time_added)=", re.I)
_URL_IN_BRACKETS = re.compile(rb"\W*<\w+://")
_CONTROLS = re.compile(r"[\0-\x08\x0e-\x1f]")


def detect(opening: bytes) -> Format:
    """Raises TowpathError for an empty file, or one of a kind that cannot be imported."""
    if opening.startswith(b"SQLite format 3\0"):
        return Format.DATABASE
    if opening.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return Format.ZIP
    if opening.startswith(_OFFICE_SIGNATURES):
        raise office_document()
    if _OTHER_ARCHIVE.match(opening):
        raise other_kind(DocumentKind.ARCHIVE)
    if _URL_IN_BRACKETS.match(opening[:100].replace(b"\0", b"")):
        return Format.TEXT
    kind = recognise(opening, None).kind
    if kind is DocumentKind.OPML:
        return Format.OPML
    if kind is DocumentKind.JSON:
        return Format.JSON
    if kind in (DocumentKind.WEB_PAGE, DocumentKind.UNKNOWN):
        text = html_to_unicode(None, opening)[1].strip("\ufeff\0 \t\r\n")
        if _BOOKMARKS.search(text):
            return Format.BOOKMARKS
        # A list may have a tag in a title, or a stray control character.
        if not text.startswith("<") and len(_CONTROLS.findall(text)) <= len(text) // 20:
            return Format.TEXT
    raise other_kind(kind)


def other_kind(kind: DocumentKind) -> TowpathError:
    names = {
        DocumentKind.WEB_PAGE: _("a web page"),
        DocumentKind.SITEMAP: _("a sitemap"),
        DocumentKind.OTHER_XML: _("XML of another kind"),
        DocumentKind.JSON: _("JSON of another kind"),
        DocumentKind.IMAGE: _("a picture"),
        DocumentKind.MEDIA: _("audio or video"),
        DocumentKind.PDF: _("a PDF document"),
    }
    sentences = {
        DocumentKind.XML_FEED: _("This is a feed, not a list of feeds. Add it by its address instead."),
        DocumentKind.ARCHIVE: _("This is an archive, but not a zip. Unpack it, and import the files inside."),
        DocumentKind.UNKNOWN: _(
            "This is a binary file of an unknown kind, or text in an unknown encoding. "
            "If it is a list, save it as UTF-8."
        ),
    }
    sentence = sentences.get(kind) or _("This is {what}, not a list of feeds or an export of stars.").format(
        what=names[kind]
    )
    return TowpathError(
        ErrorKind.WEB_PAGE if kind is DocumentKind.WEB_PAGE else ErrorKind.WRONG_FORMAT, sentence
    )


def office_document() -> TowpathError:
    message = _("This is a spreadsheet or an office document. Save it as CSV or plain text, and import that.")
    return TowpathError(ErrorKind.WRONG_FORMAT, message)


def nothing_to_import() -> TowpathError:
    return TowpathError(ErrorKind.EMPTY, _("The export is empty: it has no feeds and no stories."))
