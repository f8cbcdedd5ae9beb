"""Reads the `DB.sqlite3` of one NetNewsWire account, with the files beside it."""

import plistlib
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from towpath.formats.exports.opml import read_opml
from towpath.formats.feeds.entries import distinct
from towpath.formats.html.plain_text import as_html
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.imports import FileKind, Imported, ImportedStory
from towpath.model.translation import _
from towpath.store.other_readers.copies import DatabaseCopy, open_copy
from towpath.store.other_readers.rows import Row
from towpath.store.other_readers.subscriptions import Subscriptions, feed_url

_MD5 = re.compile("[0-9a-f]{32}")  # the id that it makes up for an entry without one


def recognises(db: DatabaseCopy) -> bool:
    return db.has("articles", "articleID feedID uniqueID") and db.has("statuses", "articleID read starred")


def read(db: DatabaseCopy) -> Iterator[Imported]:
    yield FileKind(_("NetNewsWire library"))
    subscriptions = Subscriptions()
    listed = subscriptions.read_companion([db.original.with_name("Subscriptions.opml")], read_opml)
    urls, feeds = _urls_by_feed_id(db, subscriptions), {}
    by_url = {feed.url: feed for feed in listed.feeds} if listed else {}
    for row in db.rows("SELECT DISTINCT feedID FROM articles"):
        feed_id = row.text("feedID")
        source = urls.get(feed_id) or feed_id.removeprefix("feed/")
        if not listed:
            feeds[feed_id] = subscriptions.add(source, "")
        elif feed := by_url.get(feed_url(source) or ""):
            feeds[feed_id] = ImportedStory(feed.url, feed.title, feed.site_url)
        else:
            feeds[feed_id] = ImportedStory(feed_url(source))
    if listed:
        yield replace(listed, skipped=(*listed.skipped, *subscriptions.skipped))
    else:
        yield subscriptions.as_list()

    older_authors = _older_authors(db)
    for row in db.rows("SELECT * FROM articles LEFT JOIN statuses USING (articleID)"):
        authors = row.objects("authors") or older_authors.get(row.text("articleID"), [])
        # A synced account has the server's ids, for its feeds as for its articles.
        has_guid = feed_url(row.text("feedID")) and not _MD5.fullmatch(row.text("uniqueID"))
        yield replace(
            feeds.get(row.text("feedID"), ImportedStory()),
            guid=row.text("uniqueID") or None if has_guid else None,
            link=row.text("url") or row.text("externalURL") or None,
            title=row.line("title"),
            author=", ".join(distinct(author.line("name") for author in authors)) or None,
            html=row.text("contentHTML")
            or as_html(row.text("contentText"), is_html=False)
            or row.text("summary"),
            published=row.time("datePublished"),
            updated=row.time("dateModified"),
            arrived=row.time("dateArrived"),
            image=row.text("imageURL") or None,
            seen=row.is_set("read"),
            starred=row.is_set("starred"),
        )


def _urls_by_feed_id(db: DatabaseCopy, subscriptions: Subscriptions) -> dict[str, str]:
    """Read FeedSettings.db, or the property list that earlier releases have in its place."""
    urls = subscriptions.read_companion([db.original.with_name("FeedMetadata.plist")], _read_metadata) or {}
    if (file := db.original.with_name("FeedSettings.db")).is_file():
        with open_copy(file, db.scratch) as settings:
            if settings.has("feedSettings", "feedID feedURL"):
                rows = settings.rows("SELECT feedID, feedURL FROM feedSettings")
                urls |= {row.text("feedID"): row.text("feedURL") for row in rows}
    return urls


def _read_metadata(body: bytes) -> dict[str, str]:
    try:
        return {Row.of(feed).text("feedID"): str(url) for url, feed in plistlib.loads(body).items()}
    except Exception as error:  # plistlib raises errors of many types for a damaged file
        raise TowpathError(ErrorKind.MALFORMED, _("The file is damaged.")) from error


def _older_authors(db: DatabaseCopy) -> dict[str, list[Row]]:
    """The authors by article, from the tables that earlier releases have in place of a column of JSON."""
    authors = defaultdict(list)
    if db.has("authors", "authorID name") and db.has("authorsLookup", "authorID articleID"):
        people = {row.text("authorID"): row for row in db.rows("SELECT authorID, name FROM authors")}
        for row in db.rows("SELECT authorID, articleID FROM authorsLookup"):
            authors[row.text("articleID")].append(people.get(row.text("authorID"), Row({})))
    return authors
