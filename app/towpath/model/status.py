"""What the library tells its listeners."""

from dataclasses import dataclass
from datetime import datetime
from enum import Enum, StrEnum

from towpath.model.errors import TowpathError
from towpath.model.feeds import Feed


class Change(Enum):
    """The numbers go between processes, which may be of different versions. Never change or reuse one."""

    STORIES = 1  # added, edited or withdrawn
    SEEN = 2  # marked as seen, unseen or opened
    FEEDS = 3  # subscriptions, folders, names or health
    RULES = 4  # also when a mute runs out
    PROGRESS = 5
    RELAY = 6
    PREFERENCES = 7
    STORE = 8  # the library has stopped taking writes, or takes them again
    LAUNCHED = 9  # Towpath was started again, and has left a message for the window
    INDEX = 10  # a rebuild of the search index has started or ended
    STARS = 11  # and the other reasons to keep a story: its labels and its note
    SYNC = 12  # the account, or how its last sync went
    LABELS = 13  # the list of labels, or how many stories have one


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
    paused: int = 0  # not checked, because their host asked for a pause
    offline: int = 0  # not reached, because this computer is offline
    elsewhere: int = 0  # left to another process, which is checking them or their host
    site_down: int = 0  # missing, as all of their site's feeds are at times


class RelayConnectionState(StrEnum):
    UNPAIRED = "unpaired"
    IDLE = "idle"  # paired, but neither the window nor `watch` is running
    CONNECTING = "connecting"
    CONNECTED = "connected"
    AWAY = "away"
    REFUSED = "refused"  # the relay no longer accepts this token


@dataclass(frozen=True, slots=True)
class RelayStatus:
    connection: RelayConnectionState
    url: str | None
    offering: int  # feeds that offer push
    live: int
    error: str | None = None
    share_copies: bool = False  # the user's choice
    relay_shares: bool = False  # the operator's
    watched: int = 0  # feeds that the relay fetches for us


class SyncState(StrEnum):
    OFF = "off"  # there is no account
    NEW = "new"  # signed in, but the user has not yet agreed to the first sync
    STARTED = "started"  # the first sync has not finished
    SYNCED = "synced"
    ASKING = "asking"  # synced, except for removals that wait for the user's answer
    FAILED = "failed"
    SIGNED_OUT = "signed-out"  # the server wants the password again


@dataclass(frozen=True, slots=True)
class SyncStatus:
    state: SyncState
    url: str | None = None
    user: str | None = None
    synced_at: datetime | None = None
    error: str | None = None
    running: bool = False  # in this process
