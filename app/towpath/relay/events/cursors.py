"""Cursors: a client's position in the log, and whether it belongs to this database's history.

A relay restored from a backup gives out the same positions again. So a cursor also names the run (an unbroken
period of service, by any number of processes) that issued it, and each run records where it began.

Positions count every client's events, so a client that could read them could infer when the relay hears of
other clients' feeds. Cursors are therefore encrypted, and move only with the client's own events.
"""

import secrets
import struct
from dataclasses import dataclass, field

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESSIV
from sqlalchemy import Connection, bindparam, func, insert, select

from towpath import wire
from towpath.relay.db import schema

_runs = schema.runs
_HEAD, _KEY = (select(each).scalar_subquery() for each in (schema.relay.c.head, schema.relay.c.seal))
_LATEST = select(_runs.c.number, _runs.c.tag, _HEAD, _KEY).order_by(_runs.c.number.desc()).limit(1)
_ONWARD = select(_runs).where(_runs.c.number >= bindparam("run")).order_by(_runs.c.number).limit(2)
_PLAINTEXT = struct.Struct(">Q6sQ")  # run, tag and position; a fixed length reveals nothing


@dataclass(frozen=True, slots=True, order=True)
class Cursor:
    run: int
    tag: str
    seq: int
    key: bytes = field(default=b"", repr=False, compare=False)

    def __str__(self) -> str:
        # AES-SIV is deterministic, so a cursor that has not moved keeps its text and needs no saving.
        plaintext = _PLAINTEXT.pack(self.run, bytes.fromhex(self.tag), self.seq)
        return AESSIV(self.key).encrypt(plaintext, None).hex()

    def at(self, seq: int) -> "Cursor":
        return Cursor(self.run, self.tag, seq, self.key)


def begin_run(connection: Connection, now: float) -> None:
    # Numbered by the clock, so that a run erased by a restore still sorts correctly among the others.
    number = max(int(now * 1000), (connection.scalar(select(func.max(_runs.c.number))) or 0) + 1)
    head = connection.scalar(select(schema.relay.c.head))
    connection.execute(insert(_runs).values(number=number, tag=secrets.token_hex(6), start_seq=head))


def latest(connection: Connection) -> Cursor:
    """Return the cursor at the end of the log."""
    return Cursor(*connection.execute(_LATEST).one())


def resume(connection: Connection, text: str) -> tuple[Cursor, list[wire.Event]]:
    """Return where to read from, and the events that the client must be sent first.

    A cursor that cannot be decrypted, such as one from an earlier version, replays the log from its start.
    """
    current = latest(connection)
    if not text:
        return current.at(0), []
    if not (theirs := _decrypt(text, current.key)):
        return current.at(0), [wire.Reset(str(current.at(0)))]
    onward = connection.execute(_ONWARD, {"run": theirs.run}).all()
    # If there are none, the cursor's run was erased by a restore, and all of the current run is new to it.
    first, *later = [Cursor(*row) for row in onward or connection.execute(_ONWARD, {"run": current.run})]
    if first.tag != theirs.tag:
        shared = first.seq  # the last position that the client's history shares with this one
    elif later:
        shared = later[0].seq
    else:
        shared = current.seq
    cursor = current.at(min(theirs.seq, shared))
    if first.tag != theirs.tag or theirs.seq > shared:
        return cursor, [wire.Reset(str(cursor))]
    # The relay has been down since, and not every hub retries a failed push.
    return cursor, [wire.Missed(str(cursor), None)] if later else []


def _decrypt(text: str, key: bytes) -> Cursor | None:
    try:
        run, tag, seq = _PLAINTEXT.unpack(AESSIV(key).decrypt(bytes.fromhex(text), None))
    except (ValueError, InvalidTag):
        return None
    return Cursor(run, tag.hex(), seq, key)
