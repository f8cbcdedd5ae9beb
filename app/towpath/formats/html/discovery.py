"""The feeds and icons that a web page points to."""

import re
from collections.abc import Iterable, Iterator

from towpath.formats.html.web_page import WebPage, read_page
from towpath.formats.sites.feed_urls import youtube_channel_feed
from towpath.formats.text import one_line, strip_markup
from towpath.formats.urls import absolute, site_name
from towpath.model.documents import FeedLink

_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/feed+json", "application/rdf+xml")
_VAGUE_TYPES = ("application/json", "application/xml", "text/xml")
_NO_FEED = re.compile(r"/wp-json/|rest_route=|oembed|sitemap", re.IGNORECASE)
_COMMENTS_URL = re.compile(r"/comments?(?:/feed|/default|\.|/?$)|[=/]comments-", re.IGNORECASE)
_COMMENTS_TITLE = re.compile(
    r"comments? (?:feed|on|for|rss|atom)|(?:^|\W\s)comments\W*$|kommentar|commentaires|comentarios", re.I
)
_FEED_URL = re.compile(
    r"(?:/(?:feed|rss2?|atom)/?|\.(?:rss|atom)|(?:feed|rss2?|atom|index)\.(?:xml|rdf)|/feed\.json"
    r"|/(?:rss|atom|feed)\.(?:php|aspx))(?:$|\?)|[?&](?:feed|format)=(?:rss|atom)|//feeds\.feedburner\.com/\w",
    re.IGNORECASE,
)
_FEED_WORDS = re.compile(r"(?:subscribe \w+ )?(?:rss|atom|json feed)(?:[ -]feed)?", re.IGNORECASE)
_CHANNEL_IDS = tuple(
    re.compile(pattern + rb"(UC[\w-]{22})")
    for pattern in (
        rb'rel="canonical" href="https://www\.youtube\.com/channel/',
        rb'itemprop="(?:channelId|identifier)" content="',
        rb'"externalId":\s*"',
        rb'"externalChannelId":\s*"',
        rb'"channelId":\s*"',  # last, since a channel's page names other channels this way
    )
)
_MOST_FEEDS = 20
_MOST_GUESSES = 4
_MOST_ICONS = 8


def feed_links(body: bytes, url: str, content_type: str | None) -> list[FeedLink]:
    """Return the page's feeds, best first."""
    page = read_page(body, url, content_type)
    return (
        _ranked(_advertised(page, _FEED_TYPES))[:_MOST_FEEDS]
        or _youtube_channel(body, url)
        or _ranked(_advertised(page, _VAGUE_TYPES))[:_MOST_FEEDS]
        or _ranked(_mentioned(page, url))[:_MOST_GUESSES]
    )


def icon_links(body: bytes, url: str, content_type: str | None) -> list[str]:
    """The page's raster icons, the best for showing at 32 to 64 pixels first."""
    page = read_page(body, url, content_type)
    penalties: dict[str, int] = {}
    for link in page.links("icon", "apple-touch-icon", "apple-touch-icon-precomposed"):
        target = absolute(page.base, link.get("href"))
        if target is None or "svg" in link.get("type", "") or re.search(r"\.svgz?(?:$|[?#])", target, re.I):
            continue
        usual = 180 if "apple" in link.get("rel", "").lower() else 32
        sizes = [int(size) for size in re.findall(r"\b([0-9]{1,4})[xX]", link.get("sizes", ""))] or [usual]
        # Scaling down looks better than scaling up.
        penalties.setdefault(target, min(size - 64 if size >= 64 else (64 - size) * 10 for size in sizes))
    return sorted(penalties, key=penalties.__getitem__)[:_MOST_ICONS]


def _advertised(page: WebPage, types: tuple[str, ...]) -> Iterator[FeedLink]:
    for link in page.links("alternate", "feed"):
        target = _feed_url(page, link.get("href", ""))
        is_wanted = link.get("type", "").partition(";")[0].strip().lower() in types
        if target and is_wanted and not (types is _VAGUE_TYPES and _NO_FEED.search(target)):
            yield FeedLink(target, strip_markup(link.get("title")))


def _mentioned(page: WebPage, url: str) -> Iterator[FeedLink]:
    """Yield likely feeds among the <a> links.

    A link to another site also needs a label such as "RSS", because it may be part of a blogroll.
    """
    site = "." + site_name(url)
    for link in page.root.iter("a"):
        target = _feed_url(page, link.get("href", ""))
        if target is None or target.partition("#")[0] == url:
            continue
        words = one_line(link.xpath("string()")) or one_line(link.get("title") or link.get("aria-label"))
        host = "." + site_name(target)
        is_own = host.endswith(site) or site.endswith(host) or host == ".feeds.feedburner.com"
        signs = (_FEED_URL.search(target), _FEED_WORDS.fullmatch(words or ""))
        if any(signs) if is_own else all(signs):
            yield FeedLink(target)


def _feed_url(page: WebPage, reference: str) -> str | None:
    reference = re.sub(r"(?i)^\s*feed:(?=https?:)", "", reference)
    return absolute(page.base, re.sub(r"(?i)^\s*feed(s?)://", r"http\1://", reference))


def _ranked(links: Iterable[FeedLink]) -> list[FeedLink]:
    distinct: dict[str, FeedLink] = {}
    for link in links:
        distinct.setdefault(link.url, link)
    return sorted(
        distinct.values(),
        key=lambda link: bool(_COMMENTS_URL.search(link.url) or _COMMENTS_TITLE.search(link.title or "")),
    )


def _youtube_channel(body: bytes, url: str) -> list[FeedLink]:
    if site_name(url).removeprefix("m.").removeprefix("music.") in ("youtube.com", "youtu.be"):
        for pattern in _CHANNEL_IDS:
            if found := pattern.search(body):
                return [FeedLink(youtube_channel_feed(found[1].decode()))]
    return []
