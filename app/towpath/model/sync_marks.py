"""What syncing seen marks and stars will do, or has done."""

from dataclasses import dataclass
from enum import StrEnum


class Mark(StrEnum):
    """The marks that are synced. The values are column names."""

    SEEN = "seen"
    STARRED = "starred"


@dataclass(frozen=True, slots=True)
class MarksPlan:
    """Counts of stories. "There" is the server."""

    seen_there: int = 0
    starred_there: int = 0
    seen_here: int = 0
    starred_here: int = 0
    only_on_server: int = 0  # unread or starred, and not here yet
    seen_there_later: int = 0  # at most; they are in feeds that the server has yet to be sent


@dataclass(frozen=True, slots=True)
class MarksSynced:
    sent: int = 0
    taken: int = 0
    stored: int = 0  # stories made from the server's text
    unstars_held: int = 0  # stars taken off on the server, too many to follow without asking


@dataclass(frozen=True, slots=True)
class ListedItems:
    """The ids that the server lists. Pages can skip some, so absence from a list only suggests a change."""

    all: set[str]
    unread: set[str]
    starred: set[str]

    def note(self, item_id: str, mark: Mark, value: bool) -> None:
        """Correct the lists with what has been read from an item itself."""
        ids, is_member = (self.unread, not value) if mark is Mark.SEEN else (self.starred, value)
        (ids.add if is_member else ids.discard)(item_id)
