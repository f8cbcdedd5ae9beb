import os
import sqlite3
import sys
from contextlib import closing
from pathlib import PureWindowsPath

import pytest

from towpath.store.db import files

NAMES = ["with space", "50%41 #1 & a=b", "Flüsse 川"]
if sys.platform == "linux":
    NAMES += ["why?mode=ro", "back\\slash", os.fsdecode(b"latin-\xe9")]


@pytest.mark.parametrize("name", NAMES)
def test_a_database_has_exactly_the_name_that_it_was_given(tmp_path, name):
    with closing(files.connect(tmp_path / name, "mode=rwc")) as db:
        db.execute("CREATE TABLE t (x)")
    assert [file.name for file in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        (r"C:\Users\Ann Lee\library.sqlite", "file:///C:/Users/Ann%20Lee/library.sqlite"),
        (r"\\nas\home\library.sqlite", "file:////nas/home/library.sqlite"),
    ],
)
def test_windows_paths_become_uris_without_an_authority(path, uri):
    assert files.sqlite_uri(PureWindowsPath(path)) == uri


def test_options_are_passed_by_keyword_as_python_3_15_requires(tmp_path, monkeypatch):
    connect = sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda database, /, **options: connect(database, **options))
    with closing(files.connect(tmp_path / "library.sqlite", "mode=rwc")) as db:
        assert db.execute("PRAGMA busy_timeout").fetchone()[0] == files.BUSY_SECONDS * 1000
