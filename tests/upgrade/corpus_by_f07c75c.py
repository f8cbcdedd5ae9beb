"""Has release f07c75c follow the feeds at the URLs on its command line. Never imported: see `releases.py`.

Its first argument is the profile. It stars every story of the last feed, and prunes half of the others'.
"""

import asyncio
import sys
from pathlib import Path

from tests.support.clock import ManualClock
from tests.support.libraries import follow, stories
from tests.support.resolver import StandInResolver
from towpath.library import Library
from towpath.model.stories import View
from towpath.store import search


def prune_every_second(db):
    pruned = [row[0] for row in db.execute("SELECT id FROM stories WHERE id % 2 AND NOT starred")]
    search.remove(db, pruned)
    db.execute("DELETE FROM stories WHERE id % 2 AND NOT starred")


async def main(profile, *urls):
    library = await Library.open(Path(profile), ManualClock(), StandInResolver())
    await follow(library, *urls)
    last = await library.subscriptions.at(urls[-1])
    for story in await stories(library, View(feed_id=last.id, every_copy=True)):
        await library.stories.star(story.id)
    await library._services.db.write(prune_every_second)
    await library.close()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
