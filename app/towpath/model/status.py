"""What the library tells its listeners."""

from dataclasses import dataclass
from enum import Enum, StrEnum, auto


class Change(Enum):
    STORIES = auto()  # added, edited or withdrawn
    MARKS = auto()  # seen, opened or starred
    FEEDS = auto()  # subscriptions, folders, names or health
    PROGRESS = auto()
    RELAY = auto()
    PREFERENCES = auto()


@dataclass(frozen=True, slots=True)
class Progress:
    done: int = 0
    total: int = 0
    offline: bool = False

    @property
    def busy(self) -> bool:
        return self.done < self.total


class Connection(StrEnum):
    UNPAIRED = "unpaired"
    CONNECTING = "connecting"
    CONNECTED = "connected"
    AWAY = "away"
    REFUSED = "refused"  # the relay no longer accepts this token


@dataclass(frozen=True, slots=True)
class RelayStatus:
    connection: Connection
    url: str | None
    offering: int  # feeds that offer push
    live: int
    error: str | None = None
