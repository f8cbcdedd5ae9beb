"""The week for which a permanent redirect is followed but not stored, and the merges that wait for a yes."""

from datetime import timedelta

import pytest

from tests.support import tls
from tests.support.clock import START
from tests.support.errors import raises
from tests.support.feeds import item, rss
from tests.support.libraries import check, follow, stories, subscribe, titles
from tests.support.moves import addresses, refresh_daily
from tests.support.publisher import Reply, behind_basic
from towpath.model.documents import ListedFeed, OpmlList
from towpath.model.errors import ErrorKind
from towpath.model.feeds import Credentials, Privacy
from towpath.model.health import Remedy
from towpath.model.rules import RuleKind
from towpath.model.stories import View
from towpath.net.ssrf_guard import Address

A, B, C = (item(name, START - timedelta(hours=hours)) for name, hours in (("A", 3), ("B", 2), ("C", 1)))
DATED = {"Last-Modified": "Mon, 01 Jun 2026 10:00:00 GMT"}


def unmodified_to_any_date(body):
    return lambda asked: Reply(status=304) if asked.headers["If-Modified-Since"] else Reply(body, 200, DATED)


@pytest.fixture
async def moving(library, publisher):
    """A feed at /old that has once been redirected to /new."""
    feed = await follow(library, publisher.serve("/old", rss(A, title="Old")), folder=("News",))
    publisher.redirect("/old", publisher.serve("/new", rss(B, A, title="New")))
    return await check(library, feed)


@pytest.fixture
async def pair(library, publisher):
    """Two subscriptions, of which the first has once been redirected to the second."""
    old = await follow(library, publisher.serve("/old", rss(A, title="Town")))
    new = await follow(library, publisher.serve("/new", rss(B, title="Harbour")))
    publisher.redirect("/old", new.url)
    return await check(library, old), new


async def test_a_mistaken_redirect_of_four_feeds_leaves_them_as_they_were(library, publisher, clock):
    names = ["Arts", "Books", "Cars", "Dogs"]
    await follow(library, *(publisher.serve(f"/{name}", rss(item(name), title=name)) for name in names))
    await library.rules.add(RuleKind.MUTE, 'feed:"Arts"')
    for name in names[1:]:
        publisher.redirect(f"/{name}", "/Arts")
    await refresh_daily(library, clock, days=9)
    assert [feed.title for feed in await library.subscriptions.all()] == names
    assert set(names[1:]) <= set(await titles(library))
    for name in names:
        publisher.serve(f"/{name}", rss(item(f"More {name}"), item(name), title=name))
    await library.poller.refresh(force=True)
    assert {title for title in await titles(library) if "More" in title} == {f"More {n}" for n in names[1:]}
    assert [(each.move, each.remedies) for each in await library.subscriptions.health()] == [(None, ())] * 4


@pytest.mark.parametrize("interruption", ["answer", "temporary", "elsewhere", "parked"])
async def test_any_other_answer_starts_the_week_again(library, publisher, clock, moving, interruption):
    await refresh_daily(library, clock, days=5)
    {
        "answer": lambda: publisher.serve("/old", rss(A)),
        "temporary": lambda: publisher.redirect("/old", "/new", 302),
        "elsewhere": lambda: publisher.redirect("/old", publisher.serve("/other", rss(A))),
        "parked": lambda: publisher.redirect("/old", publisher.serve("/other", "<html><p>For sale")),
    }[interruption]()
    await check(library, moving)
    publisher.redirect("/old", "/new")
    await refresh_daily(library, clock, days=6)
    assert await addresses(library) == ["/old"]
    await refresh_daily(library, clock, days=1)
    assert await addresses(library) == ["/new"]


async def test_an_outage_does_not_start_the_week_again(library, publisher, clock, moving):
    await refresh_daily(library, clock, days=5)
    publisher.serve("/old", status=500)
    assert (await check(library, moving)).moving_to == publisher.url("/new")
    publisher.redirect("/old", "/new")
    await refresh_daily(library, clock, days=2)
    assert await addresses(library) == ["/new"]


async def test_one_check_after_a_long_sleep_is_no_week(library, clock, moving):
    clock.advance(days=365)
    assert (await check(library, moving)).url == moving.url


async def test_the_new_title_is_taken_once_the_move_is_stored(library, clock, moving):
    assert moving.title == "Old"
    await refresh_daily(library, clock, days=8)
    assert [feed.title for feed in await library.subscriptions.all()] == ["New"]
    assert await titles(library) == ["B", "A"]


async def test_validators_go_only_to_the_address_that_gave_them(library, publisher):
    feed = await follow(library, publisher.serve("/old", unmodified_to_any_date(rss(A))))
    publisher.redirect("/old", publisher.serve("/new", unmodified_to_any_date(rss(B))))
    await check(library, feed)
    publisher.requests.clear()
    await check(library, feed)
    assert [bool(asked.headers["If-Modified-Since"]) for asked in publisher.asked("/new")] == [True]
    publisher.serve("/old", unmodified_to_any_date(rss(C, A)))
    await check(library, feed)
    assert await titles(library) == ["C", "B", "A"]


