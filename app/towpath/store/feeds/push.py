"""The push offers of each feed, and the status of their subscriptions at the relay."""

from collections.abc import Iterable
from datetime import datetime
from sqlite3 import Connection
from typing import NamedTuple

from towpath.logic.polling.push_topics import is_same_feed
from towpath.logic.privacy.secret_feeds import why_secret
from towpath.model.stories import to_millis
from towpath.store.db.columns import listed, millis, moment
from towpath.store.feeds import feeds
from towpath.wire import Subscription, SubscriptionKind, SubscriptionState, SubscriptionStatus

_OFFERS = "push_offers JOIN feeds ON feeds.id = feed_id AND removed_at IS NULL"
_BY_KEY = "push_offers.kind = ? AND hub = ? AND topic = ?"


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
    offered = {
        _key(offer): is_same_feed(offer.topic, [url, *offers.aliases]) for offer in offers.subscriptions
    }
    gone = {tuple(row) for row in rows} - offered.keys()
    db.executemany(
        f"DELETE FROM push_offers WHERE feed_id = ? AND {_BY_KEY}", [(feed_id, *key) for key in gone]
    )
    # Copy the status from any other feed with the same subscription, since the relay will not resend it.
    db.executemany(
        """INSERT INTO push_offers (feed_id, kind, hub, topic, same_feed, state, live_since)
           SELECT ?1, ?2, ?3, ?4, ?5, ifnull(max(state), 'none'), max(live_since)
           FROM push_offers WHERE kind = ?2 AND hub = ?3 AND topic = ?4
           ON CONFLICT DO UPDATE SET same_feed = ?5""",
        [(feed_id, *key, same_feed) for key, same_feed in offered.items()],
    )


def wanted(db: Connection, *, to_private_network: bool) -> list[Subscription]:
    """Return the subscriptions to ask of the relay. `to_private_network` says whether it is on one."""
    rows = db.execute(
        f"""SELECT feed_id, push_offers.kind, hub, topic FROM {_OFFERS}
            WHERE next_check IS NOT NULL AND push_offers.kind != 'copy'"""
    ).fetchall()
    allowed = shareable(db, (row["feed_id"] for row in rows), to_private_network=to_private_network)
    return sorted(
        {Subscription(SubscriptionKind(kind), *urls) for feed_id, kind, *urls in rows if feed_id in allowed}
    )


def shareable(db: Connection, feed_ids: Iterable[int], *, to_private_network: bool) -> set[int]:
    """Return those of the feeds that may be named to a relay."""
    found = feeds.by_ids(db, feed_ids)
    return {feed.id for feed in found if not why_secret(feed, to_private_network=to_private_network)}


def subscribers(db: Connection, subscriptions: Iterable[Subscription] | None) -> list[int]:
    """Return the feeds that use these subscriptions, or with None, any that the relay has."""
    if subscriptions is None:
        return [row[0] for row in db.execute(f"SELECT DISTINCT feed_id FROM {_OFFERS} WHERE state != 'none'")]
    return sorted({feed_id for each in subscriptions for feed_id in recipients(db, each)})


def recipients(db: Connection, subscription: Subscription) -> dict[int, bool]:
    """Map each feed that uses a subscription to whether pushed content may be stored without a fetch."""
    if subscription.kind is SubscriptionKind.COPY:
        # Matched by URL alone, since a cached feed can arrive before the status of its subscription does.
        rows = db.execute(
            "SELECT id, 1 FROM feeds WHERE url = ? AND removed_at IS NULL", (subscription.topic,)
        )
    else:
        rows = db.execute(f"SELECT feed_id, same_feed FROM {_OFFERS} WHERE {_BY_KEY}", _key(subscription))
    found = dict(map(tuple, rows))
    # A secret feed may have more in it than the public topic does, so it is always fetched.
    allowed = shareable(db, found, to_private_network=True)
    return {feed_id: bool(same_feed) and feed_id in allowed for feed_id, same_feed in found.items()}


