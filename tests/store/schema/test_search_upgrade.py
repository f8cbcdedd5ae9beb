import sqlite3
from contextlib import closing

from tests.support.clock import START
from towpath.model.stories import View
from towpath.store.db.migrations import migrate
from towpath.store.schema import MIGRATIONS
from towpath.store.search import index
from towpath.store.stories import duplicates
from towpath.store.views import river_pages

FORMAT_1 = """
INSERT INTO feeds (id, url, trusted, added_at) VALUES (1, 'http://a.test/', 1, 0);
INSERT INTO identities (id, feed_id, revision) VALUES (1, 1, 0), (2, 1, 0);
INSERT INTO stories (id, feed_id, at, lift, dated, arrived, history, media, title, summary)
VALUES (1, 1, 1, 0, 1, 1, 0, 0, 'Café', ''), (2, 1, 2, 0, 2, 2, 0, 0, 'Weir', '');
INSERT INTO bodies VALUES (1, x''), (2, x'');
INSERT INTO search (rowid, title) VALUES (1, 'cafe'), (2, 'weir');
INSERT INTO rules (kind, name, query) VALUES ('mute', 'Cafés', 'title:Café');
INSERT INTO watched_terms VALUES (7, 'title : "cafe"');
INSERT INTO term_hits VALUES (1, 7);
"""


def test_the_upgrade_keeps_the_index_and_the_mutes_and_has_duplicates_compared_again():
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as db:
        db.row_factory = sqlite3.Row
        migrate(db, MIGRATIONS[:1])
        db.executescript(FORMAT_1)
        migrate(db, MIGRATIONS)
        views = (View(), View(query="weir"), View(muted=True))
        found = [[story.title for story in river_pages.older(db, view, START, None, 9)] for view in views]
        assert found == [["Weir"], ["Weir"], ["Café"]]
        assert (index.INDEX.is_outdated(db), duplicates.KEYS.is_complete(db)) == (True, True)
        assert duplicates.GROUPS.is_outdated(db)
