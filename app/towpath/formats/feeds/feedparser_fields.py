"""The fields that RSS and Atom define, read by feedparser.

feedparser lets extensions overwrite them (media:title, itunes:summary, a nested item), and one exception
costs it the whole feed. So it is given a well-formed copy of each entry that holds these fields alone.
Ids and dates are not among them: it resolves the first as addresses, and takes most named zones for UTC.
"""

from collections.abc import Iterator
from html import escape
from io import BytesIO
from typing import Any

import feedparser

from towpath.formats.feeds.entries import MOST_OF_A_KIND
from towpath.formats.feeds.media import Children
from towpath.formats.feeds.xml_plain import Part, plain_fields
from towpath.formats.sniffing import MOST_PARTS, too_intricate
from towpath.formats.text import has_markup
from towpath.formats.xml.tree import XML, Element, attributes_of, inner_html, name_of, text_of

Fields = dict[str, Any]

_NAMESPACES = (
    'xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:content="http://purl.org/rss/1.0/modules/content/"'
)
# Of each of these groups only the first that has text is kept.
_TITLES = ("title", "dc:title")
_SUMMARIES = ("description", "summary", "dc:description")
_CONTENTS = ("content:encoded", "content", "fullitem", "xhtml:body", "body")
_LISTS = ("link", "author", "dc:creator", "category", "dc:subject", "comments")
_ATTRIBUTES = {"link": ("type", "rel", "href"), "category": ("term", "label", "scheme")}
_LONGEST_VALUE = 8192
_LONGEST_NAME = 300  # feedparser's search for an e-mail address is quadratic
_BATCH = 200


def read_fields(entries: list[tuple[Children, str]], *, is_atom: bool) -> Iterator[Fields]:
    """For each entry's children and base address, what feedparser makes of them."""
    for start in range(0, len(entries), _BATCH):
        batch = [(*_parts(children, is_atom), base) for children, base in entries[start : start + _BATCH]]
        plain = [plain_fields(prose, values, is_atom=is_atom) for prose, values, _base in batch]
        odd = [_copy_entry(*entry) for entry, fields in zip(batch, plain, strict=True) if fields is None]
        parsed = iter(_parse(odd, is_atom) if odd else ())
        yield from (fields or next(parsed) for fields in plain)


def _parse(copies: list[str], is_atom: bool) -> list[Fields]:
    root = "feed" if is_atom else "rss"
    document = f"<{root} {_NAMESPACES}>{''.join(copies)}</{root}>"
    try:
        # A stream, since feedparser takes bytes or text for a file name or an address first.
        parsed = feedparser.parse(
            BytesIO(document.encode()), sanitize_html=False, resolve_relative_uris=False
        )
        if len(parsed.entries) == len(copies):
            return [dict(entry.items()) for entry in parsed.entries]
    except Exception:  # feedparser promises nothing about what odd values make it raise
        pass
    return [{}] if len(copies) == 1 else [_parse([copy], is_atom)[0] for copy in copies]


def _parts(children: Children, is_atom: bool) -> tuple[list[Part], list[Part]]:
    """The entry's prose, and its other values."""

    def first(names: tuple[str, ...]) -> list[tuple[str, Element]]:
        return [(n, e) for n in names for e in children.get(n, ()) if len(e) or (e.text or "").strip()][:1]

    contents = [found for name in _CONTENTS if name in children for found in first((name,))]
    return (
        [_prose(*found, is_atom) for found in first(_TITLES) + first(_SUMMARIES) + contents],
        [_value(name, element) for name in _LISTS for element in children.get(name, ())[:MOST_OF_A_KIND]],
    )


def _prose(name: str, element: Element, is_atom: bool) -> Part:
    attributes = attributes_of(element)
    text = inner_html(element) if len(element) else element.text or ""
    if text.count("\n") > MOST_PARTS:
        raise too_intricate()
    stated = attributes.get("type", "").lower()
    if len(element) or "html" in stated:
        kind = "html"
    elif stated:
        kind = "text" if stated.startswith(("text", "plain")) else stated
    elif is_atom and name in ("title", "summary", "content"):
        kind = "html" if name != "title" and has_markup(text) else "text"
    else:
        kind = "html"
    kept = {"type": kind, "mode": attributes.get("mode"), "xml:base": element.get(f"{XML}base")}
    return Part("content" if name in _CONTENTS else name, _stated(kept), text)


def _value(name: str, element: Element) -> Part:
    parts = [part for part in element if name == "author" and name_of(part) in ("name", "email")]
    if parts:
        return Part(name, {}, "", tuple(_value(name_of(part), part) for part in parts[:2]))
    attributes = attributes_of(element)
    kept = {key: attributes.get(key) for key in _ATTRIBUTES.get(name, ())} | {
        "xml:base": element.get(f"{XML}base")
    }
    longest = _LONGEST_VALUE if name in ("link", "comments") else _LONGEST_NAME
    return Part(name, _stated(kept), text_of(element)[:longest])


def _stated(attributes: dict[str, str | None]) -> dict[str, str]:
    return {key: value for key, value in attributes.items() if value}


def _copy_entry(prose: list[Part], values: list[Part], base: str) -> str:
    # CDATA reaches feedparser in far fewer pieces than escaped text does.
    copies = [_element(part, f"<![CDATA[{part.text.replace(']]>', ']]]]><![CDATA[>')}]]>") for part in prose]
    # Given a base address, feedparser works it out afresh for every element.
    needs_base = any("xml:base" in part.attributes for part in prose + values)
    entry = Part("item", {"xml:base": base} if needs_base else {}, "")
    return _element(entry, "".join([*copies, *map(_copy_value, values)]))


def _copy_value(value: Part) -> str:
    return _element(value, escape(value.text, quote=False) + "".join(map(_copy_value, value.parts)))


def _element(part: Part, inner: str) -> str:
    written = "".join(f' {key}="{escape(value)}"' for key, value in part.attributes.items())
    return f"<{part.name}{written}>{inner}</{part.name}>"
