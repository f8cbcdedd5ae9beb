"""Reads the fields that RSS and Atom define, with feedparser.

feedparser 6.0 lets extensions overwrite those fields (media:title, itunes:summary, a nested item), and loses
the whole feed to one exception. So each entry is serialised for it as well-formed XML with only those fields.
Ids and dates are left out, because it resolves ids as URLs and takes most named time zones for UTC.
"""

from collections.abc import Iterator
from contextlib import suppress
from html import escape
from io import BytesIO
from typing import Any

import feedparser

from towpath.formats.errors import MOST_PARTS, too_many_parts
from towpath.formats.feeds.entries import MOST_OF_A_KIND
from towpath.formats.text import has_markup
from towpath.formats.xml.tree import XML, Children, Element, attributes_of, inner_html, name_of, text_of

Fields = dict[str, Any]

_NAMESPACES = (
    'xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:content="http://purl.org/rss/1.0/modules/content/"'
)
# Of each of these groups only the first that has text is read.
_TITLES = ("title", "dc:title")
_SUMMARIES = ("description", "summary", "dc:description")
_WHOLE_TEXTS = (
    "dc:content",
    "turbo:content",
    "yandex:full-text",
    "rbc_news:full-text",
    "full-text",
    "fulltext",
)
_CONTENTS = ("content:encoded", "content", "fullitem", "xhtml:body", "body", *_WHOLE_TEXTS)
_LISTS = ("link", "author", "dc:creator", "category", "dc:subject", "comments")
_ATTRIBUTES = {"link": ("type", "rel", "href"), "category": ("term", "label", "scheme")}
_LONGEST_VALUE = 8192
_LONGEST_NAME = 300  # feedparser 6.0's search for an e-mail address is quadratic
_BATCH = 200


def read_fields(entries: list[tuple[Children, str]], *, is_atom: bool) -> Iterator[Fields]:
    """Yields feedparser's fields for each entry, which is given as its children and its base URL."""
    for start in range(0, len(entries), _BATCH):
        yield from _parse([_item(*entry, is_atom) for entry in entries[start : start + _BATCH]], is_atom)


def _parse(items: list[str], is_atom: bool) -> list[Fields]:
    """If the batch fails, parses each item alone, so that only a bad item loses its fields."""
    root = "feed" if is_atom else "rss"
    # feedparser 6.0 would first try bytes or text as a file name or a URL, so it is given a stream.
    document = BytesIO(f"<{root} {_NAMESPACES}>{''.join(items)}</{root}>".encode())
    with suppress(Exception):  # feedparser does not document what it raises
        parsed = feedparser.parse(document, sanitize_html=False, resolve_relative_uris=False)
        if len(parsed.entries) == len(items):
            return [dict(entry.items()) for entry in parsed.entries]
    return [{}] if len(items) == 1 else [_parse([item], is_atom)[0] for item in items]


def _item(children: Children, base: str, is_atom: bool) -> str:
    def first(*names: str) -> list[tuple[str, Element]]:
        return [(n, e) for n in names for e in children.get(n, ()) if len(e) or (e.text or "").strip()][:1]

    contents = [found for name in _CONTENTS if name in children for found in first(name)]
    prose = first(*_TITLES) + first(*_SUMMARIES) + contents
    values = [(name, element) for name in _LISTS for element in children.get(name, ())[:MOST_OF_A_KIND]]
    fields = [_prose(*found, is_atom) for found in prose] + [_value(*found) for found in values]
    # feedparser needs the entry's base URL only to resolve a field's own xml:base against it.
    needs_base = any(element.get(f"{XML}base") for _name, element in prose + values)
    return _element("item", {"xml:base": base if needs_base else None}, "".join(fields))


def _prose(name: str, element: Element, is_atom: bool) -> str:
    attributes = attributes_of(element)
    text = inner_html(element) if len(element) else element.text or ""
    if text.count("\n") > MOST_PARTS:
        raise too_many_parts()
    stated = attributes.get("type", "").lower()
    if len(element) or "html" in stated:
        kind = "html"
    elif stated:
        kind = "text" if stated.startswith(("text", "plain")) else stated
    elif is_atom and name in ("title", "summary", "content"):
        kind = "html" if name != "title" and has_markup(text) else "text"
    else:
        kind = "html"
    return _element(
        "content" if name in _CONTENTS else name,
        {"type": kind, "mode": attributes.get("mode"), "xml:base": element.get(f"{XML}base")},
        # CDATA reaches feedparser in far fewer pieces than escaped text does.
        f"<![CDATA[{text.replace(']]>', ']]]]><![CDATA[>')}]]>",
    )


def _value(name: str, element: Element) -> str:
    if parts := [part for part in element if name == "author" and name_of(part) in ("name", "email")]:
        return _element(name, {}, "".join(_value(name_of(part), part) for part in parts[:2]))
    attributes = attributes_of(element)
    wanted = {key: attributes.get(key) for key in _ATTRIBUTES.get(name, ())}
    text = text_of(element)[: _LONGEST_VALUE if name in ("link", "comments") else _LONGEST_NAME]
    return _element(name, wanted | {"xml:base": element.get(f"{XML}base")}, escape(text, quote=False))


def _element(name: str, attributes: dict[str, str | None], inner: str) -> str:
    written = "".join(f' {key}="{escape(value)}"' for key, value in attributes.items() if value)
    return f"<{name}{written}>{inner}</{name}>"
