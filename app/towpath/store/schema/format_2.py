"""The upgrade from storage format 1 to format 2.

A step must work for as long as format 1 libraries exist, so it uses no code that knows the current schema.
"""

import struct
from sqlite3 import Connection

from towpath.store.db.migrations import Migration
from towpath.store.db.orphans import remove_orphans

# Without this, the upgrade of a library with missing rows would fail every time. A story gets an empty
# identity or body. The missing feed of a starred story comes back as an unsubscribed one.
_RESTORE_MISSING_ROWS = """
INSERT INTO identities (id, feed_id, revision)
SELECT id, feed_id, 0 FROM stories WHERE id NOT IN (SELECT id FROM identities);

INSERT INTO bodies (id, html) SELECT id, x'' FROM stories WHERE id NOT IN (SELECT id FROM bodies);

INSERT INTO feeds (id, url, trusted, added_at, removed_at)
SELECT feed_id, 'https://lost.invalid/' || feed_id, 0, min(arrived), max(arrived) FROM stories
WHERE starred AND feed_id NOT IN (SELECT id FROM feeds) GROUP BY feed_id;
"""

_FEED_KINDS = """
ALTER TABLE feeds ADD COLUMN kind TEXT NOT NULL DEFAULT 'feed';  -- a FeedKind
UPDATE feeds SET kind = 'firehose' WHERE filter IS NOT NULL;
"""

_PRIVACY = """
ALTER TABLE feeds ADD COLUMN privacy TEXT NOT NULL DEFAULT 'automatic';  -- a Privacy
UPDATE feeds SET privacy = 'private' WHERE withheld;
ALTER TABLE feeds DROP COLUMN withheld;
-- Its redirect target, self link or a hub had a secret key in it at the last fetch.
ALTER TABLE feeds ADD COLUMN key_in_links INTEGER NOT NULL DEFAULT 0;
-- The topic is known to be this feed. Until then its pushes only prompt a fetch.
ALTER TABLE push_offers ADD COLUMN same_feed INTEGER NOT NULL DEFAULT 0;
"""

_REDIRECTS = """
-- Permanent redirects that are followed at each check, but are not yet their feeds' URLs.
CREATE TABLE redirects (
    feed_id INTEGER PRIMARY KEY REFERENCES feeds ON DELETE CASCADE,
    target TEXT NOT NULL,
    trusted INTEGER NOT NULL,
    first_seen INTEGER NOT NULL,
    last_seen INTEGER NOT NULL,
    observed_seconds REAL NOT NULL,
    merge_declined INTEGER NOT NULL,
    target_wanted INTEGER NOT NULL
);
CREATE INDEX redirects_by_target ON redirects (target);
"""

_IDENTITY_COLUMNS = """
-- These are filled in for an older story when its feed next lists it.
ALTER TABLE identities ADD COLUMN raw_id TEXT;
ALTER TABLE identities ADD COLUMN stable_guid INTEGER;
ALTER TABLE identities ADD COLUMN stable_link INTEGER;
ALTER TABLE identities ADD COLUMN text INTEGER;
ALTER TABLE identities ADD COLUMN media INTEGER;
ALTER TABLE identities ADD COLUMN markup INTEGER;
ALTER TABLE identities ADD COLUMN parser INTEGER NOT NULL DEFAULT 0;
"""

_IDENTITY_INDEXES = """
CREATE INDEX identities_by_stable_guid ON identities (feed_id, stable_guid) WHERE stable_guid != guid;
CREATE INDEX identities_by_stable_link ON identities (feed_id, stable_link) WHERE stable_link != link;
CREATE INDEX identities_by_text ON identities (feed_id, ifnull(text, media))
    WHERE ifnull(text, media) IS NOT NULL;
CREATE INDEX identities_by_date ON identities (feed_id, date) WHERE date IS NOT NULL;
CREATE INDEX identities_by_markup ON identities (feed_id, markup) WHERE markup IS NOT NULL;
"""

_MARKS = """
-- The number of the "Mark all seen" that marked it, for undo. Format 1 had that number in `seen`.
ALTER TABLE stories ADD COLUMN seen_batch INTEGER;
UPDATE stories SET seen = 1 WHERE seen > 1;

-- NULL unless it is starred. Format 1 did not record it, so old stars get the earliest time possible.
ALTER TABLE stories ADD COLUMN starred_at INTEGER;
UPDATE stories SET starred_at = arrived WHERE starred;
"""

_CARD_DETAILS = """
ALTER TABLE stories ADD COLUMN images TEXT;  -- JSON: a list of [url, description, width, height]
ALTER TABLE stories ADD COLUMN external_link TEXT;
ALTER TABLE stories ADD COLUMN comment_count INTEGER;
ALTER TABLE stories ADD COLUMN content_warning TEXT;
ALTER TABLE stories ADD COLUMN hidden_summary TEXT;
"""

