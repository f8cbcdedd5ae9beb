"""The short cuts, round feedparser and for ordinary values, must change nothing."""

import re
from html import escape
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.shared import corpus_files
from towpath.formats import dates, urls
from towpath.formats.feeds import feedparser_fields, media
from towpath.formats.feeds.parse import parse_feed

PIECES = [
    "a",
    "Ann Lock",
    " ",
    "\n",
    "é",
    "Ã©",
    "\x92",
    "&",
    "&amp;",
    "<b>x</b>",
    "(x)",
    "ann@a.test",
    "http://a.test/",
    "/",
]
texts = st.lists(st.sampled_from(PIECES), max_size=4).map("".join).map(escape)
NAMES = "title description summary content link author dc:creator category dc:subject comments".split()  # noqa: SIM905
ATTRIBUTES = [
    'type="html"',
    'type="text"',
    'rel="Replies"',
    'href="{}"',
    'term="{}"',
    'label="{}"',
    'scheme="a#kind"',
]


@st.composite
def fields(draw):
    name, text = draw(st.sampled_from(NAMES)), draw(texts)
    chosen = draw(st.lists(st.sampled_from(ATTRIBUTES), max_size=2, unique_by=lambda each: each[:4]))
    inner = f"<name>{text}</name>" if name == "author" and draw(st.booleans()) else text
    return f"<{name} {' '.join(each.format(draw(texts)) for each in chosen)}>{inner}</{name}>"


def assert_same_either_way(body):
    quick = parse_feed(body, "http://a.test/", None, accept_cut_off=True)
    with (
        patch.object(feedparser_fields, "plain_fields", return_value=None),
        patch.object(dates, "_read_standard", lambda text: None),
        patch.object(urls, "_ORDINARY", re.compile("(?!)")),
        patch.object(media, "_may_have_media", lambda children: True),
    ):
        assert quick == parse_feed(body, "http://a.test/", None, accept_cut_off=True)


@pytest.mark.parametrize(("path", "expected"), corpus_files("feeds"))
def test_on_the_corpus(path, expected):
    assert_same_either_way(path.read_bytes())


@settings(max_examples=150)
@given(st.sampled_from(["rss", "feed"]), st.lists(fields(), max_size=4))
def test_on_made_up_entries(root, parts):
    namespace = 'xmlns:dc="http://purl.org/dc/elements/1.1/"'
    assert_same_either_way(f"<{root} {namespace}><item>{''.join(parts)}</item></{root}>".encode())


def test_an_attribute_on_a_comments_link_does_no_harm():
    body = b'<rss><item><comments type="html">http://a.test/?by=a@b</comments></item></rss>'
    assert parse_feed(body, "http://a.test/", None).entries[0].comments_link == "http://a.test/?by=a@b"


def test_an_ordinary_entry_takes_the_short_cut():
    body = b"<rss><item><title>A</title><link>http://a.test/a</link><description>B</description></item></rss>"
    with patch.object(feedparser_fields, "_parse", side_effect=AssertionError):
        assert parse_feed(body, "http://a.test/", None).entries[0].title == "A"
