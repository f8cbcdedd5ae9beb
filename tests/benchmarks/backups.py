"""Backups and retention in a large library: python -m tests.benchmarks.backups FOLDER [--removal-only]

The library in FOLDER is only read. The rest is done to a copy, in the temporary folder.
"""

import argparse
import asyncio
import os
import shutil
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


async def copy_by_backup(folder, copy, file):
    library = await Library.open(folder)
    await timed("Whole backup", library.backups.write(file), lambda: file)
    await library.close()
    await timed("Restore", backups.restore(copy, file, library.clock.now()), lambda: copy.database)
    file.unlink()


def copy_files(folder, copy):
    shutil.copytree(folder, copy.data, ignore=shutil.ignore_patterns("backups"))
    with copy.database.open("rb+") as file:
        os.fsync(file.fileno())  # or the first timed commit would sync the whole copy


async def measure(folder, scratch, *, removal_only=False):
    copy = Profile.at(scratch / "copy")
    if removal_only:
        copy_files(folder, copy)
    else:
        await copy_by_backup(folder, copy, scratch / "backup")

    library = await Library.open(copy.data)
    stories = await library.stories.last_stored()
    starring = (
        f"UPDATE stories SET starred = 1, starred_at = arrived WHERE id % {max(2, stories // STARS)} = 0"
    )
    await library._services.db.write_durably(lambda db: db.execute(starring))
    await timed("Daily backup", library.backups.ensure_daily(), lambda: next(copy.backups.iterdir()))
    await timed("Daily tidying, with nothing to do", library.tidy())
    days = max(1, stories * 9 // 10 // large_library.STORIES_A_DAY)
    print(await timed("Counting the oldest tenth", library.retention.preview(days)))
    removing = asyncio.create_task(
        timed("Removing it", library.retention.choose(days), lambda: copy.database)
    )
    waits, cpu = [], time.process_time()
    while not removing.done():
        started = time.perf_counter()
        await library.stories.star(stories, len(waits) % 2 == 1)  # a star that changes nothing is not synced
        waits.append(1000 * (time.perf_counter() - started))
        await asyncio.wait([removing], timeout=0.2)
    print(f"CPU for removing {removing.result():,} stories: {time.process_time() - cpu:.1f} s")
    print(
        f"A star meanwhile: median {statistics.median(waits):.0f} ms, worst {max(waits):.0f} ms,",
        f"{sum(wait > 100 for wait in waits)} of {len(waits)} over 100 ms",
    )
    await library.close()
    return removing.result()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the library is, or is to be built")
    parser.add_argument("--stories", type=int, default=1_000_000)
    parser.add_argument("--removal-only", action="store_true", help="skip the whole backup and the restore")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = large_library.build(options.folder, options.stories)
        asyncio.run(measure(folder, Path(scratch), removal_only=options.removal_only))
