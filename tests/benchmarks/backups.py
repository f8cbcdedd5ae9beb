"""Backups and retention in a large library: python -m tests.benchmarks.backups FOLDER [--stories N]

The library in FOLDER is only read. The rest is done to a restored copy.
"""

import argparse
import asyncio
import statistics
import tempfile
import time
from pathlib import Path

from tests.benchmarks import large_library
from towpath.library import backups
from towpath.library.library import Library
from towpath.profile.paths import Profile

STARS = 2000


async def timed(name, work, file=None):
    started = time.perf_counter()
    result = await work
    seconds = time.perf_counter() - started
    print(f"{name}: {seconds:.2f} s", f"{file().stat().st_size / 1e6:,.1f} MB" if file else "", flush=True)
    return result


async def measure(folder, scratch):
    library, file, copy = await Library.open(folder), scratch / "backup", Profile.at(scratch / "copy")
    await timed("Whole backup", library.backups.write(file), lambda: file)
    await library.close()
    restored = await timed("Restore", backups.restore(copy, file, library.clock.now()), lambda: copy.database)
    file.unlink()

    library, stories = await Library.open(copy.data), restored.contents.stories
    starring = f"UPDATE stories SET starred = 1 WHERE id % {max(2, stories // STARS)} = 0"
    await library._services.db.write_durably(lambda db: db.execute(starring))
    await timed("Daily backup", library.backups.ensure_daily(), lambda: next(copy.backups.iterdir()))
    await timed("Daily tidying, with nothing to do", library.tidy())
    days = max(1, stories * 9 // 10 // large_library.STORIES_A_DAY)
    print(await timed("Counting the oldest tenth", library.retention.preview(days)))
    removing = asyncio.create_task(
        timed("Removing it", library.retention.choose(days), lambda: copy.database)
    )
    waits = []
    while not removing.done():
        started = time.perf_counter()
        await library.stories.star(stories)
        waits.append(1000 * (time.perf_counter() - started))
        await asyncio.wait([removing], timeout=0.2)
    print(f"A star meanwhile: median {statistics.median(waits):.0f} ms, worst {max(waits):.0f} ms")
    await library.close()
    return removing.result()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the library is, or is to be built")
    parser.add_argument("--stories", type=int, default=1_000_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(measure(large_library.build(options.folder, options.stories), Path(scratch)))
