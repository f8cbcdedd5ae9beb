"""The last step of every upgrade: values that the current code computes from what is stored.

It runs on the current schema, so unlike a migration it may call the rest of the store. It must be safe to
run again.
"""

from sqlite3 import Connection

from towpath.logic.polling.push_topics import is_same_feed
from towpath.logic.privacy.url_keys import keys_in
from towpath.store.search import index, rules


def recompute(db: Connection) -> None:
    _classify_offers(db)
    if not db.execute("SELECT 1 FROM stories LIMIT 1").fetchone():
        index.INDEX.restart(db)  # an empty index is up to date
    rules.watch_muted_terms(db)


def _classify_offers(db: Connection) -> None:
    """Flag offers with a secret key, so that the next registration with the relay withdraws them."""
    offers = db.execute(
        "SELECT feed_id, url, push_offers.kind, hub, topic FROM push_offers JOIN feeds ON id = feed_id"
    )
    for feed_id, url, kind, hub, topic in offers.fetchall():
        if keys_in(topic) or keys_in(hub.partition("#")[0]):
            db.execute("UPDATE feeds SET key_in_links = 1 WHERE id = ?", (feed_id,))
        if kind == "sup" or is_same_feed(topic, [url]):
            db.execute(
                "UPDATE push_offers SET same_feed = 1 WHERE feed_id = ? AND topic = ?", (feed_id, topic)
            )
