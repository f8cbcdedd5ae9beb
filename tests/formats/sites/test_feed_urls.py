import pytest

from towpath.formats.sites.feed_urls import page_url, site_feeds, unadvertised_hub, variants, without_shorts
from towpath.model.documents import FeedLink

VIDEOS = "https://www.youtube.com/feeds/videos.xml"


@pytest.mark.parametrize(
    ("pasted", "feed"),
    [
        ("youtube.com/channel/UCa-1/videos", f"{VIDEOS}?channel_id=UCa-1"),
        ("m.youtube.com/playlist?list=PL1", f"{VIDEOS}?playlist_id=PL1"),
        ("www.youtube.com/watch?v=x&list=PL1&index=2", f"{VIDEOS}?playlist_id=PL1"),
        ("youtube.com/user/ann", f"{VIDEOS}?user=ann"),
        ("r/canals", "https://www.reddit.com/r/canals/.rss"),
        ("/u/ann", "https://www.reddit.com/user/ann/.rss"),
        ("old.reddit.com/r/canals/comments/1/a_lock/", "https://www.reddit.com/r/canals/.rss"),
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
    assert [link.url for link in site_feeds(page_url(pasted))] == [feed]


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
    assert site_feeds(page_url(pasted)) == []


def test_a_youtube_channel():
    channel, long_videos = f"{VIDEOS}?channel_id=UCa-1", f"{VIDEOS}?playlist_id=UULFa-1"
    assert without_shorts(channel) == long_videos
    assert variants(channel) == [FeedLink(long_videos, "Without Shorts")]
    assert unadvertised_hub(channel.replace("https://www.", "http://")) == (
        "https://pubsubhubbub.appspot.com/",
        channel,
    )
    for other in (long_videos, "https://example.org/feeds/videos.xml?channel_id=UCa-1"):
        assert (without_shorts(other), variants(other), unadvertised_hub(other)) == (other, [], None)
