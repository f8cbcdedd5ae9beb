"""Reads Newsboat's `cache.db`, with its `urls`."""

from collections.abc import Iterator
from dataclasses import replace

from w3lib.encoding import html_to_unicode

from towpath.formats.dates import parse_date
from towpath.formats.html.plain_text import as_html
from towpath.formats.imports.url_lists import read_url_list
from towpath.model.documents import OpmlList
from towpath.model.enclosures import Enclosure
from towpath.model.imports import FileKind, Imported, ImportedStory
from towpath.model.translation import _
from towpath.store.other_readers.copies import DatabaseCopy
from towpath.store.other_readers.places import companion_paths
from towpath.store.other_readers.rows import Row
from towpath.store.other_readers.subscriptions import Subscriptions, deleted

_SERVER_ID = "tag:google.com,2005:reader/item/"


def recognises(db: DatabaseCopy) -> bool:
    return db.has("rss_feed", "rssurl url title") and db.has("rss_item", "guid url feedurl unread")


def read(db: DatabaseCopy) -> Iterator[Imported]:
    yield FileKind(_("Newsboat library"))
    subscriptions, feeds = Subscriptions(), {}
    for row in db.rows("SELECT * FROM rss_feed"):
        source = row.text("rssurl")
        if not source.startswith("query:"):
            runs = source.startswith(("exec:", "filter:"))
            feeds[source] = subscriptions.add(source, row.line("title") or "", row.text("url"), runs=runs)
    # The cache can outlive a subscription, so `urls` decides what is followed.
    listed = subscriptions.read_companion(companion_paths(db.original, "newsboat", "urls"), _read_urls)
    yield _with_cached_names(listed, subscriptions) if listed else subscriptions.as_list()

    for row in db.rows("SELECT * FROM rss_item"):
        if row.is_set("deleted"):
            yield deleted(row.line("title"))
            continue
        body, enclosure = row.text("content"), row.text("enclosure_url")
        yield replace(
            feeds.get(row.text("feedurl"), ImportedStory()),
            guid=_guid(row),
            link=_link(row),
            title=row.line("title"),
            author=row.line("author"),
            html=as_html(body, is_html=False) if row.text("content_mime_type") == "text/plain" else body,
            published=row.time("pubDate"),
            enclosures=(Enclosure(enclosure, row.text("enclosure_type") or None),) if enclosure else (),
            seen=not row.is_set("unread"),
            flags="".join(sorted({flag for flag in row.text("flags") if flag.isascii() and flag.isalpha()})),
        )


def _read_urls(body: bytes) -> OpmlList:
    return read_url_list(html_to_unicode(None, body)[1])


def _with_cached_names(listed: OpmlList, cached: Subscriptions) -> OpmlList:
    by_url = {feed.url: feed for feed in cached.feeds}
    pairs = ((feed, by_url.get(feed.url, feed)) for feed in listed.feeds)
    feeds = (replace(feed, title=feed.title or known.title, site_url=known.site_url) for feed, known in pairs)
    return replace(listed, feeds=tuple(feeds))


def _link(row: Row) -> str | None:
    """Newsboat 2.21 puts a link's host in lower case, but not in the id that it makes of the link."""
    guid, link = row.text("guid"), row.text("url")
    return (guid if guid.lower() == link.lower() else link) or None


def _guid(row: Row) -> str | None:
    """For an entry without an id, Newsboat makes one of its link and date, or of its title."""
    guid, link = row.text("guid"), row.text("url")
    is_made_up = (
        guid.startswith(link) and parse_date(guid.removeprefix(link)) if link else guid == row.text("title")
    )
    return None if is_made_up or guid.startswith(_SERVER_ID) else guid or None
