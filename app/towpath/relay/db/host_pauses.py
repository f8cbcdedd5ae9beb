"""Stores the pauses that hosts ask for, so that they hold in every process and after a restart."""

from enum import StrEnum

from sqlalchemy import Connection, Select, delete, insert, select

from towpath.relay.db import schema

_pauses = schema.pauses


class Role(StrEnum):
    """Pauses are separate by role, so that a site which is its own hub can pause fetches but not leases."""

    HUB = "hub"
    PUBLISHER = "publisher"


def save(connection: Connection, role: Role, host: str, until: float, now: float, took: float = 0) -> None:
    same = (_pauses.c.role == role) & (_pauses.c.host == host)
    connection.execute(delete(_pauses).where(same | (_pauses.c.until <= now)))
    connection.execute(insert(_pauses).values(role=role, host=host, until=until, took=took))


def current(role: Role, now: float) -> Select[str]:
    return select(_pauses.c.host).where(_pauses.c.role == role, _pauses.c.until > now)


def find(connection: Connection, role: Role, host: str) -> tuple[float, float] | None:
    """Return the pause's end, and the seconds taken by the response that asked for it."""
    query = select(_pauses.c.until, _pauses.c.took).where(_pauses.c.role == role, _pauses.c.host == host)
    row = connection.execute(query).first()
    return (row.until, row.took) if row else None
