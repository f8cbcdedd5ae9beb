"""Feeds that redirect permanently, and the merges that moving them would cause."""

from dataclasses import dataclass
from datetime import datetime, timedelta


@dataclass(frozen=True, slots=True)
class Redirect:
    """A permanent redirect that is followed at each check, but is not yet the feed's URL."""

    url: str
    may_reach_private_network: bool  # the target may be on a private network
    first_seen: datetime
    last_seen: datetime
    observed: timedelta = timedelta()  # how much of the time since `first_seen` the checks account for
    merge_declined: bool = False
    target_wanted: bool = False  # the user asked for the target too, and was told that they already follow it


@dataclass(frozen=True, slots=True)
class Merge:
    """The feed that is already at a URL, and what merging with it would change."""

    feed_id: int
    title: str
    url: str
    subscribed: bool  # False if the user has unsubscribed from it
    mutes: tuple[str, ...]  # the names of the mutes that name only one of the two feeds
    apart_differs: bool  # only one of the two is kept out of the main river


@dataclass(frozen=True, slots=True)
class Move:
    """A pending move, as Feed health reports it."""

    redirect: Redirect
    merge: Merge | None  # set if the move needs the user's agreement
    merge_proposed: bool  # the redirect has stood for a week, and the user has not answered
