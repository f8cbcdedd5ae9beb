"""Where well-known sites keep their feeds."""

import re

from towpath.formats.urls import site_name, split_credentials, web_url
from towpath.model.documents import FeedLink
from towpath.model.translation import _

_YOUTUBE_FEED = "https://www.youtube.com/feeds/videos.xml"
_CHANNEL_FEED = re.compile(
    r"https?://(?:www\.)?youtube\.com/(?:xml/)?feeds/videos\.xml\?(?:[^#]*&)?channel_id=UC([\w-]+)"
)

_END = r"(?=[/?#]|$)"
_LAST = r"/?(?:[?#]|$)"
_YOUTUBE = r"(?:m\.|music\.)?youtube\.com"
_REDDIT = r"(?:(?:old|new|np|m|sh)\.)?reddit\.com"
_REDDIT_LISTING = r"(?:best|hot|new|top|rising|controversial|comments)"
_REDDIT_FEED = r"https://www.reddit.com/\1/.rss"
_GITHUB_OWNER = (
    rf"github\.com/(?!(?:about|explore|features|login|marketplace|orgs|search|settings|topics|trending){_END})"
    r"([\w-]+)"
)
_REPOSITORY = rf"{_GITHUB_OWNER}/([\w.-]+?)(?:\.git)?{_END}"
_RELEASES = r"releases https://github.com/\1/\2/releases.atom"
_TAGS = r"tags https://github.com/\1/\2/tags.atom"
_COMMITS = r"commits https://github.com/\1/\2/commits.atom"

# The first pattern that matches the start of a URL, after its scheme and any "www.", gives the feeds.
# Each feed is a URL or "label URL", in which \1 is the pattern's first group.
_RULES: dict[str, list[str]] = {
    rf"{_REDDIT}/(r/(?:rss|feed)){_LAST}": [_REDDIT_FEED],  # subreddits that the next rule would take
    r"[^?#]*(?:\.(?:rss|atom|xml)|/rss/?|/feed/?)(?:[?#]|$)|medium\.com/feed/": [],  # already a feed
    rf"{_YOUTUBE}/channel/(UC[\w-]+)": [rf"{_YOUTUBE_FEED}?channel_id=\1"],
    # Mixes, "Watch later" and "Liked" have no feed.
    rf"(?:{_YOUTUBE}/(?:playlist|watch)|youtu\.be/[\w-]+)\?(?:[^#]*&)?list=(?!RD|WL|LL)([\w-]+)": [
        rf"{_YOUTUBE_FEED}?playlist_id=\1"
    ],
    rf"{_YOUTUBE}/user/([\w.-]+)": [rf"{_YOUTUBE_FEED}?user=\1"],
    rf"{_REDDIT}{_LAST}": ["https://www.reddit.com/.rss"],
    rf"{_REDDIT}/({_REDDIT_LISTING}){_LAST}": [_REDDIT_FEED],
    rf"{_REDDIT}/r/\w+/s/": [],  # a share link, which redirects to its post
    rf"{_REDDIT}/((?:(?:r|u|user)/[\w-]+/)?comments/\w+(?:/[^/?#]+)*)": [_REDDIT_FEED],
    # Today's site keeps such a search to its subreddit, but the feed has to be told to.
    r"reddit\.com/(r/[\w+]+/search)/?\?(?![^#]*restrict_sr=)": [rf"{_REDDIT_FEED}?restrict_sr=1"],
    rf"{_REDDIT}/((?:r/[\w+]+/)?search|(?:r/[\w+]+|domain/[\w.-]+)(?:/{_REDDIT_LISTING})?){_END}": [
        _REDDIT_FEED
    ],
    rf"{_REDDIT}/u(?:ser)?/([\w-]+(?:/m/\w+)?(?:/(?:{_REDDIT_LISTING}|submitted|search))?){_END}": [
        r"https://www.reddit.com/user/\1/.rss"
    ],
    r"bsky\.app/profile/([\w.:-]+)": [r"https://bsky.app/profile/\1/rss"],
    rf"{_REPOSITORY}/releases{_END}": [_RELEASES],
    rf"{_REPOSITORY}/tags{_END}": [_TAGS],
    rf"{_REPOSITORY}/commits/([^?#]*[^/?#])": [r"commits https://github.com/\1/\2/commits/\3.atom"],
    rf"{_REPOSITORY}/commits?{_END}": [_COMMITS],
    _REPOSITORY: [_RELEASES, _TAGS, _COMMITS],
    rf"{_GITHUB_OWNER}{_LAST}": [r"https://github.com/\1.atom"],
    r"medium\.com/tag/([\w%-]+)": [r"https://medium.com/feed/tag/\1"],
    rf"medium\.com/(?!(?:p|m|me|search){_END})(@?[\w.-]+)": [r"https://medium.com/feed/\1"],
    rf"([\w-]+)\.medium\.com{_END}": [r"https://\1.medium.com/feed"],
    r"open\.substack\.com/pub/([\w-]+)": [r"https://\1.substack.com/feed"],
    rf"([\w-]+)\.substack\.com{_END}": [r"https://\1.substack.com/feed"],
    r"([\w-]+)\.tumblr\.com/tagged/([^/?#]+)": [r"https://\1.tumblr.com/tagged/\2/rss"],
    rf"([\w-]+)\.tumblr\.com{_END}": [r"https://\1.tumblr.com/rss"],
    r"tumblr\.com/([\w-]+)/tagged/([^/?#]+)": [r"https://\1.tumblr.com/tagged/\2/rss"],
    rf"tumblr\.com/(?:blog/(?:view/)?)?(?!(?:dashboard|explore|login|search|tagged){_END})([\w-]+)": [
        r"https://\1.tumblr.com/rss"
    ],
    rf"(?:{_YOUTUBE}|substack\.com|tiktok\.com|threads\.(?:net|com))/@": [],  # handles, but not Mastodon's
    # Mastodon runs on any host. The first form is an account as seen from another server.
    rf"[^/]+/@([\w.-]+)@([\w.-]+){_END}": [r"https://\2/@\1.rss"],
    rf"[^/]+/(?:@|users/)(\w+)(?:/(?:statuses/)?\d+|/with_replies|/media)?{_LAST}": [r"/@\1.rss"],
}

