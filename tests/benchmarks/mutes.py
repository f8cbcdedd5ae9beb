"""What mutes add to storing edits and to reading, in CPU time: python -m tests.benchmarks.mutes"""

import argparse
import asyncio
import random
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

from tests.benchmarks import workload
from towpath.intake.ingest import Arrival, ingest
from towpath.library.library import Library
from towpath.logic.prepared_entries import prepare
from towpath.model.documents import Document, Entry, ListedFeed, OpmlList
from towpath.model.rules import RuleKind
from towpath.model.stories import View
from towpath.store.search import rules

ENTRIES = 30
WORDS = 450  # about 3 KB
NOW = datetime.now(UTC)


def document(feed_id, edited, edit):
    """The feed's entries, of which the first `edited` end in a sentence that changes with `edit`."""
    words, weights = workload.vocabulary()

    def entry(n):
        text = " ".join(random.Random(f"{feed_id} {n}").choices(words, cum_weights=weights, k=WORDS))
        text += f" Correction {edit}." if n < edited else ""
        return Entry(raw_id=f"{n}", title=f"Story {feed_id}.{n}", content_html=f"<p>{text}</p>")

    return prepare(Document(entries=tuple(map(entry, range(ENTRIES)))))


def queries(count):
    """Words from the 200th commonest down, and every fifth with a field or a second term."""
    words = random.Random(0).sample(workload.vocabulary()[0][200:20_000], count)
    shapes = ["{0}", "title:{0}", "{0}*", "feed:{1}.invalid {0}", "{0} -{0}s"]
    return [shapes[0 if n % 5 else n // 5 % 5].format(word, n) for n, word in enumerate(words)]


async def cpu_ms(work):
    started = time.process_time()
    await work
    return (time.process_time() - started) * 1000


async def measure(folder, feed_count, mute_count):
    library = await Library.open(folder)
    db = library._services.db
    listed = tuple(ListedFeed(f"https://{n}.invalid/") for n in range(feed_count))
    await library.opml.subscribe(OpmlList(listed))
    feeds = await library.subscriptions.all()

    async def store(documents):
        """A transaction for each feed, which shares least between them."""
        return [
            await db.write(ingest, feed, each, Arrival.POLL, NOW)
            for feed, each in zip(feeds, documents, strict=True)
        ]

    def add_mutes(connection):
        connection.executemany(
            "INSERT INTO rules (kind, name, query) VALUES (?, '', ?)",
            [(RuleKind.MUTE, query) for query in queries(mute_count)],
        )
        rules.watch_muted_terms(connection)

    await store([document(feed.id, 0, 0) for feed in feeds])
    await db.write(add_mutes)
    costs = []
    for edited in (1, ENTRIES):
        rounds = [[document(feed.id, edited, edit) for feed in feeds] for edit in range(3)]
        costs.append(min([await cpu_ms(store(each)) for each in rounds]) / (edited * feed_count))
    costs.append(min([await cpu_ms(library.stories.older(View())) for _ in range(3)]))
    await library.close()
    return costs


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--feeds", type=int, default=20)
    parser.add_argument("--mutes", type=int, nargs="+", default=[200, 2000])
    options = parser.parse_args(arguments)
    print("mutes  ms an edit: one in a feed   all in a feed   ms a page")
    base = None
    for count in [0, *options.mutes]:
        with tempfile.TemporaryDirectory() as folder:
            one, every, page = asyncio.run(measure(Path(folder), options.feeds, count))
        base = base or (one, every)
        print(
            f"{count:5} {one:18.2f} ({one / base[0]:.1f}x) {every:8.2f} ({every / base[1]:.1f}x) {page:11.1f}"
        )


if __name__ == "__main__":
    main()
