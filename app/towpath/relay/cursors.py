"""A reader's place in the log, and whether it belongs to this history.

A position alone would not do: a relay restored from a backup gives the same positions out again. So a cursor
also names the run (one unbroken time of service, by however many processes) that issued it, and each run
records where it began.
"""

import re
import secrets
from dataclasses import dataclass

from sqlalchemy import Connection, bindparam, func, insert, select

from towpath import wire
from towpath.relay import schema

_runs = schema.runs
_HEAD = select(schema.relay.c.head).scalar_subquery()
_LATEST = select(_runs.c.number, _runs.c.tag, _HEAD).order_by(_runs.c.number.desc()).limit(1)
_ONWARD = select(_runs).where(_runs.c.number >= bindparam("run")).order_by(_runs.c.number).limit(2)
_CURSOR = re.compile(r"([0-9]{1,18})-([0-9a-f]{12})-([0-9]{1,18})")


@dataclass(frozen=True, slots=True, order=True)
class Cursor:
    run: int
    tag: str
    seq: int

    def __str__(self) -> str:
        return f"{self.run}-{self.tag}-{self.seq}"

    def at(self, seq: int) -> "Cursor":
        return Cursor(self.run, self.tag, seq)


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
    if not (parts := _CURSOR.fullmatch(text)):
        return current.at(0), [wire.Reset(str(current.at(0)))]
    theirs = Cursor(int(parts[1]), parts[2], int(parts[3]))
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