# Matched like the rules: a site's front page, and the pages of sites that keep all their feeds elsewhere.
_PAGES = rf"[^/?]+/?$|{_YOUTUBE}/(?!(?:xml/)?feeds/)|youtu\.be/|{_REDDIT}/(?![^?]*\.(?:rss|xml)\b)"

# By site, the parameters of a page's URL that also apply to its feed. The rest track or paginate.
_KEPT_PARAMETERS = {
    "reddit.com": ("q", "restrict_sr", "type", "include_over_18", "sort", "t", "feed", "user")
}

_BLUESKY_PROFILE = r"https://bsky.app/profile/\1"
_YOUTUBE_HANDLE = r"https://www.youtube.com/@\1"
_COMMON_TLD = r"(?:[a-z]{2}|com|org|net|edu|gov|app|blog|dev|info|news|social|xyz)"

# The first pattern that matches a whole name gives the pages that it may mean, likeliest first.
_SHORTHANDS = {
    r"(?:@|acct:)?([\w.-]+)@((?:[\w-]+\.)+[\w-]+)": [r"https://\2/@\1"],
    r"/?r/([\w+]+)/?": [r"https://www.reddit.com/r/\1/"],
    r"/?u(?:ser)?/([\w-]+)/?": [r"https://www.reddit.com/user/\1/"],
    r"/?((?:r|u|user)/[\w+-]+/\S+)": [r"https://www.reddit.com/\1"],
    r"@?([\w-]+\.bsky\.social)": [_BLUESKY_PROFILE],
    # A Bluesky handle is a domain, and a YouTube handle can have dots too.
    rf"@((?:[\w-]+\.)+{_COMMON_TLD})": [_BLUESKY_PROFILE, _YOUTUBE_HANDLE],
    r"@((?:[\w-]+\.)+[a-z]{2,})": [_YOUTUBE_HANDLE, _BLUESKY_PROFILE],
    r"@([\w.-]+)": [_YOUTUBE_HANDLE],
}
_TYPED_SCHEME = re.compile(r"\W*(?:https?|feeds?):", re.IGNORECASE)


def page_urls(pasted: str) -> list[str]:
    """Return the URLs that a URL or a name such as r/python may mean, likeliest first."""
    return _account_pages(pasted) or [web_url(pasted)]


def http_alternative(pasted: str) -> str | None:
    """For an address typed without a scheme and taken to be https, the same with http."""
    if _TYPED_SCHEME.match(pasted) or _account_pages(pasted):
        return None
    url = web_url(pasted)
    return url.replace("https", "http", 1) if url.startswith("https:") else None


def _account_pages(pasted: str) -> list[str]:
    name = pasted.strip().strip("<>\"'“”‘’")
    for pattern, urls in _SHORTHANDS.items():
        if len(name) < 300 and (found := re.fullmatch(pattern, name, re.IGNORECASE)):
            return [web_url(found.expand(url)) for url in urls]
    return []


def site_feeds(url: str) -> list[FeedLink]:
    """Return the feeds that a page's URL implies, best first. They may not exist."""
    scheme, _slashes, rest = split_credentials(url)[0].partition("://")
    origin = f"{scheme}://{rest.partition('/')[0]}"
    for pattern, feeds in _RULES.items():
        if found := re.match(pattern, rest.removeprefix("www."), re.IGNORECASE):
            return [_link(found, feed, origin) for feed in feeds]
    return []


def is_page(url: str) -> bool:
    """Whether the URL alone shows that it leads to a web page, and not to a feed."""
    return re.match(_PAGES, url.partition("://")[2].removeprefix("www."), re.IGNORECASE) is not None


def youtube_channel_feed(channel_id: str) -> str:
    return f"{_YOUTUBE_FEED}?channel_id={channel_id}"


def without_shorts(feed_url: str) -> str:
    """For a YouTube channel, the playlist of its full-length videos. Any other URL is unchanged."""
    channel = _CHANNEL_FEED.match(feed_url)
    return f"{_YOUTUBE_FEED}?playlist_id=UULF{channel[1]}" if channel else feed_url


def variants(feed_url: str) -> list[FeedLink]:
    other = without_shorts(feed_url)
    return [] if other == feed_url else [FeedLink(other, _("Without Shorts"))]


def _link(found: re.Match[str], feed: str, origin: str) -> FeedLink:
    label, _space, template = feed.rpartition(" ")
    labels = {"releases": _("Releases"), "tags": _("Tags"), "commits": _("Commits")}
    url = found.expand(template)
    kept = _KEPT_PARAMETERS.get(site_name(url), ())
    parameters = found.string.partition("#")[0].partition("?")[2].split("&")
    if query := "&".join(each for each in parameters if each.partition("=")[0] in kept):
        url += ("&" if "?" in url else "?") + query
    return FeedLink(origin + url if url.startswith("/") else url, labels.get(label))
