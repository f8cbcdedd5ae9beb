"""What one check of a feed leaves for the next."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from towpath.model.documents import Include, PollingHints


@dataclass(frozen=True, slots=True)
class Validators:
    etag: str | None = None
    last_modified: str | None = None
    body_hash: str | None = None


@dataclass(frozen=True, slots=True)
class ReadingListFile:
    """One file of a reading list, as it was last fetched."""

    validators: Validators
    addresses: tuple[str, ...]
    includes: tuple[Include, ...]


class Direction(StrEnum):
    """Where a feed's rel="next" leads."""

    UNKNOWN = "unknown"
    OLDER = "older"
    NEWER = "newer"


@dataclass(frozen=True, slots=True)
class Pagination:
    """How far a feed's other pages have been followed. Times are in milliseconds."""

    direction: Direction = Direction.UNKNOWN
    # While the direction is unknown: the page to try, and what to compare it with.
    probe_url: str | None = None
    probe_after: int = 0
    probes: int = 0
    head_newest: int | None = None
    # Forward: the page that new entries will appear on.
    cursor: str | None = None
    cursor_validators: Validators = Validators()
    head_read_at: int = 0
    # Backward: where to go on filling a gap, until a known story with an id up to `gap_floor` is met.
    gap_url: str | None = None
    gap_floor: int = 0
    # Backward, on request.
    older_url: str | None = None
    older_ended: bool = False


@dataclass(frozen=True, slots=True)
class PollState:
    validators: Validators = Validators()
    hints: PollingHints = PollingHints()
    fresh_seconds: float | None = None  # stored because a 304 need not repeat its cache headers
    pagination: Pagination = Pagination()
    # The story that each entry of the last document became, by its source hash. These are not parsed again.
    stories: Mapping[int, int] = field(default_factory=dict)
    # Since the last successful check: how many were answered with 429, and how many met a site's outage.
    refusals: int = 0
    outage_checks: int = 0
