"""A reader's place in the log, and whether it belongs to this history.

A position alone would not do: a relay restored from a backup gives the same positions out again. So a cursor
also names the run (one unbroken time of service, by however many processes) that issued it, and each run
records where it began.

Positions count every reader's events, so a reader who could read them would see when the relay hears of a
feed that it does not follow. They are sealed, and a reader's cursor moves only with its own events.
"""

import hashlib
import hmac
import re
import secrets
from dataclasses import dataclass, field

from sqlalchemy import Connection, bindparam, func, insert, select

from towpath import wire
from towpath.relay.db import schema

_runs = schema.runs
_HEAD, _SEAL = (select(each).scalar_subquery() for each in (schema.relay.c.head, schema.relay.c.seal))
_LATEST = select(_runs.c.number, _runs.c.tag, _HEAD, _SEAL).order_by(_runs.c.number.desc()).limit(1)
_ONWARD = select(_runs).where(_runs.c.number >= bindparam("run")).order_by(_runs.c.number).limit(2)
_CURSOR = re.compile(r"([0-9]{1,18})-([0-9a-f]{12})-([0-9a-f]{24})([0-9a-f]{16})")


@dataclass(frozen=True, slots=True, order=True)
class Cursor:
    run: int
    tag: str
    seq: int
    seal: bytes = field(default=b"", repr=False, compare=False)

    def __str__(self) -> str:
        # A synthetic IV: the signature also picks the mask, so the text can be neither read nor made up.
        signature = _keyed(self.seal, f"{self.run}-{self.tag}-{self.seq}", 12).hex()
        return f"{self.run}-{self.tag}-{signature}{self.seq ^ _mask(self.seal, signature):016x}"

    def at(self, seq: int) -> "Cursor":
        return Cursor(self.run, self.tag, seq, self.seal)


def begin_run(connection: Connection, now: float) -> None:
    # Numbered by the clock, so that a run which a restore has erased still sorts among the others.
    number = max(int(now * 1000), (connection.scalar(select(func.max(_runs.c.number))) or 0) + 1)
    head = connection.scalar(select(schema.relay.c.head))
    connection.execute(insert(_runs).values(number=number, tag=secrets.token_hex(6), start_seq=head))


def latest(connection: Connection) -> Cursor:
    """The end of the log."""
    return Cursor(*connection.execute(_LATEST).one())


def resume(connection: Connection, text: str) -> tuple[Cursor, list[wire.Event]]:
    """Where to read from, and what the reader must be told first."""
    current = latest(connection)
    if not text:
        return current.at(0), []
    if not (theirs := _unsealed(text, current.seal)):
        return current.at(0), [wire.Reset(str(current.at(0)))]
    onward = connection.execute(_ONWARD, {"run": theirs.run}).all()
    # With none, the cursor is from a later run than any here, and this run's own events are news to it.
    first, *later = [Cursor(*row) for row in onward or connection.execute(_ONWARD, {"run": current.run})]
    if first.tag != theirs.tag:
        shared = first.seq  # how much of the reader's history is ours too
    elif later:
        shared = later[0].seq
    else:
        shared = current.seq
    cursor = current.at(min(theirs.seq, shared))
    if first.tag != theirs.tag or theirs.seq > shared:
        return cursor, [wire.Reset(str(cursor))]
    # The relay has been down since, and not every hub tries again.
    return cursor, [wire.Missed(str(cursor), None)] if later else []


def _unsealed(text: str, seal: bytes) -> Cursor | None:
    if not (parts := _CURSOR.fullmatch(text)):
        return None
    cursor = Cursor(int(parts[1]), parts[2], int(parts[4], 16) ^ _mask(seal, parts[3]), seal)
    return cursor if hmac.compare_digest(str(cursor), text) else None


def _mask(seal: bytes, signature: str) -> int:
    return int.from_bytes(_keyed(seal, signature, 8))


def _keyed(seal: bytes, text: str, size: int) -> bytes:
    return hashlib.blake2b(text.encode(), key=seal, digest_size=size).digest()
