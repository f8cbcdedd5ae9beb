"""Format 2: the versions of derived data, and muted terms stored as they were typed."""

from sqlite3 import Connection

from towpath.store.db.migrations import Migration
from towpath.store.search import index, rules

_TABLES = """
CREATE TABLE derived (
    name TEXT PRIMARY KEY,
    version INTEGER NOT NULL,  -- of the code that worked it out
    cursor INTEGER NOT NULL  -- stories with a lower id have yet to be rebuilt
) WITHOUT ROWID;
INSERT INTO derived VALUES ('search', 1, 0), ('twin_keys', 1, 0);
-- Version 1 merged a link blog's essay into the article that it links to.
INSERT INTO derived VALUES ('twin_groups', iif(EXISTS (SELECT 1 FROM stories), 1, 2), 0);

DELETE FROM term_hits;
DROP TABLE watched_terms;
CREATE TABLE watched_terms (
    id INTEGER PRIMARY KEY,
    field TEXT NOT NULL,
    value TEXT NOT NULL,
    prefix INTEGER NOT NULL
);
"""


def _mark_an_empty_index_up_to_date(db: Connection) -> None:
    if not db.execute("SELECT 1 FROM stories LIMIT 1").fetchone():
        index.INDEX.restart(db)


STEPS: Migration = (_TABLES, _mark_an_empty_index_up_to_date, rules.watch_muted_terms)
