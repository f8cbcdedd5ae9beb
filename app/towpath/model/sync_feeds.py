"""What a sync does to subscriptions, what it asks about them, and what it remembers of them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from towpath.model.feeds import Feed, Secrecy


class SecretFeed(NamedTuple):
    feed: Feed
    why: Secrecy


@dataclass(frozen=True, slots=True)
class FeedPlan:
    """What a sync would change, or has changed. "There" is the server, and feeds go by their titles."""

    add_here: tuple[str, ...] = ()
    add_there: tuple[str, ...] = ()
    change_here: tuple[str, ...] = ()  # the title or the folder
    change_there: tuple[str, ...] = ()
    remove_here: tuple[str, ...] = ()
    remove_there: tuple[str, ...] = ()
    refused: tuple[str, ...] = ()  # by the server; they are sent again later
    secret: tuple[SecretFeed, ...] = ()  # sent only if the user chooses them
    missing: tuple[Feed, ...] = ()  # gone from the server in a mass removal, and waiting for an answer
    server_was_reset: bool = False  # they went because its list was empty, or it was rebuilt
    feed_ids: Mapping[str, int] = field(default_factory=dict)  # of the paired feeds, by the server's ids


@dataclass(frozen=True, slots=True)
class FeedAnswers:
    """The user's answers to a FeedPlan, as feed ids."""

    send_secret: frozenset[int] = frozenset()
    remove: frozenset[int] = frozenset()  # missing feeds to unsubscribe from
    keep: frozenset[int] = frozenset()  # missing feeds to send to the server again


class Agreed(NamedTuple):
    """A title or a folder name, as each side had it when they last agreed."""

    ours: str
    theirs: str
    sending: str | None = None  # sent since, without an answer


@dataclass(frozen=True, slots=True)
class FeedPair:
    server_id: str
    server_url: str
    feed_id: int
    title: Agreed
    folder_name: Agreed


class PendingReason(StrEnum):
    SENDING = "sending"  # its addition or removal was sent, and no list has shown the result yet
    MASS_REMOVAL = "mass-removal"
    SERVER_RESET = "server-reset"


@dataclass(frozen=True, slots=True)
class PendingFeed:
    """A feed whose presence on the server is not settled."""

    reason: PendingReason
    server_id: str | None = None  # from the server's answer to its addition
    retry_at: datetime | None = None  # after the server has refused it


@dataclass(frozen=True, slots=True)
class LocalFeed:
    feed: Feed
    urls: tuple[str, ...]  # its URL, its former ones, and the one that it is moving to
    folder: tuple[str, ...] = ()
    removed_at: datetime | None = None
    pending: PendingFeed | None = None