def set_status(db: Connection, status: SubscriptionStatus, now: datetime) -> None:
    db.execute(
        f"UPDATE push_offers SET state = ?, live_since = iif(?, ifnull(live_since, ?), NULL) WHERE {_BY_KEY}",
        (status.state, status.state is SubscriptionState.LIVE, to_millis(now), *_key(status.subscription)),
    )


def set_statuses(db: Connection, statuses: list[SubscriptionStatus], now: datetime) -> None:
    """Store the status of every subscription that the relay has, and mark all other offers as unused."""
    held = {_key(status.subscription) for status in statuses}
    rows = db.execute("SELECT kind, hub, topic FROM push_offers WHERE state != 'none'")
    dropped = {tuple(row) for row in rows} - held
    db.executemany(f"UPDATE push_offers SET state = 'none', live_since = NULL WHERE {_BY_KEY}", dropped)
    db.execute("DELETE FROM push_offers WHERE kind = 'copy' AND state = 'none'")
    db.executemany(
        """INSERT OR IGNORE INTO push_offers (feed_id, kind, hub, topic, same_feed)
           SELECT id, 'copy', url, url, 1 FROM feeds WHERE url = ?""",
        [(topic,) for kind, _hub, topic in held if kind == SubscriptionKind.COPY],
    )
    for status in statuses:
        set_status(db, status, now)


def counts(db: Connection) -> tuple[int, int]:
    """Return how many feeds offer push, and how many of them are live."""
    rows = db.execute(
        f"""SELECT feed_id, max(state = 'live') FROM {_OFFERS}
            WHERE push_offers.kind != 'copy' GROUP BY feed_id"""
    )
    live = dict(map(tuple, rows))
    offering = shareable(db, live, to_private_network=True)
    return len(offering), sum(live[feed_id] for feed_id in offering)


def prompt(db: Connection, feed_id: int, due: datetime, now: datetime) -> bool:
    """Schedule a check at `due` because a hub announced news. Return False if one is scheduled by then."""
    update = (
        "UPDATE feeds SET prompt_due = ?1 WHERE id = ?2 AND ifnull(prompt_due, 0) NOT BETWEEN ?3 + 1 AND ?1"
    )
    return db.execute(update, (to_millis(due), feed_id, to_millis(now))).rowcount > 0


def set_announced(db: Connection, feed_ids: Iterable[int], at: datetime | None) -> None:
    """Record when a hub announced news that it did not deliver, or with None that the news has been found."""
    db.execute(
        "UPDATE feeds SET announced_at = ? WHERE id IN (SELECT value FROM json_each(?))",
        (millis(at), listed(feed_ids)),
    )


def announced_at(db: Connection, feed_id: int) -> datetime | None:
    return moment(db.execute("SELECT announced_at FROM feeds WHERE id = ?", (feed_id,)).fetchone()[0])


def is_prompted(db: Connection, feed_id: int) -> bool:
    return db.execute("SELECT 1 FROM feeds WHERE id = ? AND prompt_due", (feed_id,)).fetchone() is not None


def clear_prompt(db: Connection, feed_id: int, check_started: datetime) -> None:
    """Clear the prompt, unless it arrived during the check and so needs another."""
    db.execute(
        "UPDATE feeds SET prompt_due = NULL WHERE id = ? AND prompt_due <= ?",
        (feed_id, to_millis(check_started)),
    )


def doubt_hub(db: Connection, feed_id: int) -> None:
    """Call this when a check finds new stories. If they should have been pushed, stop relying on the hub."""
    db.execute(f"UPDATE feeds SET hub_doubted = 1 WHERE id = ? AND {feeds.COVERED_BY_PUSH}", (feed_id,))


def trust_hubs(db: Connection, feed_ids: Iterable[int]) -> None:
    db.execute(
        "UPDATE feeds SET hub_doubted = 0 WHERE hub_doubted AND id IN (SELECT value FROM json_each(?))",
        (listed(feed_ids),),
    )


def _key(subscription: Subscription) -> tuple[str, str, str]:
    return (subscription.kind, subscription.hub, subscription.topic)
