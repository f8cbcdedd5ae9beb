import subprocess
import sys

import pytest

from tests.support.shared import CORPUS, needs_corpus
from towpath.formats.html.discovery import feed_links, icon_links
from towpath.model.documents import FeedLink

PAGE = "https://example.org/blog/post"


def found(markup, url=PAGE):
    return [link.url.removeprefix("https://example.org") for link in feed_links(markup.encode(), url, None)]


def test_advertised_feeds_come_main_feed_first():
    page = """<meta charset="windows-1251"><base href="/b/">
        <link rel="alternate" type="application/rss+xml" title="Blog » Comments Feed" href="talk">
        <link rel="alternate" type="application/rss+xml" href="/comments/feed/">
        <LINK REL="Home Alternate" TYPE="Application/Atom+XML; charset=utf-8"
            TITLE="Ёлка" HREF="atom?a&copy=1">
        <link rel="alternate" type="application/feed+json" href="feed://example.org/json">
        <link rel="alternate" type="application/rss+xml" href="javascript:x">
        <link rel="alternate" type="application/json" href="/other.json"><a href="/rss.xml">RSS</a>"""
    assert feed_links(page.encode("cp1251"), PAGE, "text/html") == [
        FeedLink("https://example.org/b/atom?a&copy=1", "Ёлка"),
        FeedLink("http://example.org/json"),
        FeedLink("https://example.org/b/talk", "Blog » Comments Feed"),
        FeedLink("https://example.org/comments/feed/"),
    ]


def test_plain_json_is_a_fallback():
    link = '<link rel="alternate" type="application/json" href="{}">'.format
    assert found(link("/wp-json/wp/v2/posts/1") + link("/feed.json")) == ["/feed.json"]


def test_links_in_the_text_are_a_last_resort():
    assert found("""<a href="https://friend.example/atom.xml">Friend</a><a href="/feedback">Feedback</a>
        <a href="/why-rss-matters">Why RSS matters</a><a href="/syndicate">RSS</a><a href="/index.xml"></a>
        <a href="/sitemap.xml">Map</a><a href="/index.xml">Again</a>""") == ["/syndicate", "/index.xml"]
    assert found('<a href="https://feeds.feedburner.com/blog">x</a>') == ["https://feeds.feedburner.com/blog"]
    assert found('<a href="https://feeds.example.org/atom.xml">x</a>') == [
        "https://feeds.example.org/atom.xml"
    ]


def test_a_youtube_page_gives_its_own_channel():
    own, other = "UC" + "a" * 22, "UC" + "b" * 22
    page = f'<script>{{"channelId":"{other}","externalId":"{own}"}}</script>'
    assert found(page, "https://www.youtube.com/@ann") == [
        f"https://www.youtube.com/feeds/videos.xml?channel_id={own}"
    ]
    assert found(page) == []


def test_icons():
    page = b"""<link rel="icon" href="/16.png" sizes="16x16"><link rel="icon" href="/v.svg">
        <link rel="shortcut icon" href="/plain.ico"><link rel="apple-touch-icon" href="/touch.png">
        <link rel="mask-icon" href="/mask"><link rel="icon" href="data:,">
        <link rel="icon" href="/64.png" sizes="64x64">"""
    names = ("64.png", "touch.png", "plain.ico", "16.png")
    assert icon_links(page, PAGE, None) == [f"https://example.org/{name}" for name in names]


@pytest.mark.parametrize("body", [b"", b"\x89PNG\0\xff", b"</html>", b"<meta charset=utf-16><base href=//[>"])
def test_what_is_no_page_has_no_links(body):
    assert feed_links(body, PAGE, None) == icon_links(body, PAGE, None) == []


@needs_corpus
@pytest.mark.parametrize(
    ("name", "feed"),
    [
        ("blogger", "http://siliconexposed.blogspot.com/feeds/posts/default"),
        ("daringfireball-1", "https://example.org/feeds/main"),
        ("v8-blog", "https://example.org/blog.atom"),
    ],
)
def test_real_pages(name, feed):
    assert feed_links((CORPUS / "pages" / f"{name}.html").read_bytes(), PAGE, None)[0].url == feed


def test_addresses_and_sites_load_no_parser():
    code = (
        "import sys, towpath.formats.sites.feed_urls;"
        "sys.exit(bool({'lxml', 'feedparser', 'nh3'} & set(sys.modules)))"
    )
    assert subprocess.call([sys.executable, "-c", code]) == 0
