"""Sync's job for worker processes. It imports its parser, so that lxml loads only in workers."""

from collections.abc import Sequence

from towpath.logic.prepared_entries import PreparedEntry, prepare
from towpath.model.documents import Document
from towpath.model.sync import ServerItem


def read_server_items(items: Sequence[ServerItem], feed_url: str) -> tuple[PreparedEntry, ...]:
    from towpath.formats.feeds.server_items import read_server_item

    return prepare(Document(entries=tuple(read_server_item(item, feed_url) for item in items))).entries
