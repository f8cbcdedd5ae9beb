"""Parses a fetched feed, in a worker process."""

import hashlib
import zlib

from towpath.logic.polling.schedule import RHYTHM_STORIES
from towpath.relay.cache.cached_feed import FeedContents


def read_feed(body: bytes, url: str, content_type: str | None) -> tuple[FeedContents, bytes]:
    """Return the feed's summary and its compressed body. Raises TowpathError unless it is a whole feed."""
    from towpath.formats.feeds.parse import parse_feed  # keeps feedparser and lxml out of the server process

    document = parse_feed(body, url, content_type)
    hints, times = document.hints, [entry.date.timestamp() for entry in document.entries if entry.date]
    contents = FeedContents(
        entries=hashlib.sha256(ascii((document.entries, document.tombstones)).encode()).hexdigest(),
        story_times=sorted(times, reverse=True)[:RHYTHM_STORIES],
        sup_url=document.sup_url,
        ttl=hints.ttl.total_seconds() if hints.ttl else None,
        update_period=hints.update_period.total_seconds() if hints.update_period else None,
        skip_hours=sorted(hints.skip_hours),
        skip_days=sorted(hints.skip_days),
    )
    return contents, zlib.compress(body)
