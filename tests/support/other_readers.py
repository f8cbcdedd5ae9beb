"""Small libraries of other feed readers. Each function writes one into a folder, and returns the database.

All have the feed URL, titled "Canal" in the folder Water/Inland, with three stories: "One" is seen, "Two" is
starred, and "Three" is neither. The tables have the columns that we read, with the programs' own types.
"""

import sqlite3
from contextlib import closing

URL = "https://canal.test/feed.xml"
OPML = f"""<opml version="1.0"><body><outline text="Water"><outline text="Inland">
<outline type="rss" text="Canal" xmlUrl="{URL}"/></outline></outline></body></opml>"""
PUBLISHED = 1_780_000_000
_STORIES = f"""(
    SELECT column1 AS n, column2 AS title, column1 = 1 AS seen, column1 = 2 AS starred,
           'guid-' || column1 AS guid, 'https://canal.test/' || column1 AS link,
           '<p>Text ' || column1 || '</p>' AS html, {PUBLISHED} + column1 AS time
    FROM (VALUES (1, 'One'), (2, 'Two'), (3, 'Three')))"""


def run(file, script):
    file.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(file)) as db:
        db.executescript(f"PRAGMA synchronous = OFF; {script}")
    return file


def liferea(folder):
    return run(
        folder / "liferea.db",
        f"""CREATE TABLE items (item_id INTEGER PRIMARY KEY, node_id TEXT, parent_node_id TEXT, title TEXT,
                read INTEGER, marked INTEGER, source TEXT, source_id TEXT, description TEXT, date INTEGER,
                comment INTEGER);
            CREATE TABLE metadata (item_id INTEGER, nr INTEGER, key TEXT, value TEXT,
                PRIMARY KEY (item_id, nr));
            CREATE TABLE subscription (node_id STRING PRIMARY KEY, source STRING, filter_cmd STRING);
            CREATE TABLE node (node_id STRING PRIMARY KEY, parent_id STRING, title STRING, type INTEGER);
            INSERT INTO node VALUES ('water', 'root', 'Water', 'folder'), ('inland', 'water',
                'Inland', 'folder'),
                ('canal', 'inland', 'Canal', 'rss');
            INSERT INTO subscription VALUES ('canal', '{URL}', NULL);
            INSERT INTO items
                SELECT n, 'canal', 'canal', title, seen, starred, link, guid, html, time, 0 FROM {_STORIES};
            INSERT INTO metadata VALUES (2, 1, 'author', 'Ann (<a href="https://ann.test/">Website</a>)'),
                (2, 2, 'enclosure', 'enc:0:audio/mpeg:12:https://canal.test/2.mp3'), (2, 3,
                    'category', 'Locks');
        """,
    )


def newsboat(folder):
    """Newsboat has no stars and no folders: "Two" has the flag s."""
    return run(
        folder / "cache.db",
        f"""CREATE TABLE rss_feed (rssurl VARCHAR(1024) PRIMARY KEY, url VARCHAR(1024), title VARCHAR(1024));
            CREATE TABLE rss_item (id INTEGER PRIMARY KEY, guid VARCHAR(64), title VARCHAR(1024),
                author VARCHAR(1024), url VARCHAR(1024), feedurl VARCHAR(1024), pubDate INTEGER,
                content VARCHAR(65535), unread INTEGER(1), enclosure_url VARCHAR(1024),
                enclosure_type VARCHAR(1024), flags VARCHAR(52), deleted INTEGER(1),
                content_mime_type VARCHAR(255));
            INSERT INTO rss_feed VALUES ('{URL}', 'https://canal.test/', 'Canal');
            INSERT INTO rss_item
                SELECT n, guid, title, '', link, '{URL}', time, html, NOT seen, '', '', NULL, 0, ''
                FROM {_STORIES};
            UPDATE rss_item SET flags = 's', author = 'Ann', enclosure_url = 'https://canal.test/2.mp3',
                enclosure_type = 'audio/mpeg' WHERE id = 2;
        """,
    )


def quiterss(folder):
    return run(
        folder / "feeds.db",
        f"""CREATE TABLE feeds (id integer primary key, text varchar, title varchar, xmlUrl varchar,
                htmlUrl varchar, parentId integer, rowToParent integer);
            CREATE TABLE news (id integer primary key, feedId integer, guid varchar, description varchar,
                content varchar, title varchar, published varchar, read integer, starred integer,
                link_href varchar, link_alternate varchar, author_name varchar, category varchar,
                    label varchar,
                deleted integer default 0, enclosure_length, enclosure_type, enclosure_url);
            CREATE TABLE labels (id integer primary key, name varchar);
            INSERT INTO feeds VALUES (1, 'Water', '', '', '', 0, 0), (2, 'Inland', '', NULL, '', 1, 0),
                (3, 'Canal', 'The canal', '{URL}', 'https://canal.test/', 2, 0);
            INSERT INTO labels VALUES (1, 'Work'), (2, 'Unused'), (12, 'Later');
            INSERT INTO news (id, feedId, guid, description, title, published, read, starred, link_href)
                SELECT n, 3, guid, html, title, strftime('%Y-%m-%dT%H:%M:%S', time, 'unixepoch'), 2 * seen,
                    starred, link FROM {_STORIES};
            UPDATE news SET label = ',1,12,', author_name = 'Ann', enclosure_url = 'https://canal.test/2.mp3',
                enclosure_type = 'audio/mpeg', enclosure_length = '12' WHERE id = 2;
        """,
    )


