"""Which feeds offer push, and how their subscriptions at the relay stand."""

from collections.abc import Iterable
from datetime import datetime
from sqlite3 import Connection
from typing import NamedTuple

from towpath.logic.polling.push_topics import is_same_feed
from towpath.logic.privacy.secret_feeds import why_secret
from towpath.model.stories import to_millis
from towpath.store.db.columns import listed
from towpath.store.feeds import feeds
from towpath.wire import Subscription, SubscriptionKind, SubscriptionState, SubscriptionStatus

_OFFERS = "push_offers JOIN feeds ON feeds.id = feed_id AND removed_at IS NULL"
_IS = "push_offers.kind = ? AND hub = ? AND topic = ?"


class Offers(NamedTuple):
    """What one fetch of a feed says about push."""

    subscriptions: list[Subscription]
    aliases: list[str]  # other URLs that are known to be this feed
    key_in_links: bool


def set_offers(db: Connection, feed_id: int, offers: Offers) -> None:
    [(url,)] = db.execute(
        "UPDATE feeds SET key_in_links = ? WHERE id = ? RETURNING url", (offers.key_in_links, feed_id)
    )
    rows = db.execute(
        "SELECT kind, hub, topic FROM push_offers WHERE feed_id = ? AND kind != 'copy'", (feed_id,)
    )
    has = {_key(offer): is_same_feed(offer.topic, [url, *offers.aliases]) for offer in offers.subscriptions}
    gone = {tuple(row) for row in rows} - has.keys()
    db.executemany(f"DELETE FROM push_offers WHERE feed_id = ? AND {_IS}", [(feed_id, *key) for key in gone])
    # Another feed may already hold the same subscription, and then the relay has nothing new to say.
    db.executemany(
        """INSERT INTO push_offers (feed_id, kind, hub, topic, same_feed, state, live_since)
           SELECT ?1, ?2, ?3, ?4, ?5, ifnull(max(state), 'none'), max(live_since)
           FROM push_offers WHERE kind = ?2 AND hub = ?3 AND topic = ?4
           ON CONFLICT DO UPDATE SET same_feed = ?5""",
        [(feed_id, *key, same_feed) for key, same_feed in has.items()],
    )


def wanted(db: Connection, *, private_too: bool) -> list[Subscription]:
    """What may be told to a relay. `private_too` says that the relay is on a private network."""
    rows = db.execute(
        f"""SELECT feed_id, push_offers.kind, hub, topic FROM {_OFFERS}
            WHERE next_check IS NOT NULL AND push_offers.kind != 'copy'"""
    ).fetchall()
    allowed = shareable(db, (row["feed_id"] for row in rows), private_too=private_too)
    return sorted(
        {Subscription(SubscriptionKind(kind), *urls) for feed_id, kind, *urls in rows if feed_id in allowed}
    )


def shareable(db: Connection, feed_ids: Iterable[int], *, private_too: bool) -> set[int]:
    """Those of these feeds that a relay may hear of."""
    found = feeds.by_ids(db, feed_ids)
    return {feed.id for feed in found if not why_secret(feed, to_private_network=private_too)}


def subscribers(db: Connection, subscriptions: Iterable[Subscription] | None) -> list[int]:
    """The feeds behind these subscriptions, or behind all that the relay holds."""
    if subscriptions is None:
        return [row[0] for row in db.execute(f"SELECT DISTINCT feed_id FROM {_OFFERS} WHERE state != 'none'")]
    return sorted({feed_id for each in subscriptions for feed_id in recipients(db, each)})


def recipients(db: Connection, subscription: Subscription) -> dict[int, bool]:
    """The feeds behind a subscription, each with whether what it pushes may be stored as that feed's."""
    if subscription.kind is SubscriptionKind.COPY:
        # A copy goes by the address alone, as it can overtake the answer that tells of the watch.
        rows = db.execute(
            "SELECT id, 1 FROM feeds WHERE url = ? AND removed_at IS NULL", (subscription.topic,)
        )
    else:
        rows = db.execute(f"SELECT feed_id, same_feed FROM {_OFFERS} WHERE {_IS}", _key(subscription))
    found = dict(map(tuple, rows))
    # A secret feed may show its user more than the public sees at the same topic, so it is fetched.
    allowed = shareable(db, found, private_too=True)
    return {feed_id: bool(same_feed) and feed_id in allowed for feed_id, same_feed in found.items()}


def set_standing(db: Connection, standing: SubscriptionStatus, now: datetime) -> None:
    db.execute(
        f"UPDATE push_offers SET state = ?, live_since = iif(?, ifnull(live_since, ?), NULL) WHERE {_IS}",
        (
            standing.state,
            standing.state is SubscriptionState.LIVE,
            to_millis(now),
            *_key(standing.subscription),
        ),
    )


def set_standings(db: Connection, standings: list[SubscriptionStatus], now: datetime) -> None:
    """All that the relay holds: any other offer is not taken up."""
    held = {_key(standing.subscription) for standing in standings}
    rows = db.execute("SELECT kind, hub, topic FROM push_offers WHERE state != 'none'")
    dropped = {tuple(row) for row in rows} - held
    db.executemany(f"UPDATE push_offers SET state = 'none', live_since = NULL WHERE {_IS}", dropped)
    db.execute("DELETE FROM push_offers WHERE kind = 'copy' AND state = 'none'")
    db.executemany(
        """INSERT OR IGNORE INTO push_offers (feed_id, kind, hub, topic, same_feed)
           SELECT id, 'copy', url, url, 1 FROM feeds WHERE url = ?""",
        [(topic,) for kind, _hub, topic in held if kind == SubscriptionKind.COPY],
    )
    for standing in standings:
        set_standing(db, standing, now)


def counts(db: Connection) -> tuple[int, int]:
    """How many feeds offer push, and how many of them are live."""
    rows = db.execute(
        f"""SELECT feed_id, max(state = 'live') FROM {_OFFERS}
            WHERE push_offers.kind != 'copy' GROUP BY feed_id"""
    )
    live = dict(map(tuple, rows))
    offering = shareable(db, live, private_too=True)
    return len(offering), sum(live[feed_id] for feed_id in offering)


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
