"""Sync with a real Miniflux that has many items: python -m tests.benchmarks.sync [--feeds N] [--items N]

Each feed has an item a day, and its publisher lists the newest 30. On the server, the newest 10 are unread
and one in 100 is starred. The library has fetched the feeds, and has seen every third story.
"""

import argparse
import asyncio
import tempfile
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

from tests.support.feeds import item, rss
from tests.support.libraries import follow, stories
from tests.support.lossy_proxy import LossyProxy
from tests.support.miniflux import Miniflux
from tests.support.publisher import Publisher
from towpath.library.library import Library

LISTED = 30
TEXT = "<p>The lock keeper opened the paddles, and the boat rose slowly to the next pound.</p>" * 35


def fill(account, publisher, feeds, items):
    """Serve the feeds, put their items straight into Miniflux's tables, and return their URLs."""
    now = datetime.now(UTC).replace(microsecond=0)
    urls = []
    for feed in range(feeds):
        posts = (
            item(f"Post {feed} {day}", now - timedelta(days=day), text=TEXT) for day in range(1, LISTED + 1)
        )
        urls.append(publisher.serve(f"/{feed}", rss(*posts, title=str(feed))))
    account.sql(
        """INSERT INTO feeds (user_id, category_id, title, feed_url, site_url)
           SELECT user_id, id, number - 1, url, url
           FROM categories, unnest(%s::text[]) WITH ORDINALITY AS listed (url, number) WHERE user_id = %s""",
        urls,
        account.user_id,
    )
    account.sql(
        """INSERT INTO entries
               (user_id, feed_id, hash, published_at, changed_at, title, url, author, content, status,
                starred)
           SELECT user_id, id, day, %s - day * interval '24 hours', now(), concat_ws(' ', 'Post', title, day),
               concat_ws('-', 'https://site.invalid/post', title, day), '', %s,
               (CASE WHEN day <= 10 THEN 'unread' ELSE 'read' END)::entry_status, mod(id + day, 100) = 0
           FROM feeds, generate_series(1, %s::int) AS day WHERE user_id = %s""",
        now,
        TEXT,
        items // feeds,
        account.user_id,
    )
    account.sql("ANALYZE")
    return urls


async def timed(name, work, proxy):
    started, cpu, contents, stall = time.perf_counter(), time.process_time(), proxy.count("contents"), 0
    task = asyncio.create_task(work)
    while not task.done():
        before = time.perf_counter()
        await asyncio.sleep(0.01)
        stall = max(stall, time.perf_counter() - before - 0.01)
    task.result()
    print(
        f"{name}: {time.perf_counter() - started:.1f} s ({time.process_time() - cpu:.1f} s of CPU here),",
        f"{proxy.count('contents') - contents} requests for contents, longest stall {1000 * stall:.0f} ms",
        flush=True,
    )


async def measure(folder, proxy, urls):
    library = await Library.open(folder)
    try:
        await follow(library, *urls)
        await library.stories.mark_seen([each.id for each in await stories(library) if each.id % 3 == 0])
        await library.sync.connect(proxy.url, proxy.user, proxy.password)
        await timed("Preview", library.sync.preview(), proxy)
        await timed("First sync", library.sync.run(yes=True), proxy)
        for _repeat in range(2):
            await timed("Nothing to do", library.sync.run(), proxy)
    finally:
        await library.close()


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--feeds", type=int, default=500)
    parser.add_argument("--items", type=int, default=100_000)
    options = parser.parse_args(arguments)
    with Miniflux() as miniflux, closing(Publisher()) as publisher, tempfile.TemporaryDirectory() as folder:
        account = miniflux.account()
        urls = fill(account, publisher, options.feeds, options.items)
        with closing(LossyProxy(account)) as proxy:
            asyncio.run(measure(Path(folder), proxy, urls))


if __name__ == "__main__":
    main()
