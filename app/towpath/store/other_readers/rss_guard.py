"""Reads RSS Guard's `database.db`, of version 4 or 5.

Version 4 joins its tables by account and `custom_id`, which is text. Version 5 joins them by integer ids.
"""

from base64 import b64decode
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

from towpath.formats.feeds.entries import distinct
from towpath.formats.google_reader import server_title
from towpath.formats.text import one_line
from towpath.model.documents import OpmlList, Skipped
from towpath.model.enclosures import Enclosure
from towpath.model.imports import FileKind, Imported, ImportedStory
from towpath.model.translation import _
from towpath.store.other_readers.copies import DatabaseCopy
from towpath.store.other_readers.made_up import without_made_up_parts
from towpath.store.other_readers.rows import Row
from towpath.store.other_readers.subscriptions import Folder, Subscriptions, deleted, feed_url, folder_path

_LOCAL_ACCOUNT = "std-rss"
_SCRIPT = "1"  # a `source_type`

_Key = int | tuple[str, str]


def recognises(db: DatabaseCopy) -> bool:
    return (
        db.has("Accounts", "id type")
        and db.has("Categories", "id parent_id title")
        and db.has("Feeds", "id source category custom_id")
        and db.has("Messages", "id feed is_read is_important")
        and db.has("Labels", "id name")
    )


def read(db: DatabaseCopy) -> Iterator[Imported]:
    yield FileKind(_("RSS Guard library"))
    local = {row.text("id") for row in db.rows("SELECT id FROM Accounts WHERE type = ?", _LOCAL_ACCOUNT)}
    listed, feeds = _feeds(db, local)
    yield listed
    labels_of, is_4_0 = _labels(db), not db.has("Feeds", "ordr")
    for row in db.rows("SELECT * FROM Messages"):
        if row.is_set("is_deleted") or row.is_set("is_pdeleted"):
            yield deleted(row.line("title"))
            continue
        # A synced account has the server's ids, and an entry without an id is given its row's number.
        is_local = row.text("account_id") in local
        has_guid = is_local and row.text("custom_id") not in ("", row.text("id"))
        story = replace(
            feeds.get(_key(row, "feed"), ImportedStory()),
            guid=row.text("custom_id") if has_guid else None,
            link=row.text("url") or None,
            title=row.line("title") if is_local else server_title(row.line("title")) or None,
            author=row.line("author"),
            html=row.text("contents"),
            published=row.time("date_created"),
            enclosures=tuple(each for each in _enclosures(row) if each.url),
            seen=row.is_set("is_read"),
            starred=row.is_set("is_important"),
            labels=labels_of(row),
        )
        # The time of the fetch is known by its milliseconds. After 4.0 a feed's own dates can have those
        # too, so a story that has a guid to identify it keeps its date.
        is_arrival = not row.text("date_created").endswith("000") and (is_4_0 or not has_guid)
        yield without_made_up_parts(story, date_is_arrival=is_local and is_arrival)


def _feeds(db: DatabaseCopy, local: set[str]) -> tuple[OpmlList, dict[_Key, ImportedStory]]:
    """Return the list of feeds, and a template for each feed's stories. `local` holds ids of accounts."""
    folders = {
        row.text("id"): Folder(row.text("parent_id"), row.text("title"))
        for row in db.rows("SELECT * FROM Categories")
    }
    subscriptions = Subscriptions(folders=[folder_path(folders, each) for each in folders])
    feeds, only_sites = {}, False
    for row in db.rows("SELECT * FROM Feeds"):
        # For a Google Reader account, `source` and `description` are both the site's URL. Some servers
        # have the feed's own URL in its id.
        source, in_id = row.text("source"), feed_url(row.text("custom_id").removeprefix("feed/"))
        site = source if row.text("account_id") not in local and source == row.text("description") else ""
        only_sites |= bool(site and not in_id)
        runs = any(
            options.text("source_type") == _SCRIPT or options.text("post_process")
            for options in row.objects("custom_data")
        )
        path = folder_path(folders, row.text("category"))
        template = subscriptions.add(in_id or source, row.text("title"), site, path, runs=runs)
        feeds[_key(row, "id")] = feeds[_key(row, "custom_id")] = template
    if only_sites:
        reason = _(
            "RSS Guard stores only their sites’ addresses. Towpath looks for each feed on its site, "
            "and lists any that it does not find in Feed health."
        )
        subscriptions.skipped.append(Skipped(_("The addresses of a synced account’s feeds"), reason))
    return subscriptions.as_list(), feeds


def _key(row: Row, column: str) -> _Key:
    value = row.raw(column)
    return value if isinstance(value, int) else (row.text("account_id"), row.text(column))


def _labels(db: DatabaseCopy) -> Callable[[Row], tuple[str, ...]]:
    """Return a function that gives a message's labels."""
    labels = list(db.rows("SELECT * FROM Labels"))
    names = {_key(row, column): row.text("name") for row in labels for column in ("id", "custom_id")}
    assigned = defaultdict(list)
    if db.has("LabelsInMessages", "label message"):
        for row in db.rows("SELECT * FROM LabelsInMessages"):
            assigned[_key(row, "message")].append(names.get(_key(row, "label")))

    def labels_of(message: Row) -> tuple[str, ...]:
        found = assigned.get(_key(message, "id"), []) + assigned.get(_key(message, "custom_id"), [])
        # Later releases of version 4 have no such table. They write ".1.2." in the message.
        if (written := message.text("labels")).strip("."):
            own = (label for label in labels if label.text("account_id") == message.text("account_id"))
            found += [label.text("name") for label in own if f".{label.text('custom_id')}." in written]
        return distinct(map(one_line, found))

    return labels_of


def _enclosures(message: Row) -> Iterator[Enclosure]:
    """They are in JSON, or in early releases in Base64, as "TYPE&URL#TYPE&URL"."""
    if (written := message.text("enclosures")).startswith("["):
        for each in message.objects("enclosures"):
            yield Enclosure(each.text("url"), each.text("mime") or None)
        return
    for pair in written.split("#"):
        with suppress(ValueError):
            media_type, url = (b64decode(part).decode() for part in pair.rpartition("&")[::2])
            yield Enclosure(url, media_type or None)
