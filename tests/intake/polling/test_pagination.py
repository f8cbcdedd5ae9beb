import json
from datetime import timedelta

import pytest

from tests.support.clock import START
from tests.support.feeds import item, link, rss
from tests.support.libraries import check, follow, stories, titles, write_stored
from tests.support.publisher import Reply
from towpath.intake import jobs
from towpath.intake.ingest import Arrival, ingest
from towpath.intake.polling.fetch_session import PAGES_PER_CHECK
from towpath.model.feeds import ScheduleReason

BEGINNING = START - timedelta(days=5)


def page(*numbers, rel="next", to=None):
    items = [item(str(n), BEGINNING + timedelta(minutes=n)) for n in numbers]
    return rss(*items, head=link(rel, to) if to else "")


def json_page(*numbers, rel=None, to=None):
    dates = {n: (BEGINNING + timedelta(minutes=n)).isoformat() for n in numbers}
    items = [
        {"id": str(n), "title": str(n), "content_text": "x", "date_published": dates[n]} for n in numbers
    ]
    return json.dumps(
        {"version": "https://jsonfeed.org/version/1.1", "title": "J", "items": items, "next_url": to}
    )


def serve_archive(publisher, newest, write=page, rel="next"):
    """Pages of two, which shift as the feed grows."""
    starts = range(newest, 0, -2)
    for index, top in enumerate(starts):
        older = f"/page{index + 1}" if index + 1 < len(starts) else None
        publisher.serve(f"/page{index}", write(*range(top, max(top - 2, 0), -1), rel=rel, to=older))
    return publisher.url("/page0")


async def numbers(library):
    return [int(title) for title in await titles(library)]


def paths(publisher):
    asked, publisher.requests = publisher.requests, []
    return [each.path for each in asked]


@pytest.mark.parametrize(("write", "rel"), [(page, "next"), (page, "prev-archive"), (json_page, None)])
async def test_a_gap_is_walked_back_to_the_first_known_entry(library, publisher, write, rel):
    feed = await follow(library, serve_archive(publisher, 6, write, rel))
    assert await numbers(library) == [6, 5]
    paths(publisher)
    serve_archive(publisher, 7, write, rel)
    await check(library, feed)
    assert paths(publisher) == ["/page0"]
    serve_archive(publisher, 12, write, rel)
    await check(library, feed)
    assert paths(publisher) == ["/page0", "/page1", "/page2"]
    assert await numbers(library) == list(range(12, 4, -1))
    assert [story.history for story in await stories(library)][:5] == [False, False, True, True, True]


async def test_a_gap_is_found_in_a_feed_that_had_no_pages_before(library, publisher):
    feed = await follow(library, serve_archive(publisher, 2))
    serve_archive(publisher, 7)
    await check(library, feed)
    assert await numbers(library) == list(range(7, 0, -1))


async def test_a_page_that_has_shifted_does_not_close_the_gap(library, publisher):
    feed = await follow(library, publisher.serve("/", page(1)))
    publisher.serve("/", page(5, 4, rel="prev-archive", to="/a"))
    publisher.serve("/a", page(4, 3, rel="prev-archive", to="/b"))
    publisher.serve("/b", page(2, 1))
    await check(library, feed)
    assert await numbers(library) == [5, 4, 3, 2, 1]


async def test_a_walk_that_fails_is_taken_up_after_a_restart(open_library, publisher):
    library = await open_library()
    feed = await follow(library, serve_archive(publisher, 2, rel="prev-archive"))
    serve_archive(publisher, 8, rel="prev-archive")
    publisher.serve("/page2", status=500)
    assert (await check(library, feed)).error is None
    serve_archive(publisher, 8, rel="prev-archive")
    await check(await open_library(), feed)
    assert await numbers(library) == list(range(8, 0, -1))


async def test_walks_stop_at_loops_other_origins_and_the_cap(library, publisher):
    feed = await follow(library, publisher.serve("/", page(1)))
    publisher.serve("/", page(9, rel="prev-archive", to="/a"))
    publisher.serve("/a", page(8, rel="prev-archive", to="/a"))
    await check(library, feed)
    publisher.serve("/", page(20, rel="prev-archive", to=publisher.url("/far", host="other.test")))
    await check(library, feed)
    assert paths(publisher) == ["/", "/", "/a", "/"]

    def endless(asked):
        n = int(asked.path.partition("?")[2] or 999)
        return Reply(page(n, rel="prev-archive", to=f"/?{n - 1}"))

    publisher.serve("/", endless)
    feed = await check(library, feed)
    assert len(paths(publisher)) == PAGES_PER_CHECK + 1
    assert await library.poller.load_older(feed.id) == 1
    assert paths(publisher) == [f"/?{999 - PAGES_PER_CHECK - 1}"]


