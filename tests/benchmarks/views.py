"""The first page of each view and search in a large library: python -m tests.benchmarks.views FOLDER"""

import argparse
import asyncio
import time
from datetime import timedelta
from functools import partial
from pathlib import Path
from statistics import median

from tests.benchmarks import large_library, workload
from towpath.library.library import Library
from towpath.model.rules import RuleKind
from towpath.model.stories import Place, View

PAGE = 100
KEPT = 300  # stories with a star, a label and a note, from all over the library


def mutes():
    """Twenty, of the kinds that people make."""
    words = workload.vocabulary()[0]
    return [
        *(words[rank] for rank in range(1000, 15_000, 1000)),
        f'"{words[20]} {words[30]}"',
        f"title:{words[300]}",
        f"{words[2500]} OR {words[3500]}",
        f'feed:"Feed 7" {words[50]}',
        'feed:"Feed 3"',
        f"{words[9500]}*",
    ]


async def timed(page, repeats):
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        found = await page()
        times.append((time.perf_counter() - started) * 1000)
    rows = found if isinstance(found, int) else len(found)
    return f"{median(times):7.1f} ms  (first {times[0]:7.1f})  {rows:4} rows"


async def keep_some(library):
    last = await library.stories.last_stored()
    story_ids = range(1, last, max(10, last // KEPT))
    await library.stories.star_all(story_ids)
    for story_id in story_ids:
        await library.labels.add(story_id, "Benchmark")
        await library.notes.save(story_id, "A note")
    return story_ids


async def measure(folder, repeats):
    library, words = await Library.open(folder), workload.vocabulary()[0]
    unmuted_counts = await timed(library.stories.unseen_counts, repeats)
    kept = await keep_some(library)
    [label] = await library.labels.all()
    rules = [await library.rules.add(RuleKind.MUTE, query) for query in mutes()]
    subscribed, folders = await library.subscriptions.all(), await library.folders.all()
    quiet, loud = max(subscribed, key=lambda feed: feed.id), min(subscribed, key=lambda feed: feed.id)
    await library.subscriptions.configure([quiet.id], favourite=True)
    views = {
        "river": View(),
        "only unseen": View(only_unseen=True),
        "loud feed": View(feed_id=loud.id),
        "quiet feed": View(feed_id=quiet.id),
        "loud folder": View(folder_id=folders[0].id),
        "quiet folder": View(folder_id=quiet.folder_id),
        "favourites": View(favourites=True),
        "starred": View(starred=True),
        "a label": View(label_id=label.id),
        "muted": View(muted=True),
    }
    searches = {
        "the commonest word": words[0],
        "a common word": words[200],
        "a middling word": words[3100],
        "a rare word": words[49_000],
        "no such word": "zzzz",
        "two common words": f"{words[0]} {words[1]}",
        "a phrase of common words": f'"{words[0]} {words[1]}"',
        "a phrase of middling words": f'"{words[200]} {words[201]}"',
        "a common word in titles": f"title:{words[5]}",
        "without a common word": f"-{words[200]}",
        "a prefix": f"{words[3100][:6]}*",
        "a short prefix": f"{words[3100][:3]}*",
        "a common word's prefix": f"{words[1][:3]}*",
        "no such prefix": "zzz*",
        "a word in a quiet feed": f'feed:"{quiet.title}" {words[200]}',
        "audio": "has:audio",
        "notes": "has:note",
        "punctuation alone": "(",
        "common punctuation": ",",
        "an unusual run of it": ".,",
    }
    try:
        for name, view in (views | {name: View(query=query) for name, query in searches.items()}).items():
            print(
                f"{name:28}", await timed(lambda view=view: library.stories.older(view, limit=PAGE), repeats)
            )
        date = Place.just_below(library.clock.now() - timedelta(days=500))
        print(f"{'go to date':28}", await timed(lambda: library.stories.older(View(), date, PAGE), repeats))
        print(f"{'sidebar dots':28}", await timed(lambda: library.stories.unseen_counts(most=1), repeats))
        print(f"{'sidebar counts':28}", await timed(library.stories.unseen_counts, repeats))
        print(f"{'sidebar counts, no mutes':28}", unmuted_counts)
        for name in ("river", "loud feed", "quiet folder"):
            count = partial(library.stories.count_unseen, views[name])
            print(f"{'header count, ' + name:28}", await timed(count, repeats))
    finally:
        await library.stories.star_all(kept, False)
        await library.labels.delete(label.id)
        for story_id in kept:
            await library.notes.save(story_id, "")
        for rule in rules:
            await library.rules.delete(rule)
        await library.close()


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the library is, or is to be built")
    parser.add_argument("--stories", type=int, default=1_000_000)
    parser.add_argument("--feeds", type=int, default=1000)
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args(arguments)
    asyncio.run(measure(large_library.build(options.folder, options.stories, options.feeds), options.repeats))


if __name__ == "__main__":
    main()
