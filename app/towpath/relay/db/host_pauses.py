"""The hosts that have asked for a rest, so that every process keeps it, and after a restart too."""

from enum import StrEnum

from sqlalchemy import Connection, Select, delete, insert, select

from towpath.relay.db import schema

_pauses = schema.pauses


class Role(StrEnum):
    """A site that is its own hub must not lose its subscriptions by asking for fewer fetches."""

    HUB = "hub"
    PUBLISHER = "publisher"


def save(connection: Connection, role: Role, host: str, until: float, now: float, took: float = 0) -> None:
    same = (_pauses.c.role == role) & (_pauses.c.host == host)
    connection.execute(delete(_pauses).where(same | (_pauses.c.until <= now)))
    connection.execute(insert(_pauses).values(role=role, host=host, until=until, took=took))


def current(role: Role, now: float) -> Select[str]:
    return select(_pauses.c.host).where(_pauses.c.role == role, _pauses.c.until > now)


def find(connection: Connection, role: Role, host: str) -> tuple[float, float] | None:
    """Its end, and the seconds that the host took to ask for it."""
    query = select(_pauses.c.until, _pauses.c.took).where(_pauses.c.role == role, _pauses.c.host == host)
    row = connection.execute(query).first()
    return (row.until, row.took) if row else None