_VERSIONS = """
-- A story's versions other than the one in `stories`, with the same columns for their content.
CREATE TABLE versions (
    id INTEGER PRIMARY KEY,
    story_id INTEGER NOT NULL REFERENCES stories ON DELETE CASCADE,
    kind TEXT NOT NULL,  -- newer, gutted or kept
    previewed INTEGER NOT NULL,
    media INTEGER NOT NULL,
    published INTEGER,
    updated INTEGER,
    title TEXT,
    link TEXT,
    author TEXT,
    summary TEXT NOT NULL,
    categories TEXT,
    enclosures TEXT,
    comments_link TEXT,
    picture TEXT,
    place_name TEXT,
    images TEXT,
    external_link TEXT,
    comment_count INTEGER,
    content_warning TEXT,
    hidden_summary TEXT,
    html BLOB NOT NULL  -- compressed, as in `bodies`
);
CREATE INDEX versions_of_story ON versions (story_id);
"""

_DERIVED_DATA = """
CREATE TABLE derived (
    name TEXT PRIMARY KEY,
    version INTEGER NOT NULL,  -- of the code that computed it
    cursor INTEGER NOT NULL  -- stories with a lower id have yet to be rebuilt
) WITHOUT ROWID;
INSERT INTO derived VALUES ('search', 1, 0), ('twin_keys', 1, 0);
-- Version 1 merged a link blog's essay into the article that it links to.
INSERT INTO derived VALUES ('twin_groups', iif(EXISTS (SELECT 1 FROM stories), 1, 2), 0);
"""

# Muted terms are now stored as they were typed. They are filled in again by `recompute`.
_WATCHED_TERMS = """
DELETE FROM term_hits;
DROP TABLE watched_terms;
CREATE TABLE watched_terms (
    id INTEGER PRIMARY KEY,
    field TEXT NOT NULL,
    value TEXT NOT NULL,
    prefix INTEGER NOT NULL
);
"""

# NULL follows the folder. Format 1 could not tell a choice of the default from no choice.
_INHERITABLE_SETTINGS = """
ALTER TABLE folders ADD COLUMN apart INTEGER;
ALTER TABLE folders ADD COLUMN full_text INTEGER;
ALTER TABLE folders ADD COLUMN notify TEXT;

ALTER TABLE feeds RENAME COLUMN apart TO old_apart;
ALTER TABLE feeds RENAME COLUMN full_text TO old_full_text;
ALTER TABLE feeds RENAME COLUMN notify TO old_notify;
ALTER TABLE feeds ADD COLUMN apart INTEGER;
ALTER TABLE feeds ADD COLUMN full_text INTEGER;
ALTER TABLE feeds ADD COLUMN notify TEXT;
UPDATE feeds SET
    apart = nullif(old_apart, 0), full_text = nullif(old_full_text, 0), notify = nullif(old_notify, 'normal');
ALTER TABLE feeds DROP COLUMN old_apart;
ALTER TABLE feeds DROP COLUMN old_full_text;
ALTER TABLE feeds DROP COLUMN old_notify;
"""

_BACKLOG = """
-- The feed's history from before this time is stored as seen, with this `seen_batch`.
ALTER TABLE feeds ADD COLUMN backlog_before INTEGER;
ALTER TABLE feeds ADD COLUMN backlog_batch INTEGER;
"""

_QUOTAS_AND_ANNOUNCEMENTS = """
ALTER TABLE host_pauses ADD COLUMN learnt TEXT;  -- JSON: what is known of the host's quota
-- Format 1 counted a 429 as the feed's failure.
UPDATE feeds SET trouble = NULL, error = NULL, failures = 0 WHERE trouble = 'rate-limited';
-- When a hub announced a story that no check has found yet.
ALTER TABLE feeds ADD COLUMN announced_at INTEGER;
"""

_READING_POSITIONS = """
CREATE TABLE reading_positions (
    story_id INTEGER NOT NULL REFERENCES stories ON DELETE CASCADE,
    full_text INTEGER NOT NULL,
    block INTEGER NOT NULL,
    character INTEGER NOT NULL,
    below_top INTEGER NOT NULL,
    UNIQUE (story_id, full_text)
);
"""

_SYNCED_MARKS = """
CREATE TABLE sync_items (
    item TEXT PRIMARY KEY,  -- the sync server's id
    missing_since INTEGER,  -- the server has stopped listing it
    stream TEXT,  -- the server's id of its feed; NULL, as are the keys, until its contents have been read
    crawled INTEGER,
    link INTEGER,
    stable_link INTEGER,
    title INTEGER,
    date INTEGER,
    specific_link INTEGER,
    date_is_arrival INTEGER,
    feed_checked INTEGER NOT NULL DEFAULT 0,  -- we have fetched the feed since finding it
    story_id INTEGER REFERENCES identities ON DELETE SET NULL,
    was_paired INTEGER NOT NULL DEFAULT 0,
    seen INTEGER DEFAULT 0,  -- the marks last agreed; NULL while the outcome of a send is unknown
    starred INTEGER DEFAULT 0
) WITHOUT ROWID;
CREATE INDEX sync_items_by_story ON sync_items (story_id);
CREATE INDEX sync_items_by_stream ON sync_items (stream);

-- How far back the items that the first sync skipped have been read.
CREATE TABLE sync_look_backs (stream TEXT PRIMARY KEY, since INTEGER NOT NULL) WITHOUT ROWID;
"""

