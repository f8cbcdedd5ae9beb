"""Format 2: repairs to a library with missing rows, on which the upgrade would otherwise fail every time."""

from towpath.store.db.migrations import Migration
from towpath.store.db.orphans import remove_orphans

# A story outlives the loss of its identity or its body. A starred one also outlives the loss of its feed,
# which comes back as an unsubscribed one.
_RESTORE_MISSING_ROWS = """
INSERT INTO identities (id, feed_id, revision)
SELECT id, feed_id, 0 FROM stories WHERE id NOT IN (SELECT id FROM identities);

INSERT INTO bodies (id, html) SELECT id, x'' FROM stories WHERE id NOT IN (SELECT id FROM bodies);

INSERT INTO feeds (id, url, trusted, added_at, removed_at)
SELECT feed_id, 'https://lost.invalid/' || feed_id, 0, min(arrived), max(arrived) FROM stories
WHERE starred AND feed_id NOT IN (SELECT id FROM feeds) GROUP BY feed_id;
"""

STEPS: Migration = (_RESTORE_MISSING_ROWS, remove_orphans)
