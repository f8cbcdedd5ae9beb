"""What particular sites need before they say where a feed is: a call to their API, or a cookie."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from towpath.formats.urls import absolute, site_name, split_credentials
from towpath.model.documents import FeedLink
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.translation import _


@dataclass(frozen=True, slots=True)
class Lookup:
    """A JSON API that names the feeds behind a page."""

    page: str  # matches the start of the page's URL, after its scheme and any "www."
    api_url: str  # \1 is the first group of `page`
    paths: tuple[str, ...]  # keys that lead to values, best first; a list on the way is searched whole
    value: str  # the pattern that a value has to match
    feed_url: str  # {} is the value


_LOOKUPS = (
    Lookup(
        page=r"(?:(?:embed|geo)\.)?(?:podcasts|itunes)\.apple\.com/(?:\w\w/)?podcast/(?:[^/?#]+/)?id(\d+)",
        api_url=r"https://itunes.apple.com/lookup?id=\1",
        paths=("results.feedUrl",),
        value=r"(?i)https?://.+",
        feed_url="{}",
    ),
    # A handle names a person, whose publications can have any subdomain.
    Lookup(
        page=r"substack\.com/@([\w.-]+)",
        api_url=r"https://substack.com/api/v1/user/\1/public_profile",
        paths=("primaryPublication.subdomain", "publicationUsers.publication.subdomain"),
        value=r"[\w-]+",
        feed_url="https://{}.substack.com/feed",
    ),
)

# In the EU and the UK, YouTube redirects to a consent page unless it gets this cookie. The value rejects all.
_YOUTUBE_PAGE = re.compile(r"https?://(?:(?:www\.|m\.|music\.)?youtube\.com|youtu\.be)/(?!(?:xml/)?feeds/)")
_YOUTUBE_COOKIE = ("https://www.youtube.com/", "SOCS=CAE=; Domain=youtube.com; Path=/")
_YOUTUBE_CONSENT_HOSTS = ("consent.youtube.com", "consent.google.com")


def lookup_for(page_url: str) -> Lookup | None:
    """Return the look-up for a page, with its `api_url` filled in."""
    rest = split_credentials(page_url)[0].partition("://")[2].removeprefix("www.")
    for lookup in _LOOKUPS:
        if found := re.match(lookup.page, rest, re.IGNORECASE):
            return replace(lookup, api_url=found.expand(lookup.api_url))
    return None


def feed_links(lookup: Lookup, answer: bytes) -> list[FeedLink]:
    """Return at least one feed from the API's answer, or raise TowpathError."""
    site = site_name(lookup.api_url)
    try:
        document = json.loads(answer)
        values = [value for path in lookup.paths for value in _strings_at(document, path.split("."))]
    except (ValueError, RecursionError) as error:
        words = _("{site} gave an answer that Towpath cannot read.")
        raise TowpathError(ErrorKind.MALFORMED, words.format(site=site)) from error
    urls = (
        absolute("", lookup.feed_url.format(value)) for value in values if re.fullmatch(lookup.value, value)
    )
    if links := [FeedLink(url) for url in urls if url]:
        return links
    raise TowpathError(ErrorKind.WEB_PAGE, _("{site} lists no public feed for that page.").format(site=site))


def _strings_at(node: object, keys: Sequence[str]) -> Iterator[str]:
    if isinstance(node, list):
        for item in node:
            yield from _strings_at(item, keys)
    elif isinstance(node, dict) and keys:
        yield from _strings_at(node.get(keys[0]), keys[1:])
    elif isinstance(node, str) and not keys:
        yield node


def cookies_for(page_url: str) -> tuple[tuple[str, str], ...]:
    """The constant cookies to send when looking for feeds on a page, as `Request.cookies` takes them."""
    return (_YOUTUBE_COOKIE,) if _YOUTUBE_PAGE.match(page_url) else ()


def consent_wall(page_url: str) -> TowpathError | None:
    """The error to give if a request ended on a site's consent page."""
    if site_name(page_url) not in _YOUTUBE_CONSENT_HOSTS:
        return None
    words = _(
        "YouTube showed its cookie consent page instead. On the channel’s page, choose “Share channel” and "
        "“Copy channel ID”, then paste youtube.com/channel/ followed by that ID."
    )
    return TowpathError(ErrorKind.NOT_POSSIBLE, words)
