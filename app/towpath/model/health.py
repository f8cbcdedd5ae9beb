"""How a feed is doing, and what can be done about it."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from towpath.model.feeds import Feed
from towpath.model.moves import Move


class Remedy(StrEnum):
    RETRY = "retry"
    FIND_AGAIN = "find-again"
    SIGN_IN = "sign-in"
    KEEP = "keep"  # a feed that has left its reading list
    MOVE = "move"  # store the URL that it redirects to
    MERGE = "merge"  # with the feed that it redirects to
    KEEP_BOTH = "keep-both"  # decline that merge
    UNSUBSCRIBE = "unsubscribe"


@dataclass(frozen=True, slots=True)
class Gap:
    """A part of a stream that was missed."""

    at: datetime
    entries: int  # that the server dropped, or that could not be read
    seconds: int  # of the stream that were missed


@dataclass(frozen=True, slots=True)
class Health:
    feed: Feed
    last_event: str  # what happened last, as a sentence
    why_next: str  # why the next check is when it is, as a phrase
    stories_a_week: float
    last_story: datetime | None
    silent: bool  # no story for far longer than is usual for this feed
    remedies: tuple[Remedy, ...]  # best first
    gap: Gap | None = None  # the latest, if it is recent
    move: Move | None = None  # while it redirects permanently

    @property
    def merge_proposed(self) -> bool:
        return bool(self.move and self.move.merge_proposed)
