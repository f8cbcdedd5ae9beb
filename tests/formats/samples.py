"""Small documents to test with."""

import json

import pytest

from towpath.formats.feeds.parse import parse_feed
from towpath.model.errors import TowpathError

URL = "https://example.org/blog/feed"
NAMESPACES = (
    'xmlns:atom="http://www.w3.org/2005/Atom" xmlns:dc="http://purl.org/dc/elements/1.1/" '
    'xmlns:content="http://purl.org/rss/1.0/modules/content/" xmlns:media="http://search.yahoo.com/mrss/" '
    'xmlns:itunes="http://www.itunes.com/dtds/podcast-1.0.dtd" xmlns:georss="http://www.georss.org/georss" '
    'xmlns:sy="http://purl.org/rss/1.0/modules/syndication/" xmlns:source="http://source.scripting.com/" '
    'xmlns:at="http://purl.org/atompub/tombstones/1.0"'
)


def rss(inner):
    return f'<rss version="2.0" {NAMESPACES}><channel>{inner}</channel></rss>'


def atom(inner):
    return f'<feed xmlns="http://www.w3.org/2005/Atom" {NAMESPACES}>{inner}</feed>'


def json_feed(*items, **fields):
    return json.dumps({"version": "https://jsonfeed.org/version/1.1", **fields, "items": items})


def read(document, content_type=None):
    return parse_feed(document.encode() if isinstance(document, str) else document, URL, content_type)


def item(inner):
    (entry,) = read(rss(f"<item>{inner}</item>")).entries
    return entry


def entry(inner):
    (found,) = read(atom(f"<entry>{inner}</entry>")).entries
    return found


def titles(document, content_type=None):
    return [found.title for found in read(document, content_type).entries]


def refusal(function, *arguments):
    with pytest.raises(TowpathError) as raised:
        function(*arguments)
    return raised.value
