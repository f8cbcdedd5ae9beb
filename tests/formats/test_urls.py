from urllib.parse import urljoin, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.formats.samples import refusal
from towpath.formats.urls import absolute, split_credentials, web_url
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.feeds import Credentials


@pytest.mark.parametrize(
    ("text", "address"),
    [
        (' <"HTTP://Example.ORG/A?B#C">\n', "http://example.org/A?B#C"),
        ("“https://example.org”\u200b", "https://example.org"),
        ("https://Ann:Pw@Example.org:443/", "https://Ann:Pw@example.org:443/"),
        ("feed://example.org/x", "http://example.org/x"),
        ("FEEDS://example.org/x", "https://example.org/x"),
        ("feed:https://example.org/x", "https://example.org/x"),
        ("feed://https://example.org/x", "https://example.org/x"),
        ("example.org", "https://example.org"),
        ("example.org:8443/feed.xml", "https://example.org:8443/feed.xml"),
        ("//example.org/x", "https://example.org/x"),
        ("ann:pw@example.org/x", "https://ann:pw@example.org/x"),
        ("bücher.example/ä b", "https://bücher.example/ä b"),
        ("localhost:8080/x", "http://localhost:8080/x"),
        ("192.168.1.5/x", "http://192.168.1.5/x"),
        ("http://[::1]:80/", "http://[::1]:80/"),
        ("http://nas/feed", "http://nas/feed"),
    ],
)
def test_pasted_urls(text, address):
    assert web_url(text) == address


@pytest.mark.parametrize(
    "text",
    [
        *(
            "",
            " ",
            "vfolder",
            "two words.",
            "feeds.opml",
            "/home/ann/feed.xml",
            "./feed",
            r"C:\feeds\a.b",
            "3.14",
        ),
        *("ann@example.org", "mailto:ann@example.org", "javascript:a.b", "file:///a", "ftp://example.org/"),
        *("feed:file:///a", "feed:javascript:a", "http://", "http:///x", "http://[::1", "http://a..b/"),
        *("http://example.org:99999/", "http://example.org:x/", "https://example.org/a\r\nHost: b"),
        *("exec:~/bin/feed.sh", "https://ann:12/34@example.org:x y/" * 500),
    ],
    ids=lambda text: text[:30],
)
def test_text_that_is_no_url(text):
    assert refusal(web_url, text).kind is ErrorKind.BAD_URL


@given(st.lists(st.sampled_from([*"a.:/@[]#?%' ℀1", "http://", "feed:", "example.org"])).map("".join))
def test_an_accepted_url_is_valid_and_accepted_unchanged(text):
    try:
        address = web_url(text)
    except TowpathError:
        return
    parts = urlsplit(address)
    assert parts.hostname
    assert (parts.port or 0) < 65536
    assert web_url(address) == address


@pytest.mark.parametrize(
    ("url", "bare", "credentials"),
    [
        ("https://a%40b:p%3A@ss@example.org/x", "https://example.org/x", Credentials("a@b", "p:@ss")),
        ("https://token@example.org", "https://example.org", Credentials("token", "")),
        ("https://@example.org", "https://example.org", None),
        ("https://example.org/@ann?a:b@c", "https://example.org/@ann?a:b@c", None),
    ],
)
def test_credentials(url, bare, credentials):
    assert split_credentials(url) == (bare, credentials)


@given(st.text("ab/.", min_size=1, max_size=8).filter(lambda text: not text.startswith("//")))
def test_relative_references(reference):
    base = "https://example.org:81/x/y?z"
    assert absolute(base, reference) == urljoin(base, reference)
