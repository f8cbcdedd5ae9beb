"""The hosts that have asked for a rest, so that every process keeps it, and after a restart too."""

from enum import StrEnum

from sqlalchemy import Connection, Select, delete, insert, select

from towpath.relay import schema

_pauses = schema.pauses


class Role(StrEnum):
    """A site that is its own hub must not lose its subscriptions by asking for fewer fetches."""

    HUB = "hub"
    PUBLISHER = "publisher"


def save(connection: Connection, role: Role, host: str, until: float, now: float) -> None:
    same = (_pauses.c.role == role) & (_pauses.c.host == host)
    connection.execute(delete(_pauses).where(same | (_pauses.c.until <= now)))
    connection.execute(insert(_pauses).values(role=role, host=host, until=until))


def current(role: Role, now: float) -> Select[str]:
    return select(_pauses.c.host).where(_pauses.c.role == role, _pauses.c.until > now)


def until(connection: Connection, role: Role, host: str) -> float | None:
    found: float | None = connection.scalar(
        select(_pauses.c.until).where(_pauses.c.role == role, _pauses.c.host == host)
    )
    return found
