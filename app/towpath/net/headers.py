"""Parses response headers: freshness, Retry-After, quotas, links and SUP."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import NamedTuple
from urllib.parse import urljoin

from towpath.net.messages import Head

LONGEST_PAUSE = timedelta(days=7)
LONGEST_QUOTA_WAIT = timedelta(days=1)
UNSTATED_PAUSE = timedelta(minutes=10)

_MAX_AGE = re.compile(r'(?:^|[\s,])max-age\s*=\s*"?(\d+)', re.IGNORECASE | re.ASCII)
_QUOTA_PREFIXES = ("x-ratelimit", "x-rate-limit", "ratelimit")
_QUOTA_PARAMETER = re.compile(r"(?:^|[\s,;])(r|remaining|t|reset)\s*=\s*([^\s,;]+)", re.IGNORECASE)
_NUMBER = re.compile(r"-?\d{1,15}(?:\.\d+)?", re.ASCII)
# A reset this large is a Unix time and not a number of seconds. A thousand times more is in milliseconds.
_UNIX_TIME = 1e9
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


class StatedQuota(NamedTuple):
    remaining: float  # requests
    wait: timedelta  # zero while any remain


def stated_quota(headers: Mapping[str, str], now: datetime) -> StatedQuota | None:
    """Read the X-RateLimit headers and the IETF drafts' RateLimit. Of several quotas the tightest counts."""
    stated = [(headers.get(f"{each}-remaining"), headers.get(f"{each}-reset")) for each in _QUOTA_PREFIXES]
    # Later drafts list several quotas, each with parameters after semicolons. Earlier ones give only one.
    field = headers.get("ratelimit", "")
    for member in field.split(",") if ";" in field else [field]:
        values = {name.lower(): value for name, value in _QUOTA_PARAMETER.findall(member)}
        stated.append((values.get("r", values.get("remaining")), values.get("t", values.get("reset"))))
    quotas = []
    for remaining, reset in stated:
        left, wait = _number(remaining or ""), _until_reset(reset or "", headers, now)
        if left is not None and wait is not None:
            # The second is added because servers round the time down.
            wait = min(wait + timedelta(seconds=1), LONGEST_QUOTA_WAIT) if left < 1 else timedelta(0)
            quotas.append(StatedQuota(left, wait))
    if not quotas:
        return None
    return StatedQuota(min(each.remaining for each in quotas), max(each.wait for each in quotas))


def _number(text: str) -> float | None:
    return float(text) if _NUMBER.fullmatch(text.strip()) else None


def _until_reset(text: str, headers: Mapping[str, str], now: datetime) -> timedelta | None:
    """Read a quota's reset, which is a number of seconds, a Unix time, or an ISO or HTTP date."""
    number, moment = _number(text), _date(text)
    if number is not None and number < _UNIX_TIME:
        wait = timedelta(seconds=max(number, 0)) - (_seconds(headers.get("age", "")) or timedelta(0))
        return max(wait, timedelta(0))
    with suppress(ValueError, OverflowError, OSError):
        if number is None:
            moment = moment or datetime.fromisoformat(text.strip())
        else:
            moment = datetime.fromtimestamp(number / 1000 if number >= 1000 * _UNIX_TIME else number, UTC)
    if moment is None:
        return None
    moment = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return max(moment - (_date(headers.get("date", "")) or now), timedelta(0))


def retry_after(head: Head, now: datetime) -> timedelta | None:
    """How long a refusal says to wait: by Retry-After, or else until its quota is reset."""
    text = head.headers.get("retry-after", "")
    wait = _seconds(text)
    if wait is None:
        wait = _wait_until(text, head.headers, now)
    if wait is None:
        quota = stated_quota(head.headers, now)
        return quota.wait if quota and quota.wait else None
    return min(max(wait, timedelta(0)), LONGEST_PAUSE)


def pause_asked(head: Head, now: datetime) -> timedelta | None:
    """How long a response asks us to stay away from its host: a 429, a 503, or any whose quota is spent."""
    if head.is_redirect:
        return None  # Its target on the same host would never be reached.
    if head.status not in (429, 503):
        quota = stated_quota(head.headers, now)
        return quota.wait if quota and quota.wait else None
    wait = retry_after(head, now)
    return UNSTATED_PAUSE if wait is None and head.status == 429 else wait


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
