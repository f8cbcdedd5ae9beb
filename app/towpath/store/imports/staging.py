"""The temporary database that holds a file's stories between reading and storing, so that memory stays flat.

Worker processes fill it, and its values are pickled like everything else that they hand over.
"""

import pickle
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from towpath.logic.identity.fingerprints import Fingerprint
from towpath.logic.identity.pairing import Keys
from towpath.logic.imported_marks import Marks, story_key
from towpath.logic.prepared_entries import PreparedEntry
from towpath.model import limits
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.imports import ImportedStory
from towpath.model.translation import _
from towpath.store.db import errors, files

BATCH_STORIES = 400
BATCH_BYTES = 4 * limits.MEGABYTE

_TABLES = """
CREATE TABLE feeds (url TEXT PRIMARY KEY, details BLOB NOT NULL);
CREATE TABLE stories (
    id INTEGER PRIMARY KEY,
    key INTEGER NOT NULL UNIQUE,
    feed TEXT NOT NULL,  -- its URL, or empty
    marks BLOB NOT NULL,
    kept INTEGER NOT NULL,
    -- These are set when the story is prepared.
    link INTEGER,
    sort INTEGER,
    identity BLOB
);
CREATE INDEX stories_in_order ON stories (feed, sort, id DESC);
CREATE TABLE as_read (id INTEGER PRIMARY KEY, value BLOB NOT NULL);
CREATE TABLE entries (id INTEGER PRIMARY KEY, value BLOB NOT NULL);
"""
# Ids break ties in the river, so the file's last story goes in first.
_OF_FEED = "WHERE feed = ? ORDER BY sort, id DESC"


class StagedFeed(NamedTuple):
    url: str  # empty for the stories that name no feed
    title: str | None
    site_url: str | None


class StagedStory(NamedTuple):
    key: int
    marks: Marks
    fingerprint: Fingerprint
    keys: Keys


class Prepared(NamedTuple):
    entry: PreparedEntry
    keys: Keys


class Staging:
    """One connection. Several processes may each have one."""

    def __init__(self, file: Path, *, create: bool = False) -> None:
        self._file = file
        with self._explaining():
            self._db = files.connect(file, "mode=rwc" if create else "mode=rw")
            try:
                self._db.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;")
                self._db.executescript(_TABLES if create else "")
            except BaseException:
                self._db.close()
                raise

    def close(self) -> None:
        self._db.close()

    def add(self, stories: Iterable[ImportedStory]) -> None:
        """A story that is there already only gains the other's marks."""
        with self._writing() as db:
            for story in stories:
                key, marks, feed = story_key(story), Marks.of(story), story.feed_url or ""
                if old := db.execute("SELECT marks FROM stories WHERE key = ?", (key,)).fetchone():
                    marks = pickle.loads(old[0]).merged(marks)
                    values = (pickle.dumps(marks), marks.keep, key)
                    db.execute("UPDATE stories SET marks = ?, kept = ? WHERE key = ?", values)
                    continue
                details = pickle.dumps(StagedFeed(feed, story.feed_title, story.site_url))
                db.execute("INSERT OR IGNORE INTO feeds VALUES (?, ?)", (feed, details))
                row = db.execute(
                    "INSERT INTO stories (key, feed, marks, kept) VALUES (?, ?, ?, ?)",
                    (key, feed, pickle.dumps(marks), marks.keep),
                )
                db.execute("INSERT INTO as_read VALUES (?, ?)", (row.lastrowid, pickle.dumps(story)))

    def last_number(self) -> int:
        """Stories are numbered from 1, in the order in which they were added."""
        with self._explaining():
            last: int = self._db.execute("SELECT ifnull(max(id), 0) FROM stories").fetchall()[0][0]
        return last

    def as_read(self, numbers: range) -> dict[int, ImportedStory]:
        """Return the first of these stories, and as many more as fit in a batch."""
        stories, size = {}, 0
        with self._explaining():
            rows = self._db.execute(
                "SELECT * FROM as_read WHERE id >= ? AND id < ?", (numbers.start, numbers.stop)
            )
            for number, value in rows:
                stories[number] = pickle.loads(value)
                if (size := size + len(value)) > BATCH_BYTES:
                    break
            rows.close()
        return stories

    def set_prepared(self, stories: dict[int, Prepared | None]) -> None:
        """None removes the story."""
        with self._writing() as db:
            for number, story in stories.items():
                db.execute("DELETE FROM as_read WHERE id = ?", (number,))
                if story is None:
                    db.execute("DELETE FROM stories WHERE id = ?", (number,))
                    continue
                entry, keys = story
                # Stories without a feed are paired by link, so those that share one must be in one batch.
                db.execute(
                    """UPDATE stories SET link = ?1, sort = iif(feed = '', ?1, ?2), identity = ?3
                       WHERE id = ?4""",
                    (keys.stable_link, keys.date, pickle.dumps((entry.known.fingerprint, keys)), number),
                )
                db.execute("INSERT INTO entries VALUES (?, ?)", (number, pickle.dumps(entry)))

    def feeds(self) -> list[StagedFeed]:
        with self._explaining():
            return [pickle.loads(row[0]) for row in self._db.execute("SELECT details FROM feeds")]

    def kept_links(self) -> list[int]:
        with self._explaining():
            return [row[0] for row in self._db.execute("SELECT link FROM stories WHERE kept AND link")]

    def stories(self, feed: StagedFeed) -> Iterator[list[StagedStory]]:
        """Yield the feed's prepared stories in batches."""
        with self._explaining():
            rows = self._db.execute(f"SELECT key, marks, identity FROM stories {_OF_FEED}", (feed.url,))
            while batch := rows.fetchmany(BATCH_STORIES):
                yield [_staged(*row) for row in batch]

    def with_entries(self, feed: StagedFeed) -> Iterator[list[tuple[StagedStory, PreparedEntry]]]:
        """Like `stories`, in the same order. The batches are smaller where the entries are large."""
        batch, size = [], 0
        with self._explaining():
            for *row, value in self._db.execute(
                f"SELECT key, marks, identity, value FROM stories CROSS JOIN entries USING (id) {_OF_FEED}",
                (feed.url,),
            ):
                batch.append((_staged(*row), pickle.loads(value)))
                if (size := size + len(value)) > BATCH_BYTES or len(batch) == BATCH_STORIES:
                    yield batch
                    batch, size = [], 0
        if batch:
            yield batch

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with self._explaining():
            self._db.execute("BEGIN IMMEDIATE")
            yield self._db
            self._db.commit()

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        """Report a failure as this file's, so that the library is not taken for damaged."""
        try:
            yield
        except sqlite3.DatabaseError as error:
            raise unwritable(self._file.parent, error) from error


def unwritable(folder: Path, error: Exception) -> TowpathError:
    full = errors.code_of(error) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)
    cause = _("the disk is full or refuses more") if full else errors.cause_of(error)
    words = _("The import’s temporary files cannot be saved in {folder}: {cause}. Nothing has been imported.")
    return TowpathError(ErrorKind.FILE, words.format(folder=folder, cause=cause))


def _staged(key: int, marks: bytes, identity: bytes) -> StagedStory:
    return StagedStory(key, pickle.loads(marks), *pickle.loads(identity))