async def test_the_pages_of_a_mistaken_target_are_dropped_with_it(library, publisher, clock):
    feed = await follow(library, publisher.serve("/old", rss(A)))
    onward = '<link xmlns="http://www.w3.org/2005/Atom" rel="next" href="/wrong/2"/>'
    publisher.serve("/wrong/2", rss(C))
    publisher.redirect("/old", publisher.serve("/wrong", rss(B, head=onward)))
    await check(library, feed)
    assert await titles(library) == ["C", "B", "A"]
    publisher.serve("/old", rss(A))
    publisher.requests.clear()
    clock.advance(hours=20)
    await library.poller.refresh()
    assert [asked.path for asked in publisher.requests] == ["/old"]


async def test_a_new_site_that_wants_a_password_offers_the_move(library, publisher):
    members = behind_basic("ann", "sesame", rss(A))
    feed = await follow(library, publisher.serve("/old", members, host="ann:sesame@old.test"))
    new = publisher.serve("/new", behind_basic("ann", "sesame", rss(B, A)), host="new.test")
    publisher.redirect("/old", new)
    await check(library, feed)
    assert (await library.subscriptions.health_of(feed.id)).remedies[0] is Remedy.MOVE
    await library.subscriptions.moves.accept(feed.id, new)
    await check(library, feed)
    assert not any(asked.headers["Authorization"] for asked in publisher.asked("/new"))
    await library.subscriptions.set_credentials(feed.id, Credentials("ann", "sesame"))
    await check(library, feed)
    assert await titles(library) == ["B", "A"]


async def test_signing_in_while_a_feed_moves_to_https_stores_the_move(open_library, make_publisher):
    server, trust = tls.contexts("site.test")
    plain, secure = make_publisher(), make_publisher(tls=server)

    async def by_port(host, port):
        return [
            Address("127.0.0.1", on_private_network=False, port=secure.port if port == 443 else plain.port)
        ]

    library = await open_library(resolver=by_port, tls=trust)
    plain.redirect("/feed", "https://site.test/feed")
    secure.serve("/feed", behind_basic("ann", "sesame", rss(A)))
    feed = await follow(library, "http://site.test/feed")
    [found] = await library.discovery.find(feed.url, Credentials("ann", "sesame"))
    await library.discovery.subscribe(found)
    feed = await check(library, feed)
    assert (feed.url, feed.error, await titles(library)) == ("https://site.test/feed", None, ["A"])


async def test_calling_the_new_address_public_says_nothing_of_the_old(library, publisher, moving):
    [found] = await library.discovery.find(publisher.url("/new"))
    await library.discovery.subscribe(found, privacy=Privacy.PUBLIC)
    assert (await library.subscriptions.get(moving.id)).privacy is Privacy.AUTOMATIC


@pytest.mark.parametrize("marked", [0, 1])
async def test_a_merged_feed_is_private_if_either_was(library, pair, marked):
    old, new = pair
    await library.subscriptions.configure([pair[marked].id], privacy=Privacy.PRIVATE)
    await library.subscriptions.moves.accept(old.id, new.url, merge=True)
    assert [feed.privacy for feed in await library.subscriptions.all()] == [Privacy.PRIVATE]


async def add_by_hand(library, url):
    [found] = await library.discovery.find(url)
    assert found.subscribed and (await library.discovery.subscribe(found)).already_there


async def add_by_import(library, url):
    result = await library.opml.subscribe(OpmlList((ListedFeed(url),)))
    assert (result.added, result.already_there) == (0, 1)


@pytest.mark.parametrize("add", [add_by_hand, add_by_import])
@pytest.mark.parametrize("path", ["/old", "/new"])
async def test_adding_either_address_neither_doubles_nor_delays_a_move(
    library, publisher, clock, moving, add, path
):
    await refresh_daily(library, clock, days=4)
    await add(library, publisher.url(path))
    assert await addresses(library) == ["/old"]
    await refresh_daily(library, clock, days=3)
    assert await addresses(library) == ["/new"]


@pytest.mark.parametrize("add", [add_by_hand, add_by_import])
async def test_an_added_target_is_followed_if_the_redirect_was_a_mistake(library, publisher, moving, add):
    await add(library, publisher.url("/new"))
    publisher.serve("/old", rss(A, title="Old"))
    await check(library, moving)
    assert await addresses(library) == ["/new", "/old"]
    assert {feed.folder_id for feed in await library.subscriptions.all()} == {moving.folder_id}


async def add_found(library, url):
    [found] = await library.discovery.find(url)
    return await library.discovery.subscribe(found)