def _rss_guard(folder, feed_type, feed, rest):
    return run(
        folder / "database.db",
        f"""CREATE TABLE Accounts (id INTEGER PRIMARY KEY, type TEXT);
            CREATE TABLE Categories (id INTEGER PRIMARY KEY, parent_id INTEGER, title TEXT);
            CREATE TABLE Feeds (id INTEGER PRIMARY KEY, title TEXT, description TEXT, category INTEGER,
                source TEXT, account_id INTEGER, custom_id TEXT, custom_data TEXT);
            CREATE TABLE Messages (id INTEGER PRIMARY KEY, is_read INTEGER, is_important INTEGER,
                is_deleted INTEGER, is_pdeleted INTEGER, feed {feed_type}, title TEXT, url TEXT, author TEXT,
                date_created BIGINT, contents TEXT, enclosures TEXT, account_id INTEGER, custom_id TEXT);
            CREATE TABLE Labels (id INTEGER PRIMARY KEY, name TEXT, custom_id TEXT, account_id INTEGER);
            INSERT INTO Accounts VALUES (1, 'std-rss');
            INSERT INTO Categories VALUES (1, -1, 'Water'), (2, 1, 'Inland');
            INSERT INTO Feeds VALUES
                (1, 'Canal', '', 2, '{URL}', 1, '7', '{{"source_type": 0, "password": "AwXm8Sle"}}');
            INSERT INTO Labels VALUES (1, 'Work', '5', 1), (2, 'Unused', '1', 1), (3, 'Later', '15', 1);
            INSERT INTO Messages
                SELECT n, seen, starred, 0, 0, {feed}, title, link, '', 1000 * time, html, '', 1, guid
                FROM {_STORIES};
            UPDATE Messages SET author = 'Ann',
                enclosures = 'YXVkaW8vbXBlZw==&aHR0cHM6Ly9jYW5hbC50ZXN0LzIubXAz'
                WHERE id = 2;
            {rest}""",
    )


def rss_guard_4_0(folder):
    labels = """CREATE TABLE LabelsInMessages (label TEXT, message TEXT, account_id INTEGER);
                INSERT INTO LabelsInMessages VALUES ('5', 'guid-2', 1), ('15', 'guid-2', 1);"""
    return _rss_guard(folder, "TEXT", 7, labels)


def rss_guard_4_late(folder):
    labels = """ALTER TABLE Messages ADD COLUMN labels TEXT DEFAULT '.';
                UPDATE Messages SET labels = '.5.15.' WHERE id = 2;"""
    return _rss_guard(folder, "TEXT", 7, labels)


def rss_guard_5(folder):
    rest = """CREATE TABLE LabelsInMessages (message INTEGER, label INTEGER);
              INSERT INTO LabelsInMessages VALUES (2, 1), (2, 3);
              UPDATE Messages SET enclosures = '[{"mime":"audio/mpeg","url":"https://canal.test/2.mp3"}]'
                  WHERE id = 2;"""
    return _rss_guard(folder, "INTEGER", 1, rest)


def netnewswire(folder):
    database = run(
        folder / "DB.sqlite3",
        f"""CREATE TABLE articles (articleID TEXT PRIMARY KEY, feedID TEXT, uniqueID TEXT, title TEXT,
                contentHTML TEXT, contentText TEXT, url TEXT, externalURL TEXT, summary TEXT,
                datePublished DATE, dateModified DATE);
            CREATE TABLE statuses (articleID TEXT PRIMARY KEY, read BOOL, starred BOOL);
            CREATE TABLE authors (authorID TEXT PRIMARY KEY, name TEXT);
            CREATE TABLE authorsLookup (authorID TEXT, articleID TEXT, PRIMARY KEY (authorID, articleID));
            CREATE VIRTUAL TABLE search USING fts5 (title, body);
            INSERT INTO articles
                SELECT 'a' || n, '{URL}', guid, title, html, NULL, link, NULL, NULL, time, NULL
                    FROM {_STORIES};
            INSERT INTO statuses SELECT 'a' || n, seen, starred FROM {_STORIES};
            INSERT INTO authors VALUES ('p', 'Ann');
            INSERT INTO authorsLookup VALUES ('p', 'a2');
        """,
    )
    (folder / "Subscriptions.opml").write_text(OPML)
    return database


RSS_GUARDS = (rss_guard_4_0, rss_guard_4_late, rss_guard_5)
PROGRAMS = (liferea, newsboat, quiterss, *RSS_GUARDS, netnewswire)
