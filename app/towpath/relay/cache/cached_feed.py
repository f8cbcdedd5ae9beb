"""The life of one shared copy, as decisions with no I/O. Times are Unix seconds."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from towpath.logic.polling.schedule import SHORTEST, ScheduleInputs, next_check
from towpath.model.documents import PollingHints
from towpath.model.polling import Validators
from towpath.net.conditional import DELTA, NOT_MODIFIED
from towpath.net.headers import freshness
from towpath.net.messages import Head
from towpath.relay.leases.lease import DAY

# Nothing else is passed on: dates and ages would say when the copy was made, and so that somebody asked.
_PASSED_ON = ("content-type", "etag", "last-modified", "link", "x-sup-id")
_UNSHARED = {"private", "no-store"}


@dataclass(frozen=True, slots=True)
class FeedContents:
    """What the relay needs to know of a feed. These are plain values, to be stored as JSON."""

    entries: str  # a digest, which ignores changes around them such as a new lastBuildDate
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
    """The publisher's last good answer, but for its body."""

    url: str  # after redirects
    private: bool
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
    busy_until: float = 0  # some process is fetching it
    checks: int = 0  # how many fetches have ended
    signals: int = 0  # how often SUP has said that it changed
    checked_at: float = 0
    fresh_until: float = 0  # a failure is kept as well, or each reader would repeat it
    next_check: float = 0  # for a watch
    took: float = 0  # seconds
    failures: int = 0
    sup: str | None = None  # the key of the SUP lease that the publisher names
    edition: Snapshot | None = None

    def will_do(self, now: float, *, watched: bool) -> bool:
        return now < (max(self.fresh_until, self.next_check) if watched else self.fresh_until)

    def fetched(self, edition: Snapshot, now: float, *, signalled_by_sup: bool, luck: float) -> "CachedFeed":
        stated = [each for each in (edition.lifetime, edition.contents.ttl) if each is not None]
        # Where the publisher says nothing, it gets the shortest rest that any one reader would give it.
        fresh_for = min(max(stated, default=SHORTEST.total_seconds()), DAY)
        copy = replace(self, edition=edition, failures=0)
        return copy._ended(now, now + fresh_for, copy._next_check(now, luck, live=signalled_by_sup))

    def failed(self, now: float, *, withdrawn: bool, luck: float) -> "CachedFeed":
        copy = replace(self, edition=None if withdrawn else self.edition, failures=self.failures + 1)
        again = copy._next_check(now, luck, live=False)
        return copy._ended(now, again, again)

    def _ended(self, now: float, fresh_until: float, again: float) -> "CachedFeed":
        return replace(
            self,
            busy_until=0,
            checks=self.checks + 1,
            checked_at=now,
            fresh_until=fresh_until,
            next_check=again,
        )

    def _next_check(self, now: float, luck: float, *, live: bool) -> float:
        known_since = _moment(self.known_since) if self.checks else None
        situation = ScheduleInputs(_moment(now), known_since, failures=self.failures, live=live, luck=luck)
        if edition := self.edition:
            situation = replace(
                situation,
                story_times=[_moment(min(each, now)) for each in edition.contents.story_times],
                hints=edition.contents.hints,
                fresh_for=_span(edition.lifetime),
            )
        at = next_check(situation).at
        assert at is not None
        return at.timestamp()


def may_be_shared(head: Head) -> bool:
    """A move is left for each reader to hear from the publisher, since it rewrites their subscription."""
    directives = head.headers.get("cache-control", "").lower().split(",")
    return not (
        head.moved_to
        or head.status in (206, DELTA)
        or _UNSHARED & {each.partition("=")[0].strip() for each in directives}
    )


def snapshot_of(
    head: Head, validators: Validators, contents: FeedContents, before: Snapshot | None, now: datetime
) -> Snapshot:
    """A 304 updates the headers that it carries, and keeps the others."""
    fresh_for = freshness(head.headers, now)
    lifetime = None if fresh_for is None else fresh_for.total_seconds()
    headers = _passed_on(head.headers)
    if before and head.status == NOT_MODIFIED:
        headers.pop("content-type", None)  # the digest was made with the body's own
        headers, lifetime = before.headers | headers, before.lifetime if lifetime is None else lifetime
    return Snapshot(head.url, head.private, headers, lifetime, validators, contents)


def _passed_on(headers: Mapping[str, str]) -> dict[str, str]:
    return {name: headers[name] for name in _PASSED_ON if name in headers}


def _span(seconds: float | None) -> timedelta | None:
    return None if seconds is None else timedelta(seconds=seconds)


def _moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(max(0, seconds), UTC)
