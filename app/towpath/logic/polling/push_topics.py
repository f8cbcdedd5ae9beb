"""Whether a push topic is the feed that names it. A category's feed often names the site's main feed."""

import re
from collections.abc import Iterable
from urllib.parse import parse_qsl, unquote, urlsplit

# These do not change a feed's entries: tracking parameters, and FeedBurner's and Blogger's format options.
_HARMLESS_PARAMETER = r"(?i)utm_\w+=.*|(?:format|fmt)=xml|alt=rss"


def is_same_feed(topic: str, feed_urls: Iterable[str]) -> bool:
    """Whether `topic` is one of the URLs that serve the feed, or another spelling of one."""
    try:
        return _normalised(topic) in map(_normalised, feed_urls)
    except ValueError:
        return False


def _normalised(url: str) -> tuple[str, str, list[tuple[str, str]]]:
    parts = urlsplit(url)
    host = re.sub(r"^www\.|:(?:80|443)$", "", parts.netloc.lower())
    pairs = parse_qsl(parts.query, keep_blank_values=True, errors="surrogateescape")
    significant = sorted(pair for pair in pairs if not re.fullmatch(_HARMLESS_PARAMETER, "=".join(pair)))
    return host, unquote(parts.path, errors="surrogateescape").rstrip("/"), significant
