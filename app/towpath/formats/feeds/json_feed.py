"""JSON Feed 1 and 1.1. A value of the wrong type counts as absent."""

import json
import re
from collections.abc import Container, Sequence
from typing import Any

from towpath.formats.dates import parse_date
from towpath.formats.errors import MOST_PARTS, cut_off, too_deep, too_many_entries, too_many_parts
from towpath.formats.feeds.bodies import with_body
from towpath.formats.feeds.entries import (
    MOST_OF_A_KIND,
    base_for_body,
    base_for_links,
    collect,
    distinct,
    raw_id,
    skip_hash_of,
    unreadable_entries,
)
from towpath.formats.html.sanitise import Prose
from towpath.formats.sniffing import DocumentKind, not_a_feed
from towpath.formats.text import has_markup, one_line, strip_markup, whole_number
from towpath.formats.urls import absolute, link_url
from towpath.model import limits
from towpath.model.documents import Document, Entry
from towpath.model.enclosures import Enclosure
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.stories import StoryImage
from towpath.model.translation import _

_Object = dict[str, Any]

_STRUCTURE = re.compile(r'"(?:[^"\\]++|\\.?)*+"?|(?P<open>[\[{])|(?P<close>[\]}])|,', re.DOTALL)
_TRAILING_COMMA = re.compile(r'("(?:[^"\\]++|\\.)*+")|,(?=\s*+[\]}])', re.DOTALL)
# Numbers stay as they are written: an id may be one, and may be too long for a float.
_DECODER = json.JSONDecoder(strict=False, parse_int=str, parse_float=str)


def read_json_feed(text: str, url: str, known: Container[int]) -> Document:
    feed = _load(text)
    if not isinstance(feed, dict) or not _is_feed(feed):
        raise not_a_feed(DocumentKind.JSON)
    items = _list_of(dict, feed, "items")
    if len(items) > limits.DOCUMENT_ENTRIES:
        raise too_many_entries()
    if feed.get("items") and not items:
        raise unreadable_entries()
    site_url = _url_in(feed, url, "home_page_url")
    base, author = base_for_links(url, site_url), _author(feed)
    sources = tuple(skip_hash_of(json.dumps(item).encode(), base, author) for item in items)
    unread = [(source, item) for source, item in zip(sources, items, strict=True) if source not in known]
    return Document(
        title=strip_markup(_text(feed, "title")),
        site_url=site_url,
        icon_url=_url_in(feed, url, "favicon", "icon"),
        entries=collect(
            (_entry(source, item, base, author) for source, item in unread), skipped=len(items) - len(unread)
        ),
        sources=sources,
        older_url=_url_in(feed, url, "next_url"),
        self_url=_url_in(feed, url, "feed_url"),
        hubs=_hubs(feed, url, "websub", "pubsubhubbub"),
        cloud_url=next(iter(_hubs(feed, url, "rsscloud")), None),
    )


def _load(text: str) -> object:
    text = text[: _end_of_root(text)]
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError:
        pass
    try:
        # Feeds made from templates often have a comma after their last item.
        return _DECODER.decode(_TRAILING_COMMA.sub(r"\1", text))
    except json.JSONDecodeError as error:
        message = _("The document’s JSON is broken at line {line}.").format(line=error.lineno)
        raise TowpathError(ErrorKind.MALFORMED, message) from None


def _end_of_root(text: str) -> int:
    """Return the offset where the top-level value ends, checking the limits before anything is parsed."""
    depth = 0
    for parts, token in enumerate(_STRUCTURE.finditer(text)):
        depth += (token.lastgroup == "open") - (token.lastgroup == "close")
        if depth == 0:
            return token.end()
        if depth > limits.NESTING_DEPTH:
            raise too_deep()
        if parts > 3 * MOST_PARTS:  # a name, a value and a comma
            raise too_many_parts()
    if token[0].startswith('"') and re.search(r"\]\s*+\}\s*+\Z", token[0]):
        return len(text)  # the end is there, but an unescaped quote has made it look like text
    raise cut_off()


def _is_feed(feed: _Object) -> bool:
    if "jsonfeed.org" in (_text(feed, "version") or ""):
        return True
    return any("content_html" in item or "content_text" in item for item in _list_of(dict, feed, "items"))


def _entry(source: int, item: _Object, base: str, feed_author: str | None) -> Entry:
    identifier = raw_id(_text(item, "id"))
    link = _url_in(item, base, "url", "external_url") or absolute("", identifier)
    attachments = _list_of(dict, item, "attachments")[:MOST_OF_A_KIND]
    entry = Entry(
        source=source,
        raw_id=identifier,
        title=strip_markup(_text(item, "title")),
        link=link,
        author=_author(item) or feed_author,
        published=parse_date(_text(item, "date_published")),
        updated=parse_date(_text(item, "date_modified")),
        categories=distinct(map(one_line, _list_of(str, item, "tags"))),
        enclosures=tuple(
            Enclosure(
                url,
                one_line((_text(attachment, "mime_type") or "").lower()),
                whole_number(_text(attachment, "size_in_bytes")),
                whole_number(_text(attachment, "duration_in_seconds")),
            )
            for attachment in attachments
            if (url := _url_in(attachment, base, "url"))
        ),
        external_link=_url_in(item, base, "external_url"),
        image=_url_in(item, base, "image", "banner_image"),
        images=tuple(
            StoryImage(url, one_line(_text(attachment, "title")) or "")
            for attachment in attachments
            if (_text(attachment, "mime_type") or "").startswith("image/")
            and (url := _url_in(attachment, base, "url"))
        ),
    )
    html, plain, brief = (_text(item, key) or "" for key in ("content_html", "content_text", "summary"))
    base = base_for_body(link, base)
    summary = Prose(brief, has_markup(brief), base)
    return with_body(entry, [Prose(html, True, base), Prose(plain, False), summary], summary)


def _author(holder: _Object) -> str | None:
    people: Sequence[object] = _list_of(dict, holder, "authors") or [holder.get("author")]
    names = (_text(person, "name") if isinstance(person, dict) else person for person in people)
    return one_line(", ".join(distinct(one_line(name) for name in names if isinstance(name, str))))


def _hubs(feed: _Object, url: str, *kinds: str) -> tuple[str, ...]:
    hubs = (hub for hub in _list_of(dict, feed, "hubs") if (_text(hub, "type") or "").lower() in kinds)
    return distinct(_url_in(hub, url, "url") for hub in hubs)


def _text(holder: _Object, key: str) -> str | None:
    value = holder.get(key)
    return value if isinstance(value, str) else None


def _url_in(holder: _Object, base: str, *keys: str) -> str | None:
    return link_url(base, *(_text(holder, key) for key in keys))


def _list_of(kind: type, holder: _Object, key: str) -> list[Any]:
    values = holder.get(key)
    return [value for value in values if isinstance(value, kind)] if isinstance(values, list) else []
