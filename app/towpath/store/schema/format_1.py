"""Storage format 1. It has been released, so it is never edited."""

TABLES = """
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE folders (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    parent_id INTEGER REFERENCES folders ON DELETE CASCADE,
    name TEXT NOT NULL,
    favourite INTEGER NOT NULL DEFAULT 0
);
CREATE UNIQUE INDEX folders_by_name ON folders (ifnull(parent_id, 0), name);

CREATE TABLE reading_lists (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    url TEXT NOT NULL UNIQUE,
    folder_id INTEGER UNIQUE REFERENCES folders ON DELETE SET NULL,  -- NULL once it is not followed
    trusted INTEGER NOT NULL,
    login TEXT,
    parts TEXT NOT NULL DEFAULT '{}',  -- JSON: what each of its files last held
    checked_at INTEGER,
    next_check INTEGER NOT NULL,
    error TEXT,
    failures INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE list_addresses (
    list_id INTEGER NOT NULL REFERENCES reading_lists ON DELETE CASCADE,
    url TEXT NOT NULL,
    named INTEGER NOT NULL,  -- the list has it now
    PRIMARY KEY (list_id, url)
) WITHOUT ROWID;

CREATE TABLE feeds (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    url TEXT NOT NULL UNIQUE,
    custom_title TEXT,
    publisher_title TEXT,
    folder_id INTEGER REFERENCES folders ON DELETE SET NULL,
    list_id INTEGER REFERENCES reading_lists ON DELETE SET NULL,  -- the list that brought it
    site_url TEXT,
    icon_url TEXT,
    interval_seconds INTEGER,
    keep_days INTEGER,  -- 0 is for ever, and NULL follows the preference
    favourite INTEGER NOT NULL DEFAULT 0,
    apart INTEGER NOT NULL DEFAULT 0,
    full_text INTEGER NOT NULL DEFAULT 0,
    notify TEXT NOT NULL DEFAULT 'normal',
    trusted INTEGER NOT NULL,
    private INTEGER NOT NULL DEFAULT 0,
    withheld INTEGER NOT NULL DEFAULT 0,  -- the user marked it private, so no relay hears of it
    copy_refused INTEGER NOT NULL DEFAULT 0,  -- the relay had no copy when last asked
    filter TEXT,  -- the query of a firehose, and NULL for any other feed
    login TEXT,  -- the name of its entry in the keyring, never the password
    added_at INTEGER NOT NULL,
    removed_at INTEGER,  -- the row stays, for undo and for its starred stories
    checked_at INTEGER,
    fetched_at INTEGER,
    next_check INTEGER,
    reason TEXT NOT NULL DEFAULT 'new',
    safety_check INTEGER,  -- stands in for next_check while pushes are arriving
    prompt_due INTEGER,  -- a hub said that there is something to fetch
    hub_doubted INTEGER NOT NULL DEFAULT 0,  -- a poll found a story that the hub never sent
    trouble TEXT,
    error TEXT,
    failures INTEGER NOT NULL DEFAULT 0,
    has_older INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE poll_states (
    feed_id INTEGER PRIMARY KEY REFERENCES feeds ON DELETE CASCADE,
    state TEXT NOT NULL,  -- JSON
    stories BLOB NOT NULL  -- pairs of 64-bit integers: source hash, story id
);

CREATE TABLE firehoses (
    feed_id INTEGER PRIMARY KEY REFERENCES feeds ON DELETE CASCADE,
    marker INTEGER,  -- the stream's own time, as it wrote it
    heard_at INTEGER,
    gap_at INTEGER,
    gap_entries INTEGER,
    gap_seconds INTEGER
);

-- Where feeds used to be, so that an old OPML file adds nothing.
CREATE TABLE former_urls (
    url TEXT PRIMARY KEY,
    feed_id INTEGER NOT NULL REFERENCES feeds ON DELETE CASCADE
) WITHOUT ROWID;

CREATE TABLE host_pauses (host TEXT PRIMARY KEY, until INTEGER NOT NULL) WITHOUT ROWID;

CREATE TABLE push_offers (
    feed_id INTEGER NOT NULL REFERENCES feeds ON DELETE CASCADE,
    kind TEXT NOT NULL,
    hub TEXT NOT NULL,
    topic TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'none',
    live_since INTEGER,
    PRIMARY KEY (feed_id, kind, hub, topic)
) WITHOUT ROWID;
CREATE INDEX push_offers_by_topic ON push_offers (topic);

-- One row for every story there has ever been, so that a pruned one never returns as new.
CREATE TABLE identities (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    feed_id INTEGER NOT NULL REFERENCES feeds ON DELETE CASCADE,
    guid INTEGER,
    link INTEGER,
    title INTEGER,
    date INTEGER,
    body INTEGER,
    revision INTEGER NOT NULL,
    updated INTEGER
);
CREATE INDEX identities_by_guid ON identities (feed_id, guid);
CREATE INDEX identities_by_link ON identities (feed_id, link);
CREATE INDEX identities_by_words ON identities (feed_id, coalesce(title, body, 0));

CREATE TABLE tombstones (
    feed_id INTEGER NOT NULL REFERENCES feeds ON DELETE CASCADE,
    guid INTEGER NOT NULL,
    at INTEGER NOT NULL,
    PRIMARY KEY (feed_id, guid)
) WITHOUT ROWID;

CREATE TABLE stories (
    id INTEGER PRIMARY KEY REFERENCES identities ON DELETE CASCADE,
    feed_id INTEGER NOT NULL,
    at INTEGER NOT NULL,
    lift INTEGER NOT NULL,
    dated INTEGER NOT NULL,
    arrived INTEGER NOT NULL,
    history INTEGER NOT NULL,
    seen INTEGER NOT NULL DEFAULT 0,  -- 1, or the number of the "Mark all seen" that undo would take back
    opened INTEGER NOT NULL DEFAULT 0,
    starred INTEGER NOT NULL DEFAULT 0,
    previewed INTEGER NOT NULL DEFAULT 0,
    twin_of INTEGER,  -- the same for all copies of a story that is in several feeds
    media INTEGER NOT NULL,  -- 1 for audio, plus 2 for video
    published INTEGER,
    updated INTEGER,
    title TEXT,
    link TEXT,
    author TEXT,
    summary TEXT NOT NULL,
    categories TEXT,  -- JSON
    enclosures TEXT,  -- JSON
    comments_link TEXT,
    picture TEXT,
    place_name TEXT
);
-- The first four columns are the river's order. With the feed, a walk can pass over stories unread.
CREATE INDEX stories_in_river ON stories (at, lift, dated, id, feed_id);
CREATE INDEX stories_unseen ON stories (at, lift, dated, id, feed_id) WHERE seen = 0;
CREATE INDEX stories_starred ON stories (at, lift, dated) WHERE starred;
CREATE INDEX stories_in_feed ON stories (feed_id, at, lift, dated);
CREATE INDEX stories_unseen_in_feed ON stories (feed_id) WHERE seen = 0;
CREATE INDEX stories_with_media ON stories (media) WHERE media;
CREATE INDEX stories_twins ON stories (twin_of) WHERE twin_of IS NOT NULL;

-- Apart from stories, so that paging reads few disk pages. Both hold HTML packed with zlib.
CREATE TABLE bodies (id INTEGER PRIMARY KEY REFERENCES stories ON DELETE CASCADE, html BLOB NOT NULL);
CREATE TABLE full_texts (
    id INTEGER PRIMARY KEY REFERENCES stories ON DELETE CASCADE,
    private INTEGER NOT NULL DEFAULT 0,  -- the page was on a private address
    html BLOB NOT NULL
);

CREATE TABLE full_text_queue (
    id INTEGER PRIMARY KEY REFERENCES stories ON DELETE CASCADE,
    attempts INTEGER NOT NULL DEFAULT 0,
    due INTEGER  -- NULL once it has been given up
);
CREATE INDEX full_text_queue_due ON full_text_queue (due) WHERE due IS NOT NULL;

CREATE TABLE twin_keys (key INTEGER, dated INTEGER, story_id INTEGER, PRIMARY KEY (key, dated, story_id))
WITHOUT ROWID;

-- Case and accents are folded before the text gets here. Words in the first column take the least room.
CREATE VIRTUAL TABLE search USING fts5 (
    body, title, author, tag, content = '', columnsize = 0,
    tokenize = "unicode61 remove_diacritics 0 categories 'L* N* M* Co'"
);
INSERT INTO search (search, rank) VALUES ('automerge', 8);
INSERT INTO search (search, rank) VALUES ('pgsz', 8100);  -- one leaf to a page of the file
INSERT INTO search (search, rank) VALUES ('hashsize', 8000000);  -- a batch of feeds is written out once

CREATE TABLE rules (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    query TEXT NOT NULL,
    until INTEGER
);
CREATE TABLE watched_terms (id INTEGER PRIMARY KEY, expression TEXT NOT NULL UNIQUE);
CREATE TABLE term_hits (story_id INTEGER, term_id INTEGER, PRIMARY KEY (story_id, term_id)) WITHOUT ROWID;
CREATE INDEX term_hits_by_term ON term_hits (term_id);
"""
