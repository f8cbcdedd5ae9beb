"""The original is never written to, and a database that is in use, damaged or hostile does no harm."""

import shutil
import sqlite3
import struct
from contextlib import closing
from hashlib import sha256

import pytest

from tests.support.disks import files_limited_to, small_disk
from tests.support.errors import raises
from tests.support.other_readers import PROGRAMS, liferea, newsboat, quiterss, run
from towpath.model import limits
from towpath.model.errors import ErrorKind


def files_in(folder):
    return {
        file.name: (sha256(file.read_bytes()).digest(), file.stat().st_mtime_ns) for file in folder.iterdir()
    }


def titles(found):
    return [story.title for story in found.stories]


def crashed_while_writing(folder):
    """A database that has half of a transaction in it, with the hot journal that undoes it."""
    database = newsboat(folder / "running")
    with closing(sqlite3.connect(database)) as db:
        db.execute("PRAGMA cache_size = 1")
        db.execute("UPDATE rss_item SET title = 'Uncommitted', content = hex(zeroblob(50000))")
        return shutil.copytree(database.parent, folder / "crashed") / database.name


@pytest.mark.parametrize("write", PROGRAMS)
def test_nothing_is_changed_or_created_beside_the_original(write, read, tmp_path):
    database = run(write(tmp_path / "theirs"), "PRAGMA journal_mode = WAL")
    before = files_in(database.parent), database.parent.stat().st_mtime_ns
    assert len(read(database).stories) == 3
    assert (files_in(database.parent), database.parent.stat().st_mtime_ns) == before


def test_a_read_only_disk_is_no_obstacle(read, tmp_path):
    with small_disk(tmp_path / "disk") as disk:
        database = run(liferea(disk.folder), "PRAGMA journal_mode = WAL")
        disk.protect()
        assert len(read(database).stories) == 3


def test_a_running_programs_latest_marks_are_read_from_its_log(read, tmp_path):
    database = run(liferea(tmp_path / "theirs"), "PRAGMA journal_mode = WAL")
    with closing(sqlite3.connect(database, isolation_level=None)) as running:
        running.execute("UPDATE items SET marked = 1")
        running.execute("BEGIN IMMEDIATE")
        running.execute("DELETE FROM items")
        sizes = {file: file.stat().st_size for file in database.parent.iterdir()}
        assert [story.starred for story in read(database).stories] == [True] * 3
        assert {file: file.stat().st_size for file in database.parent.iterdir()} == sizes


def test_an_unfinished_transaction_is_rolled_back_in_the_copy_alone(read, tmp_path):
    database = crashed_while_writing(tmp_path)
    before = files_in(database.parent)
    assert titles(read(database)) == ["One", "Two", "Three"]
    assert files_in(database.parent) == before


def test_a_journal_cannot_have_sqlite_delete_another_file(read, tmp_path):
    database, victim = crashed_while_writing(tmp_path), tmp_path / "thesis.txt"
    victim.write_text("Years of work")
    name = bytes(victim)
    with database.with_name("cache.db-journal").open("r+b") as journal:
        magic = journal.read(8)
        journal.seek(0, 2)
        journal.write(bytes(4) + name + struct.pack(">II", len(name), sum(name)) + magic)
    with raises(ErrorKind.MALFORMED, "damaged"):
        read(database)
    assert victim.exists()


@pytest.mark.parametrize("writes", [1, 100])
def test_a_database_that_changes_is_copied_again(writes, read, tmp_path, monkeypatch):
    database, copy, remaining = newsboat(tmp_path), shutil.copyfile, list(range(writes))

    def copy_and_write(source, target):
        copy(source, target)
        if remaining:
            run(database, "INSERT INTO rss_item (title, content) VALUES ('New', hex(zeroblob(9000)))")
            remaining.pop()

    monkeypatch.setattr(shutil, "copyfile", copy_and_write)
    if writes == 1:
        assert titles(read(database))[3:] == ["New"]
    else:
        with raises(ErrorKind.FILE, "Close its program"):
            read(database)


def test_no_room_for_the_copy_is_named(read, tmp_path):
    database = liferea(tmp_path)
    with files_limited_to(4096), raises(ErrorKind.FILE, "cannot be copied for reading: File too large"):
        read(database)


@pytest.mark.parametrize(
    "spoil", [lambda body: body[:-4096], lambda body: body[:200], lambda body: body[:20]]
)
def test_a_truncated_database_is_named(spoil, read, tmp_path):
    database = liferea(tmp_path)
    database.write_bytes(spoil(database.read_bytes()))
    with raises(ErrorKind.MALFORMED, "damaged or incomplete"):
        read(database)


def test_a_damaged_index_is_noticed(read, tmp_path):
    database = liferea(tmp_path)
    before, _key, after = database.read_bytes().rpartition(b"inland")
    database.write_bytes(before + b"inlanx" + after)
    with raises(ErrorKind.MALFORMED, "damaged"):
        read(database)


def test_another_programs_database_is_named(read, tmp_path):
    with raises(ErrorKind.WRONG_FORMAT, "not a library of Liferea"):
        read(run(tmp_path / "liferea.db", "CREATE TABLE items (name); CREATE TABLE feeds (id)"))


async def test_towpaths_own_library_is_pointed_to_restore(read, library, tmp_path):
    await library.close()
    with raises(ErrorKind.WRONG_FORMAT, "towpath restore"):
        read(tmp_path / "profile/library.sqlite")


def test_an_endless_view_is_not_taken_for_a_table(read, tmp_path):
    change = """DROP TABLE rss_item; CREATE VIEW rss_item (guid, url, feedurl, unread) AS
                WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT i, i, i, i FROM n"""
    with raises(ErrorKind.WRONG_FORMAT, "not a library"):
        read(run(newsboat(tmp_path), change))


def test_a_computed_column_reads_as_empty(read, tmp_path):
    change = "ALTER TABLE rss_item DROP COLUMN content; ALTER TABLE rss_item ADD content AS (hex(title))"
    assert [story.html for story in read(run(newsboat(tmp_path), change)).stories] == [""] * 3


def test_values_of_the_wrong_type_spoil_only_themselves(read, tmp_path):
    change = """UPDATE news SET title = x'436166c3a9', description = CAST(x'61ff62' AS TEXT),
        published = 1e300,
                    read = NULL, starred = 'yes', label = 1, enclosure_length = -5,
                        feedId = 'x' WHERE id = 2"""
    story = read(run(quiterss(tmp_path), change)).stories[1]
    assert (story.title, story.html, story.published, story.feed_url) == ("Café", "a\ufffdb", None, None)
    assert (story.seen, story.starred, story.labels, story.enclosures[0].size) == (
        False,
        True,
        ("Work",),
        None,
    )


def test_limits_are_named(read, tmp_path, monkeypatch):
    database = run(newsboat(tmp_path), "UPDATE rss_item SET content = hex(zeroblob(9000))")
    with monkeypatch.context() as patch, raises(ErrorKind.TOO_LARGE, "larger than the limit"):
        patch.setattr(limits, "DOCUMENT_BYTES", 10_000)
        read(database)
    monkeypatch.setattr(limits, "OPML_FEEDS", 1)
    with raises(ErrorKind.TOO_LARGE, "more feeds than the limit"):
        read(run(database, "INSERT INTO rss_feed VALUES ('https://weirs.test/', '', '')"))
