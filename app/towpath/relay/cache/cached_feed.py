"""A cached feed's state and its transitions, with no I/O. Times are Unix seconds."""

import hashlib
import zlib
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from towpath.logic.polling.schedule import (
    LONGEST_FRESHNESS,
    RHYTHM_STORIES,
    SHORTEST,
    ScheduleInputs,
    next_check,
)
from towpath.logic.polling.validators import validators_to_send
from towpath.model.documents import PollingHints
from towpath.model.polling import Validators
from towpath.net.conditional import DELTA, NOT_MODIFIED
from towpath.net.headers import freshness
from towpath.net.messages import Head
from towpath.relay.leases.lease import DAY

# Other headers are dropped: Date and Age would reveal that another client requested the feed earlier.
_SHARED_HEADERS = ("content-type", "etag", "last-modified", "link", "x-sup-id")
_UNSHAREABLE = {"private", "no-store"}


@dataclass(frozen=True, slots=True)
class FeedContents:
    """What the relay needs from a parsed feed, as plain values that can be stored as JSON."""

    entries: str  # a digest of the entries alone, so that a new lastBuildDate is not a change
    story_times: list[float]  # the latest, newest first
    sup_url: str | None
    ttl: float | None
    update_period: float | None
    skip_hours: list[int]
    skip_days: list[int]

    @property
    def hints(self) -> PollingHints:
        return PollingHints(
            _span(self.ttl), _span(self.update_period), frozenset(self.skip_hours), frozenset(self.skip_days)
        )


@dataclass(frozen=True, slots=True)
class Snapshot:
    """The publisher's last good response, without its body."""

    url: str  # after redirects
    private: bool  # it came from a private network address
    headers: dict[str, str]
    lifetime: float | None  # by the cache headers, if there were any
    validators: Validators
    contents: FeedContents

    @property
    def public_headers(self) -> dict[str, str]:
        stated = {} if self.lifetime is None else {"cache-control": f"max-age={self.lifetime:.0f}"}
        return self.headers | stated


@dataclass(frozen=True, slots=True)
class CachedFeed:
    key: str
    known_since: float
    busy_until: float = 0  # a process has claimed the fetch until then
    checks: int = 0  # how many fetches have ended
    signals: int = 0  # how often SUP has said that it changed
    checked_at: float = 0
    fresh_until: float = 0  # failures are cached too, or each client would repeat them
    next_check: float = 0  # for a watch
    took: float = 0  # seconds that a full fetch takes
    failures: int = 0
    sup: str | None = None  # the key of the SUP lease that the publisher names
    snapshot: Snapshot | None = None

    def is_fresh(self, now: float, *, watched: bool) -> bool:
        return now < (max(self.fresh_until, self.next_check) if watched else self.fresh_until)

    def validators(self, now: float) -> Validators:
        """Return the validators for a request to the publisher."""
        if self.snapshot is None:
            return Validators()
        at_last_check, age = (timedelta(seconds=each - self.known_since) for each in (self.checked_at, now))
        return validators_to_send(self.snapshot.validators, at_last_check, age)

    def fetched(
        self, snapshot: Snapshot, now: float, *, signalled_by_sup: bool, jitter: float
    ) -> "CachedFeed":
        lifetime = snapshot.lifetime and min(snapshot.lifetime, LONGEST_FRESHNESS.total_seconds())
        stated = [each for each in (lifetime, snapshot.contents.ttl) if each is not None]
        # If the publisher states no lifetime, use the app's shortest interval between checks.
        fresh_for = min(max(stated, default=SHORTEST.total_seconds()), DAY)
        cached = replace(self, snapshot=snapshot, failures=0)
        return cached._ended(now, now + fresh_for, cached._next_check(now, jitter, live=signalled_by_sup))

    def failed(self, now: float, *, withdrawn: bool, jitter: float) -> "CachedFeed":
        cached = replace(self, snapshot=None if withdrawn else self.snapshot, failures=self.failures + 1)
        again = cached._next_check(now, jitter, live=False)
        return cached._ended(now, again, again)

    def _ended(self, now: float, fresh_until: float, again: float) -> "CachedFeed":
        released = replace(self, busy_until=0, checks=self.checks + 1, checked_at=now)
        return replace(released, fresh_until=fresh_until, next_check=again)

    def _next_check(self, now: float, jitter: float, *, live: bool) -> float:
        known_since = _moment(self.known_since) if self.checks else None
        inputs = ScheduleInputs(_moment(now), known_since, failures=self.failures, live=live, jitter=jitter)
        if snapshot := self.snapshot:
            inputs = replace(
                inputs,
                story_times=[_moment(min(each, now)) for each in snapshot.contents.story_times],
                hints=snapshot.contents.hints,
                fresh_for=_span(snapshot.lifetime),
            )
        at = next_check(inputs).at
        assert at is not None
        return at.timestamp()


def read_feed(body: bytes, url: str, content_type: str | None) -> tuple[FeedContents, bytes]:
    """In a worker, return the feed's summary and compressed body. Raises TowpathError unless it is whole."""
    from towpath.formats.feeds.parse import parse_feed  # keeps feedparser and lxml out of the server process

    document = parse_feed(body, url, content_type)
    hints, times = document.hints, [entry.date.timestamp() for entry in document.entries if entry.date]
    contents = FeedContents(
        entries=hashlib.sha256(ascii((document.entries, document.tombstones)).encode()).hexdigest(),
        story_times=sorted(times, reverse=True)[:RHYTHM_STORIES],
        sup_url=document.sup_url,
        ttl=hints.ttl.total_seconds() if hints.ttl else None,
        update_period=hints.update_period.total_seconds() if hints.update_period else None,
        skip_hours=sorted(hints.skip_hours),
        skip_days=sorted(hints.skip_days),
    )
    return contents, zlib.compress(body)


def may_be_shared(head: Head) -> bool:
    """A feed that has moved is not shared: each client must get the redirect from the publisher itself."""
    directives = head.headers.get("cache-control", "").lower().split(",")
    return not (
        head.moved_to
        or head.status in (206, DELTA)
        or _UNSHAREABLE & {each.partition("=")[0].strip() for each in directives}
    )


def snapshot_of(
    head: Head, validators: Validators, contents: FeedContents, before: Snapshot | None, now: datetime
) -> Snapshot:
    """Build a snapshot from a response. A 304 updates the headers that it carries, and keeps the others."""
    fresh_for = freshness(head.headers, now)
    lifetime = None if fresh_for is None else fresh_for.total_seconds()
    headers = {name: head.headers[name] for name in _SHARED_HEADERS if name in head.headers}
    if before and head.status == NOT_MODIFIED:
        headers.pop("content-type", None)  # the digest was made with the body's own
        headers, lifetime = before.headers | headers, before.lifetime if lifetime is None else lifetime
    return Snapshot(head.url, head.on_private_network, headers, lifetime, validators, contents)


def _span(seconds: float | None) -> timedelta | None:
    return None if seconds is None else timedelta(seconds=seconds)


def _moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(max(0, seconds), UTC)
