"""Detects a document's format from its content, and decodes its text."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from w3lib.encoding import html_to_unicode

from towpath.formats.errors import cut_off, too_large
from towpath.formats.text import BLOCK_TAGS, INLINE_TAGS
from towpath.model import limits
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.translation import _


class DocumentKind(Enum):
    XML_FEED = auto()
    JSON = auto()
    OPML = auto()
    WEB_PAGE = auto()
    SITEMAP = auto()
    OTHER_XML = auto()
    IMAGE = auto()
    MEDIA = auto()
    PDF = auto()
    ARCHIVE = auto()
    UNKNOWN = auto()


@dataclass(frozen=True, slots=True)
class Recognised:
    kind: DocumentKind
    text: str = ""  # for XML, from the root element on
    prolog: str = ""


_SIGNATURES = {
    DocumentKind.IMAGE: re.compile(
        rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|....ftypavi|\0\0\x01\0", re.DOTALL
    ),
    DocumentKind.MEDIA: re.compile(
        rb"ID3|OggS|fLaC|RIFF|\x1aE\xdf\xa3|\xff[\xfb\xf3\xf2]|\0...ftyp", re.DOTALL
    ),
    DocumentKind.PDF: re.compile(rb"%PDF-"),
    DocumentKind.ARCHIVE: re.compile(rb"PK\x03\x04|\x1f\x8b|7z\xbc\xaf|\xfd7zXZ"),
}
_ROOTS = {
    **dict.fromkeys(("rss", "feed", "rdf", "channel"), DocumentKind.XML_FEED),
    **dict.fromkeys(("html", "head", "body"), DocumentKind.WEB_PAGE),
    **dict.fromkeys(("urlset", "sitemapindex"), DocumentKind.SITEMAP),
    "opml": DocumentKind.OPML,
    "svg": DocumentKind.IMAGE,
}
_PAGE_TAGS = BLOCK_TAGS | INLINE_TAGS | {"meta", "title", "script", "style", "link", "img", "form", "iframe"}
_OPENING = re.compile(
    r"<!--.*?(?:-->|\Z)|<!ENTITY(?:[^>\"']|\"[^\"]*+\"|'[^']*+')*+"
    r"|(?P<page><!doctype\s+(?:html|netscape))|<(?:[\w.-]++:)?(?P<name>[^\W\d][\w.-]*+)(?=[\s/>])",
    re.IGNORECASE | re.DOTALL,
)
_JSON = re.compile(r'\{\s*(?:["}]|\Z)|\[\s*(?:[\[\]{"]|\d+\s*[,\]])')
_PROLOG_LENGTH = 200_000


def recognise(body: bytes, content_type: str | None) -> Recognised:
    """Raises TowpathError if the body is too large, empty, or cut off before its root element."""
    if len(body) > limits.DOCUMENT_BYTES:
        raise too_large()
    for kind, signature in _SIGNATURES.items():
        if signature.match(body):
            return Recognised(kind)
    _encoding, text = html_to_unicode(content_type, body)
    text = text.lstrip("\ufeff\0 \t\r\n")
    if not text:
        raise TowpathError(ErrorKind.EMPTY, _("The document is empty."))
    if _JSON.match(text):
        return Recognised(DocumentKind.JSON, text)
    kind = DocumentKind.UNKNOWN
    for found in _OPENING.finditer(text, 0, _PROLOG_LENGTH):
        name = "html" if found["page"] else (found["name"] or "").lower()
        if name in _ROOTS:
            return Recognised(_ROOTS[name], text[found.start() :], text[: found.start()])
        if name in _PAGE_TAGS:
            kind = DocumentKind.WEB_PAGE  # keep looking: a PHP warning in HTML may precede a feed
        elif name and kind is DocumentKind.UNKNOWN:
            return Recognised(DocumentKind.OTHER_XML if text.startswith("<") else kind)
    if kind is DocumentKind.UNKNOWN and text.startswith("<"):
        raise cut_off()
    return Recognised(kind)


def not_a_feed(kind: DocumentKind) -> TowpathError:
    sentences = {
        DocumentKind.WEB_PAGE: _("This is a web page, not a feed."),
        DocumentKind.OPML: _("This is an OPML subscription list, not a feed. Import it instead."),
        DocumentKind.JSON: _("This is JSON, but not a JSON Feed."),
        DocumentKind.SITEMAP: _("This is a sitemap, not a feed."),
        DocumentKind.OTHER_XML: _("This is XML, but not an RSS or Atom feed."),
        DocumentKind.IMAGE: _("This is a picture, not a feed."),
        DocumentKind.MEDIA: _("This is audio or video, not a feed."),
        DocumentKind.PDF: _("This is a PDF document, not a feed."),
        DocumentKind.ARCHIVE: _("This is a compressed archive, not a feed."),
    }
    return _wrong_format(kind, sentences.get(kind, _("This is not an RSS, Atom or JSON feed.")))


def not_opml(kind: DocumentKind) -> TowpathError:
    sentences = {
        DocumentKind.WEB_PAGE: _("This is a web page, not an OPML subscription list."),
        DocumentKind.XML_FEED: _(
            "This is a feed, not an OPML subscription list. Add it by its address instead."
        ),
        DocumentKind.JSON: _("This is JSON, not an OPML subscription list."),
        DocumentKind.OTHER_XML: _("This is XML, but not an OPML subscription list."),
        DocumentKind.IMAGE: _("This is a picture, not an OPML subscription list."),
        DocumentKind.PDF: _("This is a PDF document, not an OPML subscription list."),
        DocumentKind.ARCHIVE: _("This is a compressed archive. Unpack it, and import the OPML file inside."),
    }
    return _wrong_format(kind, sentences.get(kind, _("This is not an OPML subscription list.")))


def _wrong_format(kind: DocumentKind, sentence: str) -> TowpathError:
    kinds = {DocumentKind.WEB_PAGE: ErrorKind.WEB_PAGE, DocumentKind.OPML: ErrorKind.FEED_LIST}
    return TowpathError(kinds.get(kind, ErrorKind.WRONG_FORMAT), sentence)
