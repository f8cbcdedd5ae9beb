"""Subscriptions, their folders and their health."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import StrEnum
from typing import NamedTuple, TypedDict
from urllib.parse import urlsplit

from towpath.model.errors import ErrorKind


class FeedKind(StrEnum):
    """How a subscription's stories are fetched."""

    FEED = "feed"  # a document, checked on a schedule
    FIREHOSE = "firehose"  # an endless stream, held open and filtered

    @property
    def is_polled(self) -> bool:
        """Whether the poller checks it. Every other kind has its code behind `intake.sources`."""
        return self is FeedKind.FEED

    @property
    def has_filter(self) -> bool:
        return self is FeedKind.FIREHOSE


class ScheduleReason(StrEnum):
    """Why a feed's next check is when it is."""

    NEW = "new"
    DEFAULT = "default"
    RHYTHM = "rhythm"
    CHOSEN = "chosen"
    TTL = "ttl"
    UPDATE_PERIOD = "update-period"
    CACHE = "cache"
    SKIP = "skip"
    BACKOFF = "backoff"
    HOST_PAUSED = "host-paused"
    SITE_DOWN = "site-down"
    MORE_PAGES = "more-pages"
    LIVE = "live"
    ANNOUNCED = "announced"
    GONE = "gone"
    FIREHOSE = "firehose"
    LEFT_LIST = "left-list"


class PushState(StrEnum):
    LIVE = "live"
    PENDING = "pending"
    FAILED = "failed"
    NONE = "none"


class Privacy(StrEnum):
    """The user's setting for whether a feed may be named to servers other than its publisher's."""

    AUTOMATIC = "automatic"  # private if it has a secret key in its URL or links
    PRIVATE = "private"
    PUBLIC = "public"  # public even if its URL seems to have a secret key


class Secrecy(StrEnum):
    """Why a feed is named to nobody but its publisher."""

    FIREHOSE = "firehose"
    PASSWORD = "password"
    MARKED_PRIVATE = "marked-private"
    KEY_IN_URL = "key-in-url"
    KEY_IN_LINKS = "key-in-links"
    PRIVATE_NETWORK = "private-network"


class Notify(StrEnum):
    ALWAYS = "always"
    NORMAL = "normal"
    NEVER = "never"


@dataclass(frozen=True, slots=True)
class Credentials:
    name: str
    password: str = field(repr=False)


@dataclass(frozen=True, slots=True)
class ReadingList:
    """An OPML URL that a folder follows."""

    id: int
    folder_id: int
    url: str
    may_reach_private_network: bool  # the user gave this URL, so the SSRF guard exempts it
    login: str | None
    checked_at: datetime | None
    next_check: datetime
    error: str | None
    failures: int


@dataclass(frozen=True, slots=True, kw_only=True)
class InheritableSettings:
    """What the user chooses for a feed or a folder. None follows the folder that it is in."""

    apart: bool | None = None  # left out of the main river
    full_text: bool | None = None  # whole articles are fetched for new stories
    notify: Notify | None = None


class InheritableChanges(TypedDict, total=False):
    """Any subset of the fields of InheritableSettings."""

    apart: bool | None
    full_text: bool | None
    notify: Notify | None


class EffectiveSettings(NamedTuple):
    """What applies to a feed or a folder: its own choice, else the nearest folder's, else these defaults."""

    apart: bool = False
    full_text: bool = False
    notify: Notify = Notify.NORMAL


@dataclass(frozen=True, slots=True)
class Folder(InheritableSettings):
    id: int
    parent_id: int | None
    path: tuple[str, ...]
    favourite: bool = False
    follows: ReadingList | None = None
    effective: EffectiveSettings = field(default_factory=EffectiveSettings)

    @property
    def name(self) -> str:
        return self.path[-1]


@dataclass(frozen=True, slots=True, kw_only=True)
class FeedSettings(InheritableSettings):
    """What the user chooses for a feed. A default means that nothing was chosen.

    Each field but `interval` is stored in the `feeds` column of the same name.
    """

    custom_title: str | None = None
    folder_id: int | None = None
    interval: timedelta | None = None  # between checks; None follows how often the feed publishes
    keep_days: int | None = None  # 0 is for ever, and None follows the preference
    favourite: bool = False  # the feeds in a favourite folder are favourites whatever this says
    privacy: Privacy = Privacy.AUTOMATIC
    filter: str | None = None  # a firehose's query, which says which entries to store


class SettingsChanges(InheritableChanges, total=False):
    """Any subset of the fields of FeedSettings."""

    custom_title: str | None
    folder_id: int | None
    interval: timedelta | None
    keep_days: int | None
    favourite: bool
    privacy: Privacy
    filter: str | None


@dataclass(frozen=True, slots=True)
class Feed(FeedSettings):
    """A subscription: its settings, its publisher's details, its schedule and its health."""

    id: int
    url: str
    kind: FeedKind = FeedKind.FEED
    publisher_title: str | None = None
    site_url: str | None = None
    icon_url: str | None = None
    may_reach_private_network: bool = True  # the user gave this URL, so the SSRF guard exempts it
    on_private_network: bool = False  # as of the last fetch; if so, its links may lead to one too
    login: str | None = None  # the name of its keyring entry, if it has a password
    key_in_links: bool = False  # its redirect target, self link or a hub has a secret key in it
    list_id: int | None = None  # the reading list that brought it, unless it is the user's own
    has_older: bool = False  # it has an older page for "Load older stories" to fetch
    added_at: datetime | None = None
    checked_at: datetime | None = None
    fetched_at: datetime | None = None  # the last successful check
    next_check: datetime | None = None  # None once stopped
    reason: ScheduleReason = ScheduleReason.NEW
    error_kind: ErrorKind | None = None
    error: str | None = None
    failures: int = 0
    push: PushState = PushState.NONE
    moving_to: str | None = None  # the target of a permanent redirect that is not yet its URL
    effective: EffectiveSettings = field(default_factory=EffectiveSettings)

    @property
    def takes_filter(self) -> bool:
        """Also true for a firehose that was imported as an ordinary feed, and still needs its filter."""
        return self.kind.has_filter or self.error_kind is ErrorKind.FIREHOSE

    @property
    def title(self) -> str:
        return self.custom_title or self.publisher_title or urlsplit(self.url).hostname or self.url