_IMPORTS = """
-- Stories made from a sync server's or an import's text, until their publisher's entry claims them.
CREATE TABLE provisional_stories (
    story_id INTEGER PRIMARY KEY REFERENCES identities ON DELETE CASCADE,
    imported INTEGER NOT NULL DEFAULT 0,
    guid INTEGER,  -- as in pairing's keys, since an import may have only the hash
    link INTEGER  -- its stable link, if its feed was not followed; any feed may then claim it
);
CREATE INDEX provisional_stories_by_link ON provisional_stories (link) WHERE link IS NOT NULL;

-- What imports have brought, so that the same file adds nothing the second time.
CREATE TABLE imported_stories (
    key INTEGER PRIMARY KEY,  -- a hash of the story as the file had it
    story_id INTEGER REFERENCES identities ON DELETE SET NULL,
    marks TEXT NOT NULL  -- JSON: hashes of its marks, labels and notes
);
CREATE INDEX imported_stories_by_story ON imported_stories (story_id);
"""

_SYNC_FEEDS = """
-- Each of the sync server's feeds, with the title and folder that each side had when they last agreed.
CREATE TABLE sync_feeds (
    server_id TEXT PRIMARY KEY,
    server_url TEXT NOT NULL,
    feed_id INTEGER NOT NULL REFERENCES feeds ON DELETE CASCADE,
    our_title TEXT NOT NULL,
    their_title TEXT NOT NULL,
    sending_title TEXT,
    our_folder TEXT NOT NULL,
    their_folder TEXT NOT NULL,
    sending_folder TEXT
);
CREATE INDEX sync_feeds_by_feed ON sync_feeds (feed_id);

CREATE TABLE sync_pending_feeds (
    feed_id INTEGER PRIMARY KEY REFERENCES feeds ON DELETE CASCADE,
    reason TEXT NOT NULL,  -- a PendingReason
    server_id TEXT,
    retry_at INTEGER
);

-- It was unsubscribed because the sync server dropped it, so its stories are never purged.
ALTER TABLE feeds ADD COLUMN removed_by_sync INTEGER NOT NULL DEFAULT 0;
"""

_LABELS_AND_NOTES = """
CREATE TABLE labels (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    key TEXT NOT NULL UNIQUE  -- the name without case
);
CREATE TABLE story_labels (
    story_id INTEGER NOT NULL REFERENCES stories ON DELETE CASCADE,
    label_id INTEGER NOT NULL REFERENCES labels ON DELETE CASCADE,
    UNIQUE (story_id, label_id)
);
CREATE INDEX story_labels_by_label ON story_labels (label_id, story_id);

CREATE TABLE notes (story_id INTEGER PRIMARY KEY REFERENCES stories ON DELETE CASCADE, text TEXT NOT NULL);

CREATE INDEX stories_by_star_time ON stories (starred_at, dated) WHERE starred;
"""

_UNSEEN_TWINS = """
CREATE INDEX stories_unseen_twins ON stories (twin_of, feed_id) WHERE seen = 0 AND twin_of IS NOT NULL;
"""


def _copy_markup_hashes(db: Connection) -> None:
    """Format 1 had the markup hash of each entry that a feed last listed in the feed's poll state."""
    for feed_id, pairs in db.execute("SELECT feed_id, stories FROM poll_states"):
        db.executemany(
            "UPDATE identities SET markup = ? WHERE id = ? AND +feed_id = ?",
            [(markup, story_id, feed_id) for markup, story_id in struct.iter_unpack("<qq", pairs)],
        )


STEPS: Migration = (
    _RESTORE_MISSING_ROWS,
    remove_orphans,
    _FEED_KINDS,
    _PRIVACY,
    _REDIRECTS,
    _IDENTITY_COLUMNS,
    _copy_markup_hashes,
    _IDENTITY_INDEXES,
    _MARKS,
    _CARD_DETAILS,
    _VERSIONS,
    _DERIVED_DATA,
    _WATCHED_TERMS,
    _READING_POSITIONS,
    _INHERITABLE_SETTINGS,
    _BACKLOG,
    _QUOTAS_AND_ANNOUNCEMENTS,
    _SYNCED_MARKS,
    _SYNC_FEEDS,
    _UNSEEN_TWINS,
    _LABELS_AND_NOTES,
    _IMPORTS,
)
