"""Which feeds offer push, and how their subscriptions at the relay stand."""

from collections.abc import Iterable
from datetime import datetime
from sqlite3 import Connection

from towpath.model.stories import to_millis
from towpath.store import feeds
from towpath.store.columns import listed
from towpath.wire import Kind, Standing, State, Subscription

_OFFERS = "push_offers JOIN feeds ON feeds.id = feed_id AND removed_at IS NULL"
_IS = "kind = ? AND hub = ? AND topic = ?"


def set_offers(db: Connection, feed_id: int, offers: Iterable[Subscription]) -> None:
    rows = db.execute(
        "SELECT kind, hub, topic FROM push_offers WHERE feed_id = ? AND kind != 'copy'", (feed_id,)
    )
    had, has = {tuple(row) for row in rows}, {_key(offer) for offer in offers}
    db.executemany(
        f"DELETE FROM push_offers WHERE feed_id = ? AND {_IS}", [(feed_id, *key) for key in had - has]
    )
    # Another feed may already hold the same subscription, and then the relay has nothing new to say.
    db.executemany(
        """INSERT INTO push_offers SELECT ?1, ?2, ?3, ?4, ifnull(max(state), 'none'), max(live_since)
           FROM push_offers WHERE kind = ?2 AND hub = ?3 AND topic = ?4""",
        [(feed_id, *key) for key in has - had],
    )


def wanted(db: Connection, *, private_too: bool) -> list[Subscription]:
    """What may be told to a relay: never a feed with a password, or one marked private."""
    rows = db.execute(
        f"""SELECT DISTINCT push_offers.kind, hub, topic FROM {_OFFERS}
            WHERE login IS NULL AND NOT withheld AND next_check IS NOT NULL AND (? OR NOT private)
            AND push_offers.kind != 'copy' AND trouble IS NOT 'needs-password'""",
        (private_too,),
    )
    return sorted(Subscription(Kind(kind), hub, topic) for kind, hub, topic in rows)


def subscribers(db: Connection, subscriptions: Iterable[Subscription] | None) -> list[int]:
    """The feeds behind these subscriptions, or behind all that the relay holds."""
    if subscriptions is None:
        return [row[0] for row in db.execute(f"SELECT DISTINCT feed_id FROM {_OFFERS} WHERE state != 'none'")]
    # A copy goes by the address alone, as it can overtake the answer that tells of the watch.
    query = f"""SELECT feed_id FROM {_OFFERS} WHERE login IS NULL AND ?1 != 'copy'
                AND push_offers.kind = ?1 AND hub = ?2 AND topic = ?3
                UNION ALL SELECT id FROM feeds WHERE ?1 = 'copy' AND url = ?3
                AND removed_at IS NULL AND login IS NULL AND NOT withheld"""
    return sorted({row[0] for each in subscriptions for row in db.execute(query, _key(each))})


def set_standing(db: Connection, standing: Standing, now: datetime) -> None:
    db.execute(
        f"UPDATE push_offers SET state = ?, live_since = iif(?, ifnull(live_since, ?), NULL) WHERE {_IS}",
        (standing.state, standing.state is State.LIVE, to_millis(now), *_key(standing.subscription)),
    )


def set_standings(db: Connection, standings: list[Standing], now: datetime) -> None:
    """All that the relay holds: any other offer is not taken up."""
    held = {_key(standing.subscription) for standing in standings}
    rows = db.execute("SELECT kind, hub, topic FROM push_offers WHERE state != 'none'")
    dropped = {tuple(row) for row in rows} - held
    db.executemany(f"UPDATE push_offers SET state = 'none', live_since = NULL WHERE {_IS}", dropped)
    db.execute("DELETE FROM push_offers WHERE kind = 'copy' AND state = 'none'")
    db.executemany(
        """INSERT OR IGNORE INTO push_offers SELECT id, 'copy', url, url, 'none', NULL
           FROM feeds WHERE url = ?""",
        [(topic,) for kind, _hub, topic in held if kind == Kind.COPY],
    )
    for standing in standings:
        set_standing(db, standing, now)


def counts(db: Connection) -> tuple[int, int]:
    """How many feeds offer push, and how many of them are live."""
    offering, live = db.execute(
        f"""SELECT count(DISTINCT feed_id), count(DISTINCT iif(state = 'live', feed_id, NULL))
            FROM {_OFFERS} WHERE login IS NULL AND NOT withheld AND push_offers.kind != 'copy'"""
    ).fetchone()
    return offering, live


def prompt(db: Connection, feed_id: int, due: datetime, now: datetime) -> bool:
    """Ask for a fetch at `due`. False if one is already waiting, which will serve."""
    return bool(
        db.execute(
            "UPDATE feeds SET prompt_due = ? WHERE id = ? AND ifnull(prompt_due, 0) <= ?",
            (to_millis(due), feed_id, to_millis(now)),
        ).rowcount
    )


def is_prompted(db: Connection, feed_id: int) -> bool:
    return db.execute("SELECT 1 FROM feeds WHERE id = ? AND prompt_due", (feed_id,)).fetchone() is not None


def clear_prompt(db: Connection, feed_id: int, poll_started: datetime) -> None:
    """A prompt that came while the poll was under way falls due after its start, and stays."""
    db.execute(
        "UPDATE feeds SET prompt_due = NULL WHERE id = ? AND prompt_due <= ?",
        (feed_id, to_millis(poll_started)),
    )


def doubt_hub(db: Connection, feed_id: int) -> None:
    """A poll found news. If that should have been pushed, stop relying on the hub."""
    db.execute(f"UPDATE feeds SET hub_doubted = 1 WHERE id = ? AND {feeds.COVERED_BY_PUSH}", (feed_id,))


def trust_hubs(db: Connection, feed_ids: Iterable[int]) -> None:
    db.execute(
        "UPDATE feeds SET hub_doubted = 0 WHERE hub_doubted AND id IN (SELECT value FROM json_each(?))",
        (listed(feed_ids),),
    )


def _key(subscription: Subscription) -> tuple[str, str, str]:
    return (subscription.kind, subscription.hub, subscription.topic)
