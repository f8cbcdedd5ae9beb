"""Seen marks and stars from storage format 1, in a backup that is restored or that fills a rescue's holes."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.support.stores import look, overwrite, place_of
from towpath.library import backups
from towpath.store.backup import introspection

ROWS = """
INSERT INTO feeds (id, url, trusted, added_at) VALUES (1, 'https://site.invalid/feed', 0, 0);
INSERT INTO identities (id, feed_id, revision) VALUES (1, 1, 0), (2, 1, 0);
INSERT INTO stories (id, feed_id, at, lift, dated, arrived, history, media, summary, seen, starred)
VALUES (1, 1, 2, 0, 2, 5000, 0, 0, 'Starred', 7, 1), (2, 1, 1, 0, 1, 4000, 0, 0, 'Plain', 0, 0);
INSERT INTO bodies VALUES (1, x''), (2, x'');
"""


@pytest.mark.parametrize("rescuing", [False, True])
async def test_format_1_marks_are_upgraded(open_library, clock, rescuing):
    library = await open_library()
    await library.close()
    profile = library.profile
    profile.backups.mkdir(exist_ok=True)
    old = profile.backups / "daily-2026-01-01-000000.towpath"
    with closing(sqlite3.connect(old, isolation_level=None)) as db:
        introspection.create(db, 1)
        db.executescript(ROWS)
    if rescuing:
        shutil.copy(old, profile.database)
        await (await open_library()).close()
        for later in set(profile.backups.iterdir()) - {old}:
            later.unlink()
        overwrite(profile.database, place_of(profile.database, "stories"))
    await backups.restore(profile, None if rescuing else old, clock.now())

    marks = look(profile.database, "SELECT seen, starred, starred_at FROM stories ORDER BY id")
    assert marks == [(1, 1, 5000), (0, 0, None)]
