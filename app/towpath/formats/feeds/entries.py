"""The rules for an entry that hold in every format."""

from collections.abc import Iterable
from dataclasses import replace
from hashlib import sha256

from towpath.formats.errors import too_large
from towpath.formats.html.sanitise import Body, Prose, clean_body, summarise
from towpath.formats.text import printable
from towpath.formats.urls import site_name
from towpath.model.documents import Entry
from towpath.model.limits import DOCUMENT_BYTES
from towpath.model.parser_version import skip_hash

MOST_OF_A_KIND = 100  # categories, authors, links or enclosures stored for one entry


def with_body(entry: Entry, bodies: Iterable[Prose], summary: Prose | None) -> Entry:
    """Add to the entry the first non-empty one of `bodies`, a summary, and an image if it has none."""
    body, source = Body(), None
    for source in bodies:
        body = clean_body(source, entry.link)
        if body.html:
            break
    words = summarise(summary) if summary and not (source and source.text == summary.text) else ""
    image = entry.image or body.image
    if image is None and summary and summary is not source and "<img" in summary.text:
        image = clean_body(summary).image
    return replace(entry, content_html=body.html, summary=words or body.summary, image=image)


def skip_hash_of(markup: bytes, *context: object) -> int:
    """Return the entry's skip hash. `context` is everything else that affects how it is parsed."""
    return skip_hash(int.from_bytes(sha256(repr(context).encode() + markup).digest()[:8], signed=True))


def collect(entries: Iterable[Entry]) -> tuple[Entry, ...]:
    """Drop empty entries, and limit the total size, because sanitising can make a body grow."""
    collected = []
    size = 0
    for entry in entries:
        size += len(entry.content_html)
        if size > 2 * DOCUMENT_BYTES:
            raise too_large()
        if entry.link or entry != Entry(author=entry.author):  # an author may be inherited from the feed
            collected.append(entry)
    return tuple(collected)


def base_for_links(feed_url: str, site_url: str | None) -> str:
    """Return the base for relative links. If another host serves the feed, they refer to the site."""
    return site_url if site_url and site_name(site_url) != site_name(feed_url) else feed_url


def base_for_body(link: str | None, base: str) -> str:
    """Return the base for a body's relative URLs: the entry's page, unless that is on another site."""
    return link if link and site_name(link) == site_name(base) else base


def raw_id(text: str | None) -> str | None:
    return printable(text or "").strip() or None


def distinct(values: Iterable[str | None]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, values)))[:MOST_OF_A_KIND]
