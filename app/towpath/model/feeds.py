"""Subscriptions, their folders and their health."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import StrEnum
from urllib.parse import urlsplit

from towpath.model.errors import ErrorKind


class FeedKind(StrEnum):
    """How a subscription's stories are fetched."""

    FEED = "feed"  # a document, checked on a schedule
    FIREHOSE = "firehose"  # an endless stream, held open and filtered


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
    """What the user says about naming a feed to servers other than its publisher's."""

    AUTOMATIC = "automatic"  # private if it has a secret key in its URL or links
    PRIVATE = "private"
    PUBLIC = "public"  # whatever looks like a key is none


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
    """An OPML address that a folder follows."""

    id: int
    folder_id: int
    url: str
    trusted: bool  # the user gave this address, so it may be a private one
    login: str | None
    checked_at: datetime | None
    next_check: datetime
    error: str | None
    failures: int


@dataclass(frozen=True, slots=True)
class Folder:
    id: int
    parent_id: int | None
    path: tuple[str, ...]
    favourite: bool = False
    follows: ReadingList | None = None

    @property
    def name(self) -> str:
        return self.path[-1]


@dataclass(frozen=True, slots=True)
class Feed:
    id: int
    url: str
    kind: FeedKind = FeedKind.FEED
    custom_title: str | None = None
    publisher_title: str | None = None
    folder_id: int | None = None
    site_url: str | None = None
    icon_url: str | None = None
    interval: timedelta | None = None  # the user's own
    keep_days: int | None = None  # 0 is for ever, and None follows the preference
    favourite: bool = False  # by its own mark; a favourite folder's feeds are favourites too
    apart: bool = False  # kept out of the main river
    full_text: bool = False  # whole articles are fetched for its new stories
    notify: Notify = Notify.NORMAL
    trusted: bool = True  # the user gave this address, so it may be a private one
    private: bool = False  # it was last served from a private address, so its links may lead to one
    login: str | None = None  # the name of its keyring entry, if it has a password
    privacy: Privacy = Privacy.AUTOMATIC
    key_in_links: bool = False  # its redirect target, self link or a hub has a secret key in it
    filter: str | None = None  # a firehose's query, which says which entries to keep
    list_id: int | None = None  # the reading list that brought it, unless it is the user's own
    has_older: bool = False  # "Load older stories" has somewhere to go
    added_at: datetime | None = None
    checked_at: datetime | None = None
    fetched_at: datetime | None = None  # the last check that went well
    next_check: datetime | None = None  # None once stopped
    reason: ScheduleReason = ScheduleReason.NEW
    trouble: ErrorKind | None = None
    error: str | None = None
    failures: int = 0
    push: PushState = PushState.NONE
    moving_to: str | None = None  # the target of a permanent redirect that is not yet its address

    @property
    def title(self) -> str:
        return self.custom_title or self.publisher_title or urlsplit(self.url).hostname or self.url
