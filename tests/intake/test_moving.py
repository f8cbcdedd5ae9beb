from datetime import timedelta

import pytest

from tests.support.clock import START
from tests.support.feeds import item, rss
from tests.support.libraries import check, follow, stories, subscribe, titles
from tests.support.publisher import Reply
from towpath.model.trouble import Trouble
from towpath.store import feeds

A, B, C = (item(name, START - timedelta(hours=hours)) for name, hours in (("A", 3), ("B", 2), ("C", 1)))


@pytest.mark.parametrize(
    ("status", "path"), [(301, "/new"), (308, "/new"), (302, "/old"), (303, "/old"), (307, "/old")]
)
async def test_only_permanent_redirects_move_a_subscription(library, publisher, status, path):
    feed = await follow(library, publisher.serve("/old", rss(A)))
    publisher.redirect("/old", publisher.serve("/new", rss(B, A)), status)
    assert (await check(library, feed)).url == publisher.url(path)
    assert await titles(library) == ["B", "A"]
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
    assert (feed.url, feed.trouble) == (url, Trouble.WEB_PAGE)


async def test_moving_onto_another_subscription_merges_the_two(library, publisher):
    old = await follow(library, publisher.serve("/old", rss(B, A)))
    new = await follow(library, publisher.serve("/new", rss(C, B)), folder=("News",))
    await library.subscriptions.rename(old.id, "Mine")
    await library.stories.star(
        next(s.id for s in await stories(library) if (s.title, s.feed_id) == ("B", new.id))
    )
    publisher.redirect("/old", new.url)
    await library.poller.refresh(force=True)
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
    resolver.private.add("new.test")
    assert (await check(library, feed)).trouble is Trouble.FORBIDDEN_ADDRESS


async def test_a_password_in_a_redirect_is_dropped(library, publisher):
    feed = await follow(
        library, publisher.redirect("/old", publisher.serve("/new", rss(A), host="ann:pw@127.0.0.1"))
    )
    assert feed.url == publisher.url("/new")


async def test_a_410_behind_a_temporary_redirect_stops_nothing(library, publisher):
    feed = await follow(library, publisher.redirect("/", publisher.serve("/signed", status=410), 302))
    assert (feed.trouble, feed.next_check is not None) == (Trouble.NOT_FOUND, True)


async def test_a_former_address_that_has_its_own_feed_again_can_be_added(library, publisher):
    await follow(library, publisher.redirect("/a", publisher.serve("/b", rss(A, title="Cooking"))))
    [found] = await library.finding.find(publisher.serve("/a", rss(B, title="Politics")) + "#top")
    await library.finding.subscribe(found)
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
        await library._services.db.write(feeds.update, [feed.id], keep_days=days)
    publisher.redirect("/old", new.url)
    assert (await check(library, old)).keep_days == kept
