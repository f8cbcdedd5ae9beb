"""What must hold of the readers of other programs' databases, however a database is spoilt."""

import plistlib
import sqlite3
from contextlib import closing, suppress
from dataclasses import fields
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_origin

from hypothesis import given
from hypothesis import strategies as st

from tests.formats.storable import assert_storable
from tests.fuzz.damage import AWKWARD, JSON, MARKUP, spoilt
from tests.support.other_readers import OPML, PROGRAMS, URL
from towpath.formats.urls import web_url
from towpath.model.documents import OpmlList
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.imports import ImportedStory
from towpath.store.other_readers.databases import read_database

_WORDS = [
    *AWKWARD,
    *MARKUP,
    *JSON,
    URL,
    "feed/",
    "|",
    "exec:",
    "enc:0:",
    "source",
    "newsbin",
    "water",
    "#",
    ".",
]
_COMPANIONS = {
    "feedlist.opml": OPML.encode(),
    "Subscriptions.opml": OPML.encode(),
    "urls": f'{URL} Water "~Canal"\n'.encode(),
    "FeedMetadata.plist": plistlib.dumps({URL: {"feedID": "41"}}, fmt=plistlib.FMT_BINARY),
}

_values = (
    st.none()
    | st.integers(-2, 7)
    | st.integers(-(2**63), 2**63 - 1)
    | st.floats()
    | st.binary(max_size=8)
    | st.lists(st.sampled_from(_WORDS), max_size=4).map("".join)
)
_STATEMENTS = [
    *["UPDATE {table} SET `{column}` = :value"] * 6,
    "UPDATE {table} SET `{column}` = `{column}` || :value WHERE rowid = 2",
    "ALTER TABLE {table} DROP COLUMN `{column}`",
    "DELETE FROM {table} WHERE rowid = 1",
]


@cache
def _sound(write):
    """The program's database, and its tables and columns."""
    with TemporaryDirectory() as folder, closing(sqlite3.connect(write(Path(folder)))) as db:
        query = """SELECT tables.name, columns.name FROM pragma_table_list AS tables,
                   pragma_table_info(tables.name) AS columns
                   WHERE tables.type = 'table' AND tables.name NOT LIKE 'sqlite%' ORDER BY 1, 2"""
        return db.serialize(), db.execute(query).fetchall()


@st.composite
def _files(draw):
    """A database with other values, missing columns or overwritten bytes, and a spoilt file beside it."""
    body, columns = _sound(draw(st.sampled_from(PROGRAMS)))
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as db:
        db.deserialize(body)
        for _edit in range(draw(st.integers(0, 8))):
            table, column = draw(st.sampled_from(columns))
            statement = draw(st.sampled_from(_STATEMENTS)).format(table=table, column=column)
            with suppress(sqlite3.DatabaseError):
                db.execute(statement, {"value": draw(_values)})
        damaged = bytearray(db.serialize())
    chance = draw(st.randoms(use_true_random=True))
    used = [at for at, byte in enumerate(damaged) if byte]
    for _edit in range(draw(st.sampled_from([0, 0, 1, 2, 8]))):
        damaged[chance.choice(used)] = chance.randrange(256)
    name = draw(st.sampled_from(list(_COMPANIONS)))
    return {"database": bytes(damaged), name: draw(spoilt(_COMPANIONS[name], _WORDS))}


def _assert_sound(value):
    if isinstance(value, OpmlList):
        assert_storable(value)
        assert all(web_url(feed.url) == feed.url for feed in value.feeds)
        assert all(feed.folder in ((), *value.folders) for feed in value.feeds)
    elif isinstance(value, ImportedStory):
        for field in fields(value):
            part = getattr(value, field.name)
            assert isinstance(part, tuple if get_origin(field.type) is tuple else field.type)
        assert all(isinstance(name, str) and name for name in value.labels + value.categories)
        assert all(time.tzinfo for time in (value.published, value.updated) if time)


@given(_files())
def import_databases(files):
    """It gives sound values or a message. The files stay as they were, and no copy is left behind."""
    with TemporaryDirectory() as theirs, TemporaryDirectory() as scratch:
        for name, body in files.items():
            Path(theirs, name).write_bytes(body)
        try:
            for value in read_database(Path(theirs, "database"), Path(scratch)):
                _assert_sound(value)
        except TowpathError as error:
            assert error.kind is not ErrorKind.FILE
        assert {file.name: file.read_bytes() for file in Path(theirs).iterdir()} == files
        assert not list(Path(scratch).iterdir())
