"""Format 2: what may leave the computer, and which push topics are believed."""

from sqlite3 import Connection

from towpath.logic.polling.push_topics import is_same_feed
from towpath.logic.privacy.url_keys import keys_in
from towpath.store.db.migrations import Migration

_COLUMNS = """
    ALTER TABLE feeds ADD COLUMN privacy TEXT NOT NULL DEFAULT 'automatic';  -- a Privacy
    UPDATE feeds SET privacy = 'private' WHERE withheld;
    ALTER TABLE feeds DROP COLUMN withheld;
    -- Its redirect target, self link or a hub had a secret key in it at the last fetch.
    ALTER TABLE feeds ADD COLUMN key_in_links INTEGER NOT NULL DEFAULT 0;
    -- The topic is known to be this feed. Until then its pushes only prompt a fetch.
    ALTER TABLE push_offers ADD COLUMN same_feed INTEGER NOT NULL DEFAULT 0;
"""


def _judge_offers(db: Connection) -> None:
    """The next registration with the relay then leaves out, and so withdraws, the offers with a key."""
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


STEPS: Migration = (_COLUMNS, _judge_offers)
