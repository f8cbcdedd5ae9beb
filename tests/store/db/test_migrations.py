import asyncio
import sqlite3
from contextlib import closing

import pytest

from tests.support.clock import ManualClock
from tests.support.errors import raises
from towpath.model.errors import ErrorKind
from towpath.profile.paths import Profile
from towpath.store.opening import open_database

FIRST = "CREATE TABLE parents (id INTEGER PRIMARY KEY, name); INSERT INTO parents VALUES (1, 'a; b');"
SECOND = "CREATE TABLE children (parent REFERENCES parents); -- a comment; with a semicolon\n"


def look(path, query):
    with closing(sqlite3.connect(path)) as db:
        return db.execute(query).fetchall()


async def upgrade(path, *scripts):
    migrations = [(script,) for script in scripts]
    await (await open_database(Profile.at(path.parent), ManualClock(), migrations)).close()


async def test_each_step_runs_once(tmp_path):
    path = Profile.at(tmp_path).database
    await upgrade(path, FIRST)
    await asyncio.gather(*(upgrade(path, FIRST, SECOND) for _ in range(4)))
    assert look(path, "SELECT * FROM parents") == [(1, "a; b")]
    assert look(path, "PRAGMA user_version") == [(2,)]


@pytest.mark.parametrize("fault", ["NONSENSE;", "INSERT INTO children VALUES (9);"])
async def test_a_step_that_fails_leaves_no_trace(tmp_path, fault):
    path = Profile.at(tmp_path).database
    with raises(ErrorKind.STORE):
        await upgrade(path, FIRST, SECOND + fault)
    assert look(path, "SELECT name FROM sqlite_schema") == [("parents",)]
    assert look(path, "PRAGMA user_version") == [(1,)]


async def test_a_newer_schema_is_refused_untouched(tmp_path):
    path = Profile.at(tmp_path).database
    await upgrade(path, FIRST, SECOND)
    before = path.read_bytes()
    with raises(ErrorKind.STORE, "newer Towpath"):
        await upgrade(path, FIRST)
    assert path.read_bytes() == before
