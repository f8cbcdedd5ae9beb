"""A process that works on a profile, and is killed a moment after its Nth SQL statement begins.

It prints each change that the library has confirmed and, if it lives, how many statements it ran.
"""

import asyncio
import itertools
import os
import signal
import sqlite3
import sys
import threading
from pathlib import Path

from towpath.library import backups
from towpath.library.library import Library
from towpath.model.clock import SystemClock
from towpath.model.stories import View
from towpath.profile.paths import Profile
from towpath.store.opening import open_database
from towpath.store.schema import MIGRATIONS

# It rebuilds a table, and leaves it in a shape that this version can still read.
UPGRADE = """
CREATE TABLE moved (id INTEGER PRIMARY KEY REFERENCES stories ON DELETE CASCADE, html BLOB NOT NULL);
INSERT INTO moved SELECT * FROM bodies;
DROP TABLE bodies;
ALTER TABLE moved RENAME TO bodies;
UPDATE stories SET previewed = 1 - previewed;
"""


def say(*words):
    os.write(1, f"{' '.join(map(str, words))}\n".encode())


def doom(fatal, delay):
    statements, connect = itertools.count(1), sqlite3.connect

    def count(statement):
        # The index runs statements of its own, which would draw nearly every kill.
        if not statement.startswith("--") and next(statements) == fatal:
            killer.start() if delay else killer.function(*killer.args)

    def traced(*arguments, **options):
        db = connect(*arguments, **options)
        db.set_trace_callback(count)
        return db

    killer = threading.Timer(delay, os.kill, (os.getpid(), signal.SIGKILL))
    sqlite3.connect = traced
    return statements


async def star_some(library):
    for story in await library.stories.older(View(query="-is:starred"), limit=3):
        await library.stories.star(story.id)
        say("starred", story.title)


async def refresh(library):
    await asyncio.gather(library.poller.refresh(force=True), star_some(library))
    await star_some(library)


async def import_(library, *files):
    for file in files:
        with await library.imports.read(file) as pending:
            await pending.store()
        for feed in pending.preview.listed.feeds:
            say("subscribed", feed.url)
    await star_some(library)


async def push(library, last_title):
    changed = asyncio.Event()
    library.changes.listen(lambda change: changed.set())
    library.start()
    await star_some(library)
    while not await library.stories.older(View(query=f'title:"{last_title}"')):
        await changed.wait()
        changed.clear()


async def main(folder, work, *arguments):
    clock = SystemClock()
    if work == "migration":
        await (await open_database(Profile.at(folder), clock, (*MIGRATIONS, (UPGRADE,)))).close()
    elif work == "restore":
        await backups.restore(Profile.at(folder), Path(*arguments), clock.now())
    else:
        library = await Library.open(folder)
        await {"refresh": refresh, "import": import_, "push": push}[work](library, *arguments)
        await library.close()


if __name__ == "__main__":
    fatal, delay, folder, *rest = sys.argv[1:]
    statements = doom(int(fatal), float(delay))
    asyncio.run(main(Path(folder), *rest))
    say("statements", next(statements))
