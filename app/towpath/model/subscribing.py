"""The results of looking for feeds, and of subscribing to them."""

from dataclasses import dataclass

from towpath.model.documents import Entry, Skipped
from towpath.model.feeds import Credentials, Feed, FeedKind


@dataclass(frozen=True, slots=True)
class ListChecked:
    url: str
    added: int = 0  # new to the library, or back in the list
    left: int = 0
    error: str | None = None
    passwords_not_kept: int = 0


@dataclass(frozen=True, slots=True)
class FoundFeed:
    """A URL that proved to be a feed, with enough of it for a preview. Or else one that is unread so far."""

    url: str
    title: str
    recent: tuple[Entry, ...]
    may_reach_private_network: bool
    subscribed: bool = False
    variant: str | None = None  # such as "Without Shorts" or "Releases"
    credentials: Credentials | None = None
    kind: FeedKind = FeedKind.FEED
    unread_because: str | None = None  # a sentence, if its host cannot serve it yet


@dataclass(frozen=True, slots=True)
class ImportResult:
    added: int
    already_there: int
    skipped: tuple[Skipped, ...]
    passwords_not_kept: int = 0  # there is no keyring, so they last only until exit
    added_ids: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True)
class Subscribed:
    feed: Feed
    already_there: bool
    password_not_kept: bool  # there is no keyring, so it lasts only until exit
