"""Jobs for worker processes. Each imports its parser, so that lxml and feedparser load only in workers."""

from collections.abc import Container

from towpath.logic.prepared_entries import PreparedDocument, prepare
from towpath.model.documents import FeedLink, OpmlList


def parse_feed(
    body: bytes,
    url: str,
    content_type: str | None,
    *,
    known: Container[int] = (),
    accept_cut_off: bool = False,
) -> PreparedDocument:
    from towpath.formats.feeds import parse

    return prepare(parse.parse_feed(body, url, content_type, known=known, accept_cut_off=accept_cut_off))


def warm_up() -> None:
    parse_feed(
        b"<rss><channel><item><description>.</description></item></channel></rss>", "http://localhost/", None
    )


def feed_links(body: bytes, url: str, content_type: str | None) -> list[FeedLink]:
    from towpath.formats.html import discovery

    return discovery.feed_links(body, url, content_type)


def read_opml(
    body: bytes, url: str = "", content_type: str | None = None, *, including: bool = False
) -> OpmlList:
    from towpath.formats.exports import opml

    return opml.read_opml(body, url, content_type, including=including)
