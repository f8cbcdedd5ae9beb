"""A library of the standard workload's stories, as many as asked for, going back years.

They go through the real ingest step. Only the parsing is left out, and bodies are drawn from a pool.
"""

import asyncio
import random
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import accumulate

from tests.benchmarks import workload
from towpath.intake import jobs
from towpath.intake.ingest import Arrival, ingest
from towpath.library.library import Library
from towpath.logic.prepared_entries import PreparedDocument, prepare
from towpath.model.documents import Document, Entry, ListedFeed, OpmlList
from towpath.model.enclosures import Enclosure
from towpath.store.feeds import checks

POOL_FEEDS = 300
ROUND = 20_000  # stories that arrive together
STORIES_A_DAY = 1000
IMAGES = "http://pictures.test"
NEVER = datetime(2100, 1, 1, tzinfo=UTC)


def _pool(size):
    documents = (workload.document(n, [workload.entry(n, each) for each in range(30)]) for n in range(size))
    return [entry for body in documents for entry in jobs.parse_feed(body, "http://a.test/", None).entries]


def _entry(dice, pool, number, when):
    title, body = workload.some_words(dice, 7).capitalize(), dice.choice(pool)
    link = f"https://site.invalid/{number}"
    audio = (Enclosure(f"{link}.mp3", "audio/mpeg", seconds=3400),) * (number % 50 == 0)
    image = f"{IMAGES}/{number}.jpg" if number % 2 else None
    plain = Entry(link, title, link, published=when, summary=body.summary, enclosures=audio, image=image)
    [entry] = prepare(Document(entries=(plain,))).entries
    return replace(entry, packed=body.packed, indexed=entry.indexed._replace(body=body.indexed.body))


async def _build(folder, stories, feed_count):
    library, dice, now = await Library.open(folder), random.Random(1), datetime.now(UTC)
    db, pool = library._services.db, _pool(min(POOL_FEEDS, stories // 30 + 1))
    listed = [
        ListedFeed(f"http://feed{n}.invalid/", f"Feed {n}", folder=(f"Folder {n // 25}",))
        for n in range(feed_count)
    ]
    await library.opml.subscribe(OpmlList(tuple(listed)))
    subscribed = sorted(await library.subscriptions.all(), key=lambda feed: feed.id)
    loudness = list(accumulate(1 / (rank + 10) for rank in range(feed_count)))

    def store(connection, arrivals):
        for feed, entries in arrivals.items():
            ingest(connection, feed, PreparedDocument(entries=tuple(entries[::-1])), Arrival.BACKFILL, now)

    for start in range(0, stories, ROUND):
        arrivals = {}
        for number in range(start, min(start + ROUND, stories)):
            when = now - timedelta(days=(stories - number) / STORIES_A_DAY)
            [feed] = dice.choices(subscribed, cum_weights=loudness)
            arrivals.setdefault(feed, []).append(_entry(dice, pool, number, when))
        await db.write(store, arrivals)

    def mark_checked(connection):
        for feed in subscribed:
            checks.record_success(connection, feed.id, now)
            checks.set_next_check(connection, feed.id, NEVER)

    await db.write(mark_checked)
    await library.close()


def build(folder, stories, feed_count=1000):
    """A library that is already in `folder` is used as it is."""
    if not folder.exists():
        asyncio.run(_build(folder, stories, feed_count))
    return folder
