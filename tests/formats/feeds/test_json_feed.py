from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.formats.samples import json_feed, read, refusal, titles
from tests.formats.storable import assert_storable
from towpath.model.documents import Document, Entry
from towpath.model.enclosures import Enclosure
from towpath.model.errors import ErrorKind

ITEM = {
    "id": 12345678901234567890123,
    "url": "/9",
    "title": "Vec<u8>",
    "summary": "Short.",
    "content_html": "<p onclick='x'>Long</p>",
    "content_text": "Long",
    "image": "/9.png",
    "date_published": "2024-03-01T13:00:00+01:00",
    "date_modified": "2024-03-02T12:00:00Z",
    "authors": [{"name": "Ann"}, {"name": "Bo"}],
    "tags": ["Locks"],
    "attachments": [
        {"url": "/9.mp3", "mime_type": "audio/mpeg", "size_in_bytes": 5, "duration_in_seconds": 6.5}
    ],
}
FEED = {
    "title": "Notes",
    "home_page_url": "https://example.org/",
    "feed_url": "https://example.org/self",
    "next_url": "?page=2",
    "icon": "/large.png",
    "favicon": "/small.png",
    "hubs": [
        {"type": "WebSub", "url": "https://hub.example/"},
        {"type": "rssCloud", "url": "https://c.example/"},
    ],
}


def test_every_field():
    assert read(json_feed(ITEM, **FEED), "text/html") == Document(
        title="Notes",
        site_url="https://example.org/",
        icon_url="https://example.org/small.png",
        older_url="https://example.org/blog/feed?page=2",
        self_url="https://example.org/self",
        hubs=("https://hub.example/",),
        cloud_url="https://c.example/",
        entries=(
            Entry(
                raw_id="12345678901234567890123",
                title="Vec<u8>",
                link="https://example.org/9",
                author="Ann, Bo",
                published=datetime(2024, 3, 1, 12, tzinfo=UTC),
                updated=datetime(2024, 3, 2, 12, tzinfo=UTC),
                summary="Short.",
                content_html="<p>Long</p>",
                categories=("Locks",),
                enclosures=(Enclosure("https://example.org/9.mp3", "audio/mpeg", 5, 6),),
                image="https://example.org/9.png",
            ),
        ),
    )


def test_version_1_and_plain_text():
    (entry,) = read(json_feed({"id": "1", "content_text": "<b>a</b>\n\nb"}, author={"name": "Ann"})).entries
    assert (entry.author, entry.content_html) == ("Ann", "<p>&lt;b&gt;a&lt;/b&gt;</p><p>b</p>")


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.encode("utf-16"),
        lambda text: text + "\n<!-- cached -->",
        lambda text: text.replace("}]", "},\n]"),
        lambda text: text.replace("a ,]", "a\n,]"),
    ],
)
def test_slightly_broken(damage):
    assert titles(damage(json_feed({"title": "a ,]"}))) == ["a ,]"]


@pytest.mark.parametrize("title", ['say "hi"', 'a 5" nail'])
def test_broken_beyond_reading(title):
    assert refusal(read, json_feed({"title": "X"}).replace("X", title)).kind is ErrorKind.MALFORMED


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()) | st.just("a\0\ud800"),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["url", "name", "type", "size_in_bytes"]), inner)
    ),
    max_leaves=5,
)


@given(
    st.dictionaries(st.sampled_from(list(ITEM)), values), st.dictionaries(st.sampled_from(list(FEED)), values)
)
def test_wrong_values_cost_no_other_item(odd_item, odd_feed):
    document = read(json_feed(odd_item, None, {"title": "Sound"}, **odd_feed))
    assert document.entries[-1].title == "Sound"
    assert_storable(document)
