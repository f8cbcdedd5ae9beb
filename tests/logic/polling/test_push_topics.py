import pytest

from towpath.logic.polling.push_topics import is_same_feed

FEED = "https://example.org/blog/feed/?lang=en&cat=2"


@pytest.mark.parametrize(
    ("topic", "same"),
    [
        (FEED, True),
        ("http://www.Example.org:80/blog/feed?cat=2&lang=en", True),
        ("https://example.org/%62log/feed/?lang=en&cat=2&utm_source=rss&format=xml#top", True),
        ("https://example.org/blog/feed/?lang=en", False),
        ("https://example.org/blog/feed/?lang=en&cat=3", False),
        ("https://example.org/feed/?lang=en&cat=2", False),
        ("https://example.org:8443/blog/feed/?lang=en&cat=2", False),
        ("https://other.example.org/blog/feed/?lang=en&cat=2", False),
        ("https://[example.org/", False),
    ],
)
def test_only_spelling_may_differ(topic, same):
    assert is_same_feed(topic, ["https://cdn.example/a", FEED]) is same
