"""Parses response headers: freshness, Retry-After, links and SUP."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from urllib.parse import urljoin

from towpath.net.messages import Head
from towpath.net.rate_limits import LONGEST_PAUSE

UNSTATED_PAUSE = timedelta(minutes=10)

_MAX_AGE = re.compile(r'(?:^|[\s,])max-age\s*=\s*"?(\d+)', re.IGNORECASE | re.ASCII)
_LINK = re.compile(r'<([^<>]*)>((?:[^,"<]|"[^"]*")*)')
_REL = re.compile(r';\s*rel\s*=\s*(?:"([^"]*)"|([^\s;]+))', re.IGNORECASE)


def _seconds(text: str) -> timedelta | None:
    text = text.strip()
    if not (text.isascii() and text.isdigit()):
        return None
    return timedelta(seconds=min(float(text), 1e9))


def _date(text: str) -> datetime | None:
    try:
        moment = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _wait_until(text: str, headers: Mapping[str, str], now: datetime) -> timedelta | None:
    """Return the time left until an HTTP date, by the server's Date header, since the clocks may differ."""
    moment = _date(text)
    return moment - (_date(headers.get("date", "")) or now) if moment else None


def freshness(headers: Mapping[str, str], now: datetime) -> timedelta | None:
    """How much longer the response stays fresh, or None if the headers do not say."""
    control = headers.get("cache-control", "")
    if "no-cache" in control.lower():
        return timedelta(0)
    if max_age := _MAX_AGE.search(control):
        lifetime = _seconds(max_age[1])
    elif "expires" in headers:
        lifetime = _wait_until(headers["expires"], headers, now)
    else:
        return timedelta(0) if control else None
    age = _seconds(headers.get("age", "")) or timedelta(0)
    return max(timedelta(0), (lifetime or timedelta(0)) - age)


def pause_asked(head: Head, now: datetime) -> timedelta | None:
    """How long a 429 or 503 asks us to stay away from its host."""
    if head.status not in (429, 503):
        return None
    text = head.headers.get("retry-after", "")
    wait = _seconds(text)
    if wait is None:
        wait = _wait_until(text, head.headers, now)
    if wait is None:
        return UNSTATED_PAUSE if head.status == 429 else None
    return min(wait, LONGEST_PAUSE)


def links(head: Head, rel: str) -> list[str]:
    """Return every Link with that relation. httpx 0.28 keeps only one, and does not split rel="a b"."""
    found = []
    for target, parameters in _LINK.findall(head.headers.get("link", "")):
        if (rels := _REL.search(parameters)) and rel in (rels[1] or rels[2] or "").lower().split():
            with suppress(ValueError):
                found.append(urljoin(head.url, target.strip()))
    return [url for url in found if url.startswith(("http://", "https://"))]


def sup_url_of(head: Head, in_document: str | None) -> str | None:
    """Return the feed's Simple Update Protocol URL, DOCUMENT#TOKEN. Headers override the document."""
    named = [*links(head, "updates"), in_document or ""]
    with suppress(ValueError):
        if stated := head.headers.get("x-sup-id", "").strip():
            named.insert(0, urljoin(head.url, stated))
    return next(
        (url for url in named if url.startswith(("http://", "https://")) and url.partition("#")[2]), None
    )
