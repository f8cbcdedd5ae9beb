"""A document's bytes as text."""

import codecs
import re
from email.message import Message

from feedparser.encodings import convert_to_utf8

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32le",
    codecs.BOM_UTF16_LE: "utf-16le",
    codecs.BOM_UTF16_BE: "utf-16be",
    codecs.BOM_UTF8: "utf-8",
}
_FIRST_MARKUP = re.compile(rb"(<\?xml\s)|\{\s*\"|<(?:rss|feed|rdf|opml|html|head|body|!doctype)", re.I)
# .NET writes this label on files that are UTF-8. In real UTF-16 these bytes cannot occur.
_FALSE_UTF16 = re.compile(rb"""\A(<\?xml[^>]{0,40}encoding=["'])utf-?16""", re.IGNORECASE)


def charset_of(content_type: str | None) -> str | None:
    header = Message()
    header["Content-Type"] = content_type or ""
    return header.get_content_charset()


def decode(body: bytes, content_type: str | None) -> str:
    """The text, without its XML declaration or the blank lines and server warnings in front of that."""
    marked = next((name for mark, name in _MARKS.items() if body.startswith(mark)), None)
    first = _FIRST_MARKUP.search(body, 0, 8192)
    if first and first[1] and not marked:
        # feedparser seeks the encoding to the end of the first line, which may be the whole document.
        body = body[first.start() :].replace(b"?>", b"?>\n", 1)
    body = _FALSE_UTF16.sub(rb"\1utf-8", body)
    headers = {"content-type": f"application/xml; charset={marked or charset_of(content_type) or ''}"}
    converted: bytes = convert_to_utf8(headers, body, {})
    return converted.decode(errors="replace").partition("?>")[2].lstrip("\ufeff\0 \t\r\n")
