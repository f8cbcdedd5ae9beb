"""How well-known sites behave when their feeds are fetched: their quotas, outages and hubs."""

import re
from datetime import timedelta
from typing import NamedTuple

from towpath.model.errors import ErrorKind, TowpathError


class KnownQuota(NamedTuple):
    host: str  # the name under which all of the site's hosts are counted
    spacing: timedelta  # between one request and the next


# Each pattern matches a whole host name.
_QUOTAS = {r"(?:(?:www|old|new|np|m|sh)\.)?reddit\.com": KnownQuota("reddit.com", timedelta(minutes=1))}

_YOUTUBE_FEEDS = r"https?://(?:www\.)?youtube\.com/(?:xml/)?feeds/videos\.xml\?"
# By the start of their URLs, the sites whose feeds all answer 404 or 500 for hours at a time.
_OUTAGES = {_YOUTUBE_FEEDS: "YouTube"}
# Feeds whose URL holds a well-formed id, and so is unlikely to be mistyped.
_WELL_FORMED = rf"{_YOUTUBE_FEEDS}(?:channel_id=UC|playlist_id=UULF)[\w-]{{22}}"

# Feeds that have a hub and do not name it: the hub, and then the topics. Google documents the first of
# YouTube's topics, and its pushes name the second.
_UNADVERTISED_HUBS = {
    rf"{_YOUTUBE_FEEDS}(?:[^#]*&)?channel_id=(UC[\w-]+)": (
        "https://pubsubhubbub.appspot.com/",
        r"https://www.youtube.com/feeds/videos.xml?channel_id=\1",
        r"https://www.youtube.com/xml/feeds/videos.xml?channel_id=\1",
    )
}
# Hubs that serve https, although many feeds name them with http.
_HTTPS_HUBS = r"http://(pubsubhubbub\.appspot\.com|(?:[\w-]+\.)?superfeedr\.com)(?::80)?(?=[/?#]|$)"


def known_quota(host: str) -> KnownQuota | None:
    """Return the quota that a host is known to have. `host` may include a port."""
    name = host.partition(":")[0]
    return next((quota for pattern, quota in _QUOTAS.items() if re.fullmatch(pattern, name)), None)


def quota_host(host: str) -> str:
    """Return the name under which requests to a host are counted."""
    return quota.host if (quota := known_quota(host)) else host


def site_with_outages(feed_url: str) -> str | None:
    """Return the name of the feed's site, if all of its feeds are known to go missing at times."""
    return next((name for pattern, name in _OUTAGES.items() if re.match(pattern, feed_url)), None)


def may_be_outage(feed_url: str, error: TowpathError) -> bool:
    """Whether the feed's site is known to answer like this for all of its feeds at times."""
    return error.kind in (ErrorKind.NOT_FOUND, ErrorKind.SERVER_ERROR) and bool(site_with_outages(feed_url))


def is_well_formed(feed_url: str) -> bool:
    """Whether the feed can be trusted to exist while its site has an outage."""
    return re.fullmatch(_WELL_FORMED, feed_url) is not None


def unadvertised_hubs(feed_url: str) -> list[tuple[str, str]]:
    """Return each WebSub hub and topic of a feed that supports push but does not advertise it."""
    for pattern, (hub, *topics) in _UNADVERTISED_HUBS.items():
        if found := re.match(pattern, feed_url):
            return [(hub, found.expand(topic)) for topic in topics]
    return []


def secure_hub(hub: str) -> str:
    """Return the hub's https URL if it is known to have one. Only there can its pushes be signed."""
    return re.sub(f"^{_HTTPS_HUBS}", r"https://\1", hub, flags=re.IGNORECASE)
