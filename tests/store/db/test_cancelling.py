import asyncio
import threading

import pytest

from tests.support.clock import ManualClock
from towpath.profile.paths import Profile
from towpath.store.db import settings
from towpath.store.db.database import READERS
from towpath.store.opening import open_database

COUNT = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?) SELECT max(i) FROM n"


@pytest.mark.parametrize(("kind", "kept"), [("write", None), ("write_durably", "done")])
async def test_cancelling_takes_back_a_write_under_way_but_never_a_save(tmp_path, kind, kept):
    db, begun, cancelled = (
        await open_database(Profile.at(tmp_path), ManualClock()),
        threading.Event(),
        threading.Event(),
    )

    def change(connection):
        settings.put(connection, "long", "done")
        begun.set()
        cancelled.wait()
        connection.execute(COUNT, (100_000,)).fetchone()

    try:
        task = asyncio.create_task(getattr(db, kind)(change))
        await asyncio.to_thread(begun.wait)
        task.cancel()
        await asyncio.wait([task])
        cancelled.set()
        await db.write(settings.put, "next", "done")
        assert [await db.read(settings.get, name) for name in ("long", "next")] == [kept, "done"]
    finally:
        await db.close()


async def test_cancelled_reads_make_way_for_the_next(tmp_path):
    db, begun = await open_database(Profile.at(tmp_path), ManualClock()), threading.Barrier(READERS + 1)

    def endless(connection):
        begun.wait()
        connection.execute(COUNT, (2**62,)).fetchone()

    try:
        tasks = [asyncio.create_task(db.read(endless)) for _ in range(READERS)]
        await asyncio.to_thread(begun.wait)
        for task in tasks:
            task.cancel()
        assert (await db.read(settings.get, "nothing"), db.write_error) == (None, None)
    finally:
        await db.close()


async def test_a_read_cancelled_among_its_rows_leaves_no_old_view_behind(tmp_path):
    db, together = await open_database(Profile.at(tmp_path), ManualClock()), threading.Barrier(READERS + 1)

    def endless(connection):
        rows = connection.execute("SELECT name FROM sqlite_schema")
        for _row in rows:
            together.wait()
            connection.execute(COUNT, (2**62,)).fetchone()

    def look(connection):
        together.wait()  # so that each reader takes one
        return settings.get(connection, "later")

    try:
        tasks = [asyncio.create_task(db.read(endless)) for _ in range(READERS)]
        await asyncio.to_thread(together.wait)
        await db.write(settings.put, "later", "done")
        for task in tasks:
            task.cancel()
        looks = asyncio.gather(*(db.read(look) for _ in range(READERS)))
        await asyncio.to_thread(together.wait)
        assert await looks == ["done"] * READERS
    finally:
        await db.close()
