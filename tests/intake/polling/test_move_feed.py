from datetime import timedelta

import pytest

from tests.support.clock import START
from tests.support.feeds import item, rss
from tests.support.libraries import check, follow, stories, subscribe, titles
from tests.support.moves import addresses, refresh_daily
from tests.support.publisher import Reply
from towpath.model.errors import ErrorKind

A, B, C = (item(name, START - timedelta(hours=hours)) for name, hours in (("A", 3), ("B", 2), ("C", 1)))


@pytest.mark.parametrize(
    ("status", "path"), [(301, "/new"), (308, "/new"), (302, "/old"), (303, "/old"), (307, "/old")]
)
async def test_only_permanent_redirects_move_a_subscription(library, publisher, clock, status, path):
    feed = await follow(library, publisher.serve("/old", rss(A)))
    publisher.redirect("/old", publisher.serve("/new", rss(B, A)), status)
    assert (await check(library, feed)).url == feed.url
    assert await titles(library) == ["B", "A"]
    await refresh_daily(library, clock, days=6)
    assert await addresses(library) == ["/old"]
    clock.advance(days=1)
    feed = await check(library, feed)
    assert (feed.url, feed.moving_to) == (publisher.url(path), None)
    await subscribe(library, publisher.url("/old"))
    assert len(await library.subscriptions.all()) == 1


async def test_a_redirect_to_something_that_is_no_feed_moves_nothing(library, publisher):
    def parked(asked):
        return (
            Reply(status=304) if asked.headers["If-Modified-Since"] else Reply("<html><p>For sale</p></html>")
        )

    url = publisher.serve("/old", rss(A), headers={"Last-Modified": "Mon, 01 Jun 2026 10:00:00 GMT"})
    feed = await follow(library, url)
    publisher.redirect("/old", publisher.serve("/parked", parked))
    feed = await check(library, feed)
    assert (feed.url, feed.moving_to, feed.error_kind) == (url, None, ErrorKind.WEB_PAGE)


async def test_an_agreed_merge_keeps_what_both_feeds_had(library, publisher):
    old = await follow(library, publisher.serve("/old", rss(B, A)))
    new = await follow(library, publisher.serve("/new", rss(C, B)), folder=("News",))
    await library.subscriptions.rename(old.id, "Mine")
    await library.stories.star(
        next(s.id for s in await stories(library) if (s.title, s.feed_id) == ("B", new.id))
    )
    publisher.redirect("/old", new.url)
    await library.poller.refresh(force=True)
    await library.subscriptions.moves.accept(old.id, new.url, merge=True)
    await library.poller.refresh()
    [merged] = await library.subscriptions.all()
    assert (merged.url, merged.title, merged.folder_id) == (new.url, "Mine", new.folder_id)
    assert [(story.title, story.starred) for story in await stories(library)] == [
        ("C", False),
        ("B", True),
        ("A", False),
    ]


async def test_an_address_that_a_public_server_gave_stays_guarded(library, publisher, resolver):
    url = publisher.redirect("/old", publisher.serve("/new", rss(A), host="new.test"), host="old.test")
    feed = await follow(library, url)
    await library.subscriptions.moves.accept(feed.id, feed.moving_to)
    resolver.private.add("new.test")
    assert (await check(library, feed)).error_kind is ErrorKind.FORBIDDEN_ADDRESS


async def test_a_password_in_a_redirect_is_dropped(library, publisher):
    feed = await follow(
        library, publisher.redirect("/old", publisher.serve("/new", rss(A), host="ann:pw@127.0.0.1"))
    )
    assert feed.moving_to == publisher.url("/new")


@pytest.mark.parametrize("status", [301, 302])
async def test_a_410_behind_a_redirect_stops_nothing(library, publisher, status):
    feed = await follow(library, publisher.redirect("/", publisher.serve("/signed", status=410), status))
    assert (feed.error_kind, feed.next_check is not None) == (ErrorKind.NOT_FOUND, True)


async def test_a_former_address_that_has_its_own_feed_again_can_be_added(library, publisher):
    feed = await follow(library, publisher.redirect("/a", publisher.serve("/b", rss(A, title="Cooking"))))
    await library.subscriptions.moves.accept(feed.id, feed.moving_to)
    [found] = await library.discovery.find(publisher.serve("/a", rss(B, title="Politics")) + "#top")
    await library.discovery.subscribe(found)
    assert not found.subscribed
    assert [(feed.title, feed.url[-1]) for feed in await library.subscriptions.all()] == [
        ("Cooking", "b"),
        ("Politics", "a"),
    ]


@pytest.mark.parametrize(
    ("moving", "there", "kept"), [(7, None, None), (None, 7, None), (7, 3650, 3650), (0, 7, 0)]
)
async def test_a_merge_keeps_stories_for_the_longer_time(library, publisher, moving, there, kept):
    old = await follow(library, publisher.serve("/old", rss(A)))
    new = await follow(library, publisher.serve("/new", rss(B)))
    for feed, days in ((old, moving), (new, there)):
        await library.subscriptions.configure([feed.id], keep_days=days)
    publisher.redirect("/old", new.url)
    await check(library, old)
    await library.subscriptions.moves.accept(old.id, new.url, merge=True)
    assert (await check(library, old)).keep_days == kept