async def test_a_redirect_met_while_adding_waits_for_its_week_too(library, publisher, clock):
    for name in ("arts", "old"):
        target = publisher.serve(f"/{name}-target", rss(A))
        feed = (await add_found(library, publisher.redirect(f"/{name}", target))).feed
        assert feed.moving_to == target
    publisher.serve("/arts", rss(B, title="Arts"))
    await refresh_daily(library, clock, days=7)
    assert await addresses(library) == ["/arts", "/old-target"]
    assert (await add_found(library, publisher.url("/old"))).already_there


async def test_a_harmless_redirect_is_stored_while_adding(library, publisher):
    target = publisher.serve("/feed/", rss(A), host="www.news.test")
    feed = (await add_found(library, publisher.redirect("/feed", target, host="news.test"))).feed
    assert (feed.url, feed.moving_to) == (target, None)


@pytest.mark.parametrize("add_again", [add_found, subscribe])
async def test_a_mistaken_redirect_to_a_subscription_does_not_block_adding(library, publisher, add_again):
    main = await follow(library, publisher.serve("/main", rss(A)))
    assert (await add_found(library, publisher.redirect("/arts", main.url))).already_there
    await add_again(library, publisher.serve("/arts", rss(B)))
    assert await addresses(library) == ["/arts", "/main"]


async def test_a_merge_is_proposed_after_a_week_and_not_again_once_declined(library, clock, pair):
    old, _new = pair
    assert (await library.subscriptions.health_of(old.id)).remedies == ()
    await refresh_daily(library, clock, days=7)
    first = (await library.subscriptions.health())[0]
    assert (first.feed.id, first.remedies[:2]) == (old.id, (Remedy.MERGE, Remedy.KEEP_BOTH))
    await library.subscriptions.moves.keep_both(old.id)
    await refresh_daily(library, clock, days=8)
    assert (await library.subscriptions.health_of(old.id)).remedies == ()
    assert await addresses(library) == ["/new", "/old"]


async def test_nothing_merges_without_agreement(library, publisher, pair):
    old, new = pair
    with raises(ErrorKind.NOT_POSSIBLE, "Harbour"):
        await library.subscriptions.moves.accept(old.id, new.url)
    with raises(ErrorKind.NOT_POSSIBLE, "Harbour"):
        await library.discovery.replace(old.id, (await library.discovery.find(new.url))[0])
    publisher.serve("/old", rss(A))
    await check(library, old)
    with raises(ErrorKind.NOT_POSSIBLE, "no longer redirects"):
        await library.subscriptions.moves.accept(old.id, new.url, merge=True)
    assert await addresses(library) == ["/new", "/old"]


@pytest.mark.parametrize("name", ["Town", "Harbour"])
async def test_a_rule_that_named_either_feed_names_the_merged_one(library, pair, name):
    old, new = pair
    await library.rules.add(RuleKind.RIVER, f'feed:"{name}"', "Mine")
    await library.subscriptions.moves.accept(old.id, new.url, merge=True)
    await library.poller.refresh()
    [rule] = await library.rules.all()
    assert await titles(library, View(query=rule.query, with_duplicates=True)) == ["B", "A"]


async def test_a_proposal_names_the_mutes_that_would_spread(library, pair):
    old, new = pair
    for name, text in (("One", 'feed:"Harbour"'), ("Both", "feed:Town OR feed:Harbour"), ("Word", "ferry")):
        await library.rules.add(RuleKind.MUTE, text, name)
    assert (await library.subscriptions.moves.merge_at(old.id, new.url)).mutes == ("One",)


async def test_a_move_takes_over_an_unsubscribed_feed_with_its_stars(library, clock, pair):
    old, new = pair
    await library.stories.star(next(each.id for each in await stories(library) if each.feed_id == new.id))
    await library.subscriptions.unsubscribe([new.id])
    await refresh_daily(library, clock, days=8)
    assert await addresses(library) == ["/new"]
    assert [(each.title, each.starred, each.feed_id) for each in await stories(library)] == [
        ("B", True, old.id),
        ("A", False, old.id),
    ]


async def test_a_move_does_not_come_under_an_unsubscribed_feeds_mute_unasked(library, clock, pair):
    old, new = pair
    await library.rules.add(RuleKind.MUTE, f'feed:"{new.url}"')
    await library.subscriptions.unsubscribe([new.id])
    await refresh_daily(library, clock, days=8)
    assert (await addresses(library), await titles(library)) == (["/old"], ["B", "A"])
    assert (await library.subscriptions.health_of(old.id)).merge_proposed


async def test_subscribing_again_starts_the_week_again(library, clock, moving):
    await refresh_daily(library, clock, days=6)
    await library.subscriptions.unsubscribe([moving.id])
    await subscribe(library, moving.url)
    await refresh_daily(library, clock, days=2)
    assert await addresses(library) == ["/old"]