@pytest.mark.parametrize("rel", ["next", "prev-archive"])
async def test_load_older_stories(library, publisher, rel):
    feed = await follow(library, serve_archive(publisher, 5, rel=rel))
    assert feed.has_older
    assert [await library.poller.load_older(feed.id) for _ in range(3)] == [2, 1, 0]
    serve_archive(publisher, 6, rel=rel)
    assert not (await check(library, feed)).has_older
    assert await numbers(library) == [6, 5, 4, 3, 2, 1]


async def test_forward_links_are_followed_by_cursor(open_library, publisher, clock):
    library = await open_library()
    publisher.serve("/2", page(3, 4, to="/4"))
    publisher.serve("/4", page(), headers={"Cache-Control": "max-age=1200", "ETag": '"empty"'})
    feed = await follow(library, publisher.serve("/", page(1, 2, to="/2")))
    assert paths(publisher) == ["/", "/2", "/4"]
    assert feed.reason is ScheduleReason.CACHE
    assert timedelta(minutes=20) <= feed.next_check - START <= timedelta(minutes=22)

    library = await open_library()
    publisher.serve("/4", page(5, to="/5"))
    publisher.serve("/5", status=204)
    clock.advance(minutes=23)
    await library.poller.refresh()
    assert publisher.requests[0].headers["If-None-Match"] == '"empty"'
    assert paths(publisher) == ["/4", "/5"]
    assert [(story.title, story.history) for story in await stories(library)] == [
        ("5", False),
        *((str(n), True) for n in (4, 3, 2, 1)),
    ]
    clock.advance(days=1)
    await library.poller.refresh()
    assert paths(publisher) == ["/", "/5"]


async def test_an_empty_next_page_is_tried_again_while_the_head_stays_the_same(library, publisher, clock):
    publisher.serve("/1", page())
    await follow(library, publisher.serve("/", page(1, to="/1")))
    publisher.serve("/1", page(2))
    clock.advance(hours=2)
    await library.poller.refresh()
    assert await numbers(library) == [2, 1]


@pytest.mark.parametrize("status", [404, 410])
async def test_a_lost_cursor_starts_again_from_the_feeds_address(library, publisher, clock, status):
    publisher.serve("/1", page(2))
    feed = await follow(library, publisher.serve("/", page(1, to="/1")))
    publisher.serve("/1", status=status)
    publisher.serve("/", page(2, to="/new"))
    publisher.serve("/new", page(3))
    clock.advance(hours=2)
    await library.poller.refresh()
    assert await numbers(library) == [3, 2, 1]
    assert (await library.subscriptions.get(feed.id)).error is None


async def test_a_long_way_forward_is_taken_a_visit_at_a_time(library, publisher, clock):
    def chain(asked):
        n = int(asked.path.partition("?")[2] or 1)
        return Reply(page(n, to=f"/?{n + 1}") if n <= 40 else page())

    feed = await follow(library, publisher.serve("/", chain))
    assert (len(await numbers(library)), feed.reason) == (PAGES_PER_CHECK + 1, ScheduleReason.MORE_PAGES)
    clock.set(feed.next_check)
    await library.poller.refresh()
    assert await numbers(library) == list(range(40, 0, -1))


async def test_a_push_does_not_hide_a_gap(library, publisher):
    feed = await follow(library, serve_archive(publisher, 2, rel="prev-archive"))
    await write_stored(library, ingest, feed, jobs.parse_feed(page(8), feed.url, None), Arrival.PUSH, START)
    serve_archive(publisher, 8, rel="prev-archive")
    await check(library, feed)
    assert await numbers(library) == list(range(8, 0, -1))


async def test_a_cursor_follows_its_feed_to_another_site(library, make_publisher, clock):
    old, new = make_publisher(), make_publisher()
    old.serve("/1", page(2))
    await follow(library, old.serve("/", page(1, to="/1")))
    new.serve("/1", page(2, 3))
    old.redirect("/1", new.url("/1"))
    old.redirect("/", new.serve("/", page(1, to="/1")))
    for _ in range(2):
        clock.advance(hours=12)
        assert (await library.poller.refresh()).failed == ()
    assert await numbers(library) == [3, 2, 1]
