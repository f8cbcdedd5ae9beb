"""Who may use the relay. A token is kept only as its hash, called its key."""

import hashlib
import secrets
from dataclasses import dataclass
from gettext import gettext as _

from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from towpath import wire
from towpath.model.errors import ErrorKind, TowpathError
from towpath.relay.db import schema
from towpath.relay.leases import lease_store

_readers, _claims = schema.readers, schema.claims
_ALL = select(_readers, _claims.c.device).outerjoin(_claims)
_BY_KEY = _ALL.where(_readers.c.key == bindparam("key"))


@dataclass(frozen=True, slots=True)
class Client:
    id: int
    name: str
    key: str
    invited_at: float
    revoked: bool
    registered: str
    device: str | None  # the one that has claimed the token

    def admits(self, device: str | None) -> bool:
        return self.device in (None, device)


def new_token() -> str:
    # Hex, so that a double click selects it and no chat program takes part of it for markup.
    return secrets.token_hex(24)


def key_of(token: str) -> str:
    """Tokens are long and random, so a fast hash with no salt is enough."""
    return hashlib.sha256(token.encode()).hexdigest()


def admit(connection: Connection, name: str, key: str, now: float) -> None:
    if known := find(connection, key):
        words = (
            _("That token was revoked. Make a new one with invite.")
            if known.revoked
            else _("That token is already admitted, as {name}.")
        )
        raise TowpathError(ErrorKind.REFUSED, words.format(name=known.name))
    connection.execute(
        insert(_readers).values(
            name=name, key=key, invited_at=now, revoked=False, registered=wire.fingerprint([])
        )
    )


def find(connection: Connection, key: str) -> Client | None:
    row = connection.execute(_BY_KEY, {"key": key}).first()
    return Client(*row) if row else None


def set_claim(connection: Connection, reader_id: int, device: str | None) -> None:
    connection.execute(delete(_claims).where(_claims.c.reader_id == reader_id))
    if device:
        connection.execute(insert(_claims).values(reader_id=reader_id, device=device))


def listed(connection: Connection) -> list[tuple[Client, int]]:
    """Every reader, with its number of subscriptions."""
    count = select(func.count()).where(schema.wants.c.reader_id == _readers.c.id).scalar_subquery()
    rows = connection.execute(_ALL.add_columns(count).order_by(_readers.c.id))
    return [(Client(*row[:-1]), row[-1]) for row in rows]


def revoke(connection: Connection, name_or_key: str, now: float) -> int:
    """Returns how many tokens that ended: a name can have several."""
    named = (_readers.c.name == name_or_key) | (_readers.c.key == name_or_key)
    ids = connection.scalars(select(_readers.c.id).where(named, ~_readers.c.revoked)).all()
    for reader_id in ids:
        lease_store.register(connection, reader_id, [], 0, now)
    connection.execute(update(_readers).where(named).values(revoked=True))
    return len(ids)


def revoked_ids(connection: Connection) -> list[int]:
    return list(connection.scalars(select(_readers.c.id).where(_readers.c.revoked)))
