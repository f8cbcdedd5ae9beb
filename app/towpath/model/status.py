"""What the library tells its listeners."""

from dataclasses import dataclass
from enum import Enum, StrEnum, auto

from towpath.model.feeds import Feed
from towpath.model.trouble import TowpathError


class Change(Enum):
    STORIES = auto()  # added, edited or withdrawn
    MARKS = auto()  # seen, opened or starred
    FEEDS = auto()  # subscriptions, folders, names or health
    RULES = auto()  # also when a mute runs out
    PROGRESS = auto()
    RELAY = auto()
    PREFERENCES = auto()
    STORE = auto()  # it has stopped taking writes, or takes them again
    LAUNCHED = auto()  # Towpath was started again, and has left a note for the window


@dataclass(frozen=True, slots=True)
class Progress:
    done: int = 0
    total: int = 0
    offline: bool = False

    @property
    def busy(self) -> bool:
        return self.done < self.total


@dataclass(frozen=True, slots=True)
class Refreshed:
    checked: int = 0
    new_stories: int = 0
    failed: tuple[tuple[Feed, TowpathError], ...] = ()
    paused: int = 0  # not asked, because their host wants a rest
    offline: int = 0  # not reached, because this computer is offline


class Connection(StrEnum):
    UNPAIRED = "unpaired"
    IDLE = "idle"  # paired, but neither the window nor `watch` is running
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
    share_copies: bool = False  # the user's choice
    relay_shares: bool = False  # the operator's
    watched: int = 0  # feeds that the relay fetches for us
