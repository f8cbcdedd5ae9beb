"""How the last sync went, and whose pairs the library holds."""

from dataclasses import dataclass
from datetime import datetime
from sqlite3 import Connection

from towpath.store.db import columns, settings

_NAME = "sync.state"


@dataclass(frozen=True, slots=True)
class State:
    account_id: str
    agreed: bool = False  # the user has agreed to the first sync
    synced_at: datetime | None = None
    error: str | None = None
    signed_out: bool = False
    asking: bool = False
    unstars_held: int = 0


def load(db: Connection, account_id: str) -> State | None:
    """Return None if what is stored belongs to another account, or nothing is, as after a restore."""
    stored = settings.get(db, _NAME)
    if not stored or stored["account"] != account_id:
        return None
    return State(
        account_id,
        agreed=stored["agreed"],
        synced_at=columns.moment(stored["synced_at"]),
        error=stored["error"],
        signed_out=stored["signed_out"],
        asking=stored["asking"],
        unstars_held=stored["unstars_held"],
    )


def save(db: Connection, state: State) -> None:
    stored = {
        "account": state.account_id,
        "agreed": state.agreed,
        "synced_at": columns.millis(state.synced_at),
        "error": state.error,
        "signed_out": state.signed_out,
        "asking": state.asking,
        "unstars_held": state.unstars_held,
    }
    settings.put(db, _NAME, stored)


def forget(db: Connection) -> None:
    settings.put(db, _NAME, None)
