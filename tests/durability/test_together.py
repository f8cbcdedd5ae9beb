"""Several processes on one profile."""

import asyncio
import sqlite3
from contextlib import closing

from tests.support.feeds import opml, rss
from tests.support.libraries import stories
from tests.support.stores import assert_sound, daily_items, furnish
from tests.support.waiting import eventually


async def test_a_running_library_and_commands_write_together(library, publisher, towpath, tmp_path):
    await furnish(library, publisher)
    library.start()
    urls = [publisher.serve(f"/{n}", rss(*daily_items(20, f"Feed{n}"))) for n in range(20)]
    (tmp_path / "list.opml").write_bytes(opml(*urls[1:]))
    commands = asyncio.gather(
        *(
            asyncio.to_thread(towpath, *arguments)
            for arguments in (
                ("import", str(tmp_path / "list.opml")),
                ("add", urls[0]),
                ("refresh", "--force"),
                ("backup", str(tmp_path / "copy")),
            )
        )
    )
    starred = False
    while not commands.done():
        await library.stories.star(1, starred := not starred)
    assert not any("locked" in done.stderr for done in await commands)
    await library.poller.refresh(force=True)
    await eventually(lambda: not library.poller.progress.total)
    assert len(await stories(library)) == 4 + 20 * 20
    assert_sound(library.profile.database)
    assert_sound(tmp_path / "copy")


async def test_a_write_outwaits_a_long_one_elsewhere_and_reading_does_not_wait(library, publisher):
    await furnish(library, publisher)
    attempts = []
    await library._services.db.write(lambda db: db.set_trace_callback(attempts.append))
    with closing(sqlite3.connect(library.profile.database)) as other:
        other.execute("BEGIN IMMEDIATE")
        starring = asyncio.create_task(library.stories.star(1))
        await eventually(lambda: attempts.count("BEGIN IMMEDIATE") > 1)
        assert len(await stories(library)) == 4
    await starring
    assert (await library.stories.by_ids([1]))[0].starred
