"""Reads Liferea's `liferea.db`, with its `feedlist.opml`."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from towpath.formats.exports.opml import read_opml
from towpath.formats.feeds.entries import distinct
from towpath.formats.text import one_line, strip_markup, whole_number
from towpath.model.enclosures import Enclosure
from towpath.model.imports import FileKind, Imported, ImportedStory
from towpath.model.translation import _
from towpath.store.other_readers.copies import DatabaseCopy
from towpath.store.other_readers.places import companion_paths
from towpath.store.other_readers.rows import Row
from towpath.store.other_readers.subscriptions import Folder, Subscriptions, ancestors, feed_url, folder_path

_ACCOUNT, _NEWS_BIN = "source", "newsbin"  # types of node
_ENCLOSURE = re.compile(r"(?:enc:[01]:(?P<type>[^:]*):(?P<size>-?\d*):)?(?P<url>.+)", re.DOTALL)


def recognises(db: DatabaseCopy) -> bool:
    return (
        db.has("items", "item_id node_id source_id read marked")
        and db.has("subscription", "node_id source")
        and db.has("node", "node_id parent_id title type")
        and db.has("metadata", "item_id nr key value")
    )


def read(db: DatabaseCopy) -> Iterator[Imported]:
    yield FileKind(_("Liferea library"))
    nodes = {row.text("node_id"): row for row in db.rows("SELECT * FROM node")}
    folders = {
        node_id: Folder(node.text("parent_id"), node.text("title"))
        for node_id, node in nodes.items()
        if node.text("type") in ("folder", _ACCOUNT)
    }
    subscriptions, feeds, synced, not_feeds = Subscriptions(), {}, set(), set()
    for row in db.rows("SELECT * FROM subscription"):
        node_id, source = row.text("node_id"), row.text("source")
        node = nodes.get(node_id, Row({}))
        parent_id, runs = node.text("parent_id"), source.startswith("|") or bool(row.text("filter_cmd"))
        if runs or node_id in folders:
            not_feeds.add(feed_url(source))
        if node_id not in folders:
            path = folder_path(folders, parent_id)
            feeds[node_id] = subscriptions.add(source, node.text("title"), folder=path, runs=runs)
        if any(nodes[each].text("type") == _ACCOUNT for each in ancestors(folders, parent_id)):
            synced.add(node_id)

    # The list has the current names and order. Only the database has the feeds of synced accounts.
    paths = companion_paths(db.original, "liferea", "feedlist.opml")
    if listed := subscriptions.read_companion(paths, read_opml):
        urls = {feed.url for feed in listed.feeds}
        unlisted = [feed for feed in subscriptions.feeds if feed.url not in urls]
        subscriptions.feeds = [feed for feed in listed.feeds if feed.url not in not_feeds] + unlisted
        subscriptions.folders += listed.folders
    else:
        subscriptions.folders += [folder_path(folders, each) for each in folders]
    yield subscriptions.as_list()

    for row in db.rows("SELECT * FROM items"):
        if row.is_set("comment"):
            continue
        node = nodes.get(row.text("node_id"), Row({}))
        # A news bin holds copies that the user chose to keep.
        in_bin = node.text("type") == _NEWS_BIN
        feed_id = row.text("parent_node_id" if in_bin else "node_id")
        yield replace(
            _story(db, row, feeds.get(feed_id, ImportedStory())),
            guid=None if feed_id in synced else row.text("source_id") or None,
            labels=(one_line(node.text("title")) or _("Untitled"),) if in_bin else (),
        )


def _story(db: DatabaseCopy, row: Row, template: ImportedStory) -> ImportedStory:
    metadata = defaultdict(list)
    for each in db.rows("SELECT key, value FROM metadata WHERE item_id = ? ORDER BY nr", row.raw("item_id")):
        metadata[each.text("key")].append(each.text("value"))
    return replace(
        template,
        link=row.text("source") or None,
        title=row.line("title"),
        author=", ".join(distinct(map(_name, metadata["creator"] or metadata["author"]))) or None,
        html=row.text("description"),
        published=row.time("date"),
        categories=distinct(map(strip_markup, metadata["category"])),
        enclosures=tuple(
            Enclosure(found["url"], found["type"] or None, whole_number(found["size"]))
            for found in map(_ENCLOSURE.fullmatch, metadata["enclosure"])
            if found
        ),
        comments_link=next(iter(metadata["commentsUri"]), None),
        seen=row.is_set("read"),
        starred=row.is_set("marked"),
    )


def _name(author: str) -> str | None:
    """Liferea follows an Atom author's name with links to their address and page."""
    return strip_markup(re.split(r" (?:- |\()<a ", author, maxsplit=1)[0])
