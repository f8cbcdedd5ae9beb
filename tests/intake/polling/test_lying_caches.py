"""Servers whose cache headers and validators cannot be taken at their word."""

import os
from datetime import timedelta

import pytest

from tests.support.apache import apache
from tests.support.clock import START
from tests.support.feeds import item, rss
from tests.support.libraries import check, follow, titles
from tests.support.publisher import Reply
from tests.support.waiting import eventually

HOUR = timedelta(hours=1)


@pytest.mark.parametrize(
    "headers", [{"Cache-Control": "max-age=2592000"}, {"Expires": "Thu, 31 Dec 2037 23:55:55 GMT"}]
)
async def test_long_cache_headers_count_for_four_hours_and_yield_to_the_user(library, publisher, headers):
    feed = await follow(library, publisher.serve("/", rss(), headers=headers))
    assert feed.next_check == START + 4 * HOUR
    await library.subscriptions.configure([feed.id], interval=HOUR / 2)
    assert (await library.subscriptions.get(feed.id)).next_check < START + 0.6 * HOUR


async def test_an_eternal_304_freezes_a_feed_for_a_week_at_most(library, publisher, clock):
    def lying(asked):
        if asked.headers["If-None-Match"] or asked.headers["If-Modified-Since"]:
            return Reply(status=304)
        headers = {"ETag": '"same"', "Last-Modified": "Mon, 01 Jun 2026 00:00:00 GMT"}
        return Reply(rss(item(f"Day {(clock.now() - START).days}")), headers=headers)

    await follow(library, publisher.serve("/", lying))
    for _day in range(15):
        clock.advance(days=1)
        await library.poller.refresh()
    assert await titles(library) == ["Day 14", "Day 7", "Day 0"]


@pytest.mark.parametrize(("output_filter", "suffix"), [("DEFLATE", "-gzip"), ("BROTLI_COMPRESS", "-br")])
async def test_apaches_tags_for_compressed_files_get_their_304(library, output_filter, suffix):
    with apache(f"SetOutputFilter {output_filter}") as (address, folder):
        file, log = folder / "feed.xml", folder / "access.log"

        def publish(modified, *items):
            file.write_bytes(rss(*items))
            file.chmod(0o644)
            os.utime(file, (modified, modified))

        publish(1e9, item("A"))
        feed = await follow(library, f"{address}/feed.xml")
        await check(library, feed)
        await check(library, feed)
        publish(1e9 + 60, item("B"), item("A"))
        await check(library, feed)
        await check(library, feed)
        await eventually(lambda: len(log.read_text().splitlines()) == 5)
        answers = [line.split() for line in log.read_text().splitlines()]
    assert suffix in answers[0][1]
    assert [answer[0] for answer in answers] == ["200", "304", "304", "200", "304"]
    assert await titles(library) == ["B", "A"]
