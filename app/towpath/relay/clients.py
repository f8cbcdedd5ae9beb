"""Stores the clients that may use the relay. A token is stored only as its hash, called its key."""

import hashlib
import secrets
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from towpath import wire
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.translation import _
from towpath.relay.db import schema
from towpath.relay.leases import lease_store

_clients, _claims = schema.clients, schema.claims
_ALL = select(_clients, _claims.c.device).outerjoin(_claims)
_BY_KEY = _ALL.where(_clients.c.key == bindparam("key"))


@dataclass(frozen=True, slots=True)
class Client:
    id: int
    name: str
    key: str
    invited_at: float
    revoked: bool
    registered: str  # the fingerprint of its subscriptions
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
        insert(_clients).values(
            name=name, key=key, invited_at=now, revoked=False, registered=wire.fingerprint([])
        )
    )


def find(connection: Connection, key: str) -> Client | None:
    row = connection.execute(_BY_KEY, {"key": key}).first()
    return _from_row(row) if row else None


def set_claim(connection: Connection, client_id: int, device: str | None) -> None:
    connection.execute(delete(_claims).where(_claims.c.reader_id == client_id))
    if device:
        connection.execute(insert(_claims), {"reader_id": client_id, "device": device})


def listed(connection: Connection) -> list[tuple[Client, int]]:
    """Return every client, with its number of subscriptions."""
    count = select(func.count()).where(schema.subscriptions.c.reader_id == _clients.c.id).scalar_subquery()
    rows = connection.execute(_ALL.add_columns(count).order_by(_clients.c.id))
    return [(_from_row(row), row[-1]) for row in rows]


def revoke(connection: Connection, name_or_key: str, now: float) -> int:
    """Revoke the tokens with that name or key, and return how many there were."""
    named = (_clients.c.name == name_or_key) | (_clients.c.key == name_or_key)
    ids = connection.scalars(select(_clients.c.id).where(named, ~_clients.c.revoked)).all()
    for client_id in ids:
        lease_store.register(connection, client_id, [], 0, now)
    connection.execute(update(_clients).where(named).values(revoked=True))
    return len(ids)


def revoked_ids(connection: Connection) -> list[int]:
    return list(connection.scalars(select(_clients.c.id).where(_clients.c.revoked)))


def _from_row(row: Any) -> Client:
    return Client(row.id, row.name, row.key, row.invited_at, row.revoked, row.registered, row.device)
