import pytest

from towpath.formats.sites.feed_urls import (
    http_alternative,
    page_urls,
    site_feeds,
    variants,
    without_shorts,
)
from towpath.formats.sites.hosts import unadvertised_hubs
from towpath.model.documents import FeedLink

VIDEOS = "https://www.youtube.com/feeds/videos.xml"
REDDIT = "https://www.reddit.com"


@pytest.mark.parametrize(
    ("pasted", "feed"),
    [
        ("youtube.com/channel/UCa-1/videos", f"{VIDEOS}?channel_id=UCa-1"),
        ("m.youtube.com/playlist?list=PL1", f"{VIDEOS}?playlist_id=PL1"),
        ("www.youtube.com/watch?v=x&list=PL1&index=2", f"{VIDEOS}?playlist_id=PL1"),
        ("youtube.com/user/ann", f"{VIDEOS}?user=ann"),
        ("r/canals", "https://www.reddit.com/r/canals/.rss"),
        ("/u/ann", "https://www.reddit.com/user/ann/.rss"),
        (
            "old.reddit.com/r/canals/comments/1/a_lock/?utm_source=share",
            f"{REDDIT}/r/canals/comments/1/a_lock/.rss",
        ),
        ("reddit.com/r/canals/comments/1/comment/2/", f"{REDDIT}/r/canals/comments/1/comment/2/.rss"),
        ("sh.reddit.com/u/ann/comments/1/a/comment/2/", f"{REDDIT}/u/ann/comments/1/a/comment/2/.rss"),
        ("www.reddit.com/r/canals/search/?q=a", f"{REDDIT}/r/canals/search/.rss?restrict_sr=1&q=a"),
        ("reddit.com/comments/1", f"{REDDIT}/comments/1/.rss"),
        ("reddit.com/r/canals/comments/", f"{REDDIT}/r/canals/comments/.rss"),
        (
            "reddit.com/r/canals/top/?sort=top&t=week&after=t3_1",
            f"{REDDIT}/r/canals/top/.rss?sort=top&t=week",
        ),
        ("r/canals+boats/controversial", f"{REDDIT}/r/canals+boats/controversial/.rss"),
        (
            "reddit.com/r/canals/search?q=a%26b+c&restrict_sr=on",
            f"{REDDIT}/r/canals/search/.rss?q=a%26b+c&restrict_sr=on",
        ),
        ("reddit.com/search/?q=locks&cId=1&sort=new#top", f"{REDDIT}/search/.rss?q=locks&sort=new"),
        ("reddit.com/user/ann/submitted/?sort=top", f"{REDDIT}/user/ann/submitted/.rss?sort=top"),
        ("reddit.com/user/ann/m/water/new", f"{REDDIT}/user/ann/m/water/new/.rss"),
        ("reddit.com/r/canals/wiki/index", f"{REDDIT}/r/canals/.rss"),
        ("reddit.com/r/canals/newest", f"{REDDIT}/r/canals/.rss"),
        ("r/rss", f"{REDDIT}/r/rss/.rss"),
        ("reddit.com/r/canals/top/?t=week", "https://www.reddit.com/r/canals/top/.rss?t=week"),
        (" @ann@Social.Example ", "https://social.example/@ann.rss"),
        ("ann@social.example", "https://social.example/@ann.rss"),
        ("http://social.example:81/@ann/1234", "http://social.example:81/@ann.rss"),
        ("social.example/@ann@home.example/1234", "https://home.example/@ann.rss"),
        ("social.example/users/ann/statuses/1", "https://social.example/@ann.rss"),
        ("@ann.bsky.social", "https://bsky.app/profile/ann.bsky.social/rss"),
        ("bsky.app/profile/did:plc:a1/post/3k", "https://bsky.app/profile/did:plc:a1/rss"),
        ("github.com/ann?tab=stars", "https://github.com/ann.atom"),
        ("github.com/ann/lock.js/releases/tag/v1", "https://github.com/ann/lock.js/releases.atom"),
        ("github.com/ann/lock/tags", "https://github.com/ann/lock/tags.atom"),
        ("github.com/ann/lock/commits/main/", "https://github.com/ann/lock/commits/main.atom"),
        ("medium.com/@ann/a-lock-123", "https://medium.com/feed/@ann"),
        ("medium.com/canals/a-lock-123", "https://medium.com/feed/canals"),
        ("medium.com/tag/canals", "https://medium.com/feed/tag/canals"),
        ("ann.medium.com/a-lock-123", "https://ann.medium.com/feed"),
        ("ann.substack.com/p/a-lock", "https://ann.substack.com/feed"),
        ("open.substack.com/pub/ann/p/a-lock", "https://ann.substack.com/feed"),
        ("ann.tumblr.com/post/1/a-lock", "https://ann.tumblr.com/rss"),
        ("ann.tumblr.com/tagged/locks", "https://ann.tumblr.com/tagged/locks/rss"),
        ("www.tumblr.com/ann/1", "https://ann.tumblr.com/rss"),
    ],
)
def test_a_pages_feed(pasted, feed):
    assert [link.url for link in site_feeds(page_urls(pasted)[0])] == [feed]


def test_a_repository_offers_a_choice():
    assert site_feeds("https://github.com/ann/lock.git") == [
        FeedLink(f"https://github.com/ann/lock/{label.lower()}.atom", label)
        for label in ("Releases", "Tags", "Commits")
    ]


@pytest.mark.parametrize(
    "pasted",
    [
        "example.org/about",
        "@ann",
        "substack.com/@ann",
        "reddit.com/r/canals/s/Ab1",
        "youtube.com/watch?v=x&list=RDx",
        "github.com/settings/profile",
        "github.com/ann/lock/releases.atom",
        "medium.com/feed/@ann",
        "social.example/@ann.rss",
        "ann.substack.com.example.org/",
        "example.org/github.com/ann",
        "notreddit.com/r/canals",
    ],
)
def test_no_rule(pasted):
    assert site_feeds(page_urls(pasted)[0]) == []


def test_a_youtube_channel():
    channel, long_videos = f"{VIDEOS}?channel_id=UCa-1", f"{VIDEOS}?playlist_id=UULFa-1"
    assert without_shorts(channel) == long_videos
    assert variants(channel) == [FeedLink(long_videos, "Without Shorts")]
    assert unadvertised_hubs(channel.replace("https://www.", "http://")) == [
        ("https://pubsubhubbub.appspot.com/", topic)
        for topic in (channel, channel.replace("/feeds", "/xml/feeds"))
    ]
    for other in (long_videos, "https://example.org/feeds/videos.xml?channel_id=UCa-1"):
        assert (without_shorts(other), variants(other), unadvertised_hubs(other)) == (other, [], [])


@pytest.mark.parametrize(
    ("pasted", "hosts"),
    [
        ("@mr.beast", ["www.youtube.com", "bsky.app"]),
        ("@example.com", ["bsky.app", "www.youtube.com"]),
        ("@ann.bsky.social", ["bsky.app"]),
        ("@ann.1990", ["www.youtube.com"]),
    ],
)
def test_a_handle_with_a_dot(pasted, hosts):
    assert [url.split("/")[2] for url in page_urls(pasted)] == hosts


def test_http_is_an_alternative_only_where_https_was_a_guess():
    assert http_alternative(" example.org/?from=https://a ") == "http://example.org/?from=https://a"
    for pasted in ("<HTTPS://example.org>", "feeds://example.org", "nas.local", "r/canals", "@a@example.org"):
        assert http_alternative(pasted) is None
