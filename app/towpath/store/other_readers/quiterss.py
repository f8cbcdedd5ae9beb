"""Reads QuiteRSS's `feeds.db`."""

from collections.abc import Iterator
from dataclasses import replace

from towpath.formats.feeds.entries import distinct
from towpath.formats.text import one_line, whole_number
from towpath.model.enclosures import Enclosure
from towpath.model.imports import FileKind, Imported, ImportedStory
from towpath.model.translation import _
from towpath.store.other_readers.copies import DatabaseCopy
from towpath.store.other_readers.made_up import without_made_up_parts
from towpath.store.other_readers.subscriptions import Folder, Subscriptions, deleted, folder_path


def recognises(db: DatabaseCopy) -> bool:
    return (
        db.has("feeds", "id text xmlUrl parentId rowToParent")
        and db.has("news", "feedId guid link_href read starred")
        and db.has("labels", "id name")
    )


def read(db: DatabaseCopy) -> Iterator[Imported]:
    yield FileKind(_("QuiteRSS library"))
    folders = {
        row.text("id"): Folder(row.text("parentId"), row.text("text"))
        for row in db.rows("SELECT * FROM feeds ORDER BY rowToParent")
        if not row.text("xmlUrl")
    }
    subscriptions = Subscriptions(folders=[folder_path(folders, each) for each in folders])
    feeds = {
        row.text("id"): subscriptions.add(
            row.text("xmlUrl"),
            row.text("text") or row.text("title"),
            row.text("htmlUrl"),
            folder_path(folders, row.text("parentId")),
        )
        for row in db.rows("SELECT * FROM feeds ORDER BY rowToParent")
        if row.text("xmlUrl")
    }
    yield subscriptions.as_list()

    labels = {row.text("id"): one_line(row.text("name")) for row in db.rows("SELECT id, name FROM labels")}
    for row in db.rows("SELECT * FROM news"):
        if row.is_set("deleted"):
            yield deleted(row.line("title"))
            continue
        url, size = row.text("enclosure_url"), whole_number(row.text("enclosure_length"))
        story = replace(
            feeds.get(row.text("feedId"), ImportedStory()),
            guid=row.text("guid") or None,
            link=row.text("link_href") or row.text("link_alternate") or None,
            title=row.line("title"),
            author=row.line("author_name"),
            html=max(row.text("content"), row.text("description"), key=len),
            published=row.time("published"),
            categories=distinct((row.line("category") or "").split(", ")),
            enclosures=(Enclosure(url, row.text("enclosure_type") or None, size),) if url else (),
            seen=row.is_set("read"),
            starred=row.is_set("starred"),
            labels=distinct(map(labels.get, row.text("label").split(","))),
        )
        # Only the time of the fetch is written with a zone.
        yield without_made_up_parts(story, date_is_arrival=row.text("published").endswith("Z"))
