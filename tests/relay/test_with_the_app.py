"""Shared copies and SUP from the app's side, with a relay on the same clock."""

import asyncio
import json
from dataclasses import replace
from datetime import timedelta

import pytest

from tests.support.feeds import item, link, rss
from tests.support.libraries import check, follow, subscribe, titles
from tests.support.publisher import behind_basic
from tests.support.waiting import eventually
from towpath import wire
from towpath.intake.push import pairing
from towpath.model.documents import ListedFeed, OpmlList
from towpath.model.errors import ErrorKind
from towpath.model.feeds import Privacy, PushState, ScheduleReason
from towpath.model.pairing_link import Pairing, make_link
from towpath.model.status import Change
from towpath.model.stories import from_millis
from towpath.store.feeds import push

FEED, NEWER = rss(item("A")), rss(item("B"), item("A"))


@pytest.fixture
async def relay(start_relay, tmp_path):
    return await start_relay(tmp_path / "data", share_copies=True)


async def pair(library, relay, share=True):
    link = make_link(Pairing(relay.url, (await relay.admit()).token))
    await library.relay.connect(link, share_copies=share)
    return library


async def test_clients_share_one_fetch_but_a_forced_refresh_asks_the_publisher(
    relay, open_library, publisher
):
    url = publisher.serve("/", FEED, headers={"ETag": '"1"'})
    for name in "abc":
        library = await pair(await open_library(name), relay)
        feed = await follow(library, url)
        assert (await titles(library), feed.title) == (["A"], "Harbour Notes")
    assert len(publisher.requests) == 1
    await check(library, feed)
    assert publisher.requests[1].headers["If-None-Match"] == '"1"'


async def test_a_cached_feed_that_the_app_has_is_not_sent_again(
    relay, library, publisher, clock, monkeypatch
):
    given, encode = [], wire.encode_cached_feed
    monkeypatch.setattr(wire, "encode_cached_feed", lambda it: given.append(it.packed) or encode(it))
    await follow(await pair(library, relay), publisher.serve("/", FEED))
    clock.advance(hours=2)
    done = await library.poller.refresh()
    assert (done.checked, done.failed, [bool(each) for each in given]) == (1, (), [True, False])


async def test_stories_keep_coming_while_the_app_is_shut(relay, library, publisher, clock):
    await follow(await pair(library, relay), publisher.serve("/", FEED))
    await library.relay.catch_up()
    assert (await library.relay.status()).watched == 1
    for fetches, name in enumerate("BC", start=2):
        publisher.serve("/", rss(item(name, text="")))  # each pushes the last out of the feed
        clock.advance(hours=2)
        await relay.fetched(fetches)
    await library.relay.catch_up()
    assert (sorted(await titles(library)), len(publisher.requests)) == (["A", "B", "C"], 3)


async def test_a_gap_between_cached_feeds_is_closed_from_older_pages(relay, library, publisher, clock):
    await follow(await pair(library, relay), publisher.serve("/", FEED))
    await library.relay.catch_up()
    publisher.serve("/older", NEWER)
    publisher.serve("/", rss(item("C"), head=link("prev-archive", "/older")))
    clock.advance(hours=2)
    await relay.fetched(2)
    await library.relay.catch_up()
    clock.advance(seconds=1)
    await library.poller.refresh()
    assert sorted(await titles(library)) == ["A", "B", "C"]


async def test_a_watched_feed_drops_to_a_safety_poll_unless_it_has_its_own_interval(
    relay, library, publisher
):
    feed = await follow(await pair(library, relay), publisher.serve("/", FEED))
    await library.relay.catch_up()
    await library.relay.catch_up()  # the new watch prompts a check, and that has one more follow it
    for minutes in (0, 70):
        relay.clock.advance(minutes=minutes)
        assert (await library.poller.refresh()).checked == 1
    library.start()

    async def because(reason):
        return (await library.subscriptions.get(feed.id)).reason is reason

    await eventually(lambda: because(ScheduleReason.LIVE))
    await library.subscriptions.configure([feed.id], interval=timedelta(minutes=20))
    assert await because(ScheduleReason.CHOSEN)
    await library.relay.share_copies(False)
    await eventually(lambda: nothing_watched(library))


async def nothing_watched(library):
    return not (await library.relay.status()).watched


@pytest.mark.parametrize("refusing", ["reader", "operator"])
async def test_no_feed_is_named_unless_both_agree(relay, library, publisher, named, refusing):
    await relay.start(share_copies=refusing != "operator")
    await follow(await pair(library, relay, share=refusing != "reader"), publisher.serve("/", FEED))
    await library.relay.catch_up()
    assert (await titles(library), named) == (["A"], set())


async def test_what_is_never_named_to_a_public_relay(relay, library, publisher, resolver, named, clock):
    await pair(library, relay)
    pairing.save(library.profile, replace(pairing.load(library.profile), on_private_network=False))
    library.changes.announce(Change.RELAY)
    resolver.private.add("nas.test")
    public = publisher.serve("/public", FEED, host="site.test")
    marked = publisher.serve(
        "/marked", rss(item("A"), head=link("hub", "http://hub.invalid/")), host="site.test"
    )
    await library.subscriptions.configure([(await subscribe(library, marked)).id], privacy=Privacy.PRIVATE)
    await follow(
        library,
        public,
        publisher.serve("/members", behind_basic("ann", "pw", FEED), host="ann:pw@site.test"),
        publisher.serve("/nas", FEED, host="nas.test"),
        publisher.redirect("/outward", public, 302, host="nas.test"),
        publisher.serve("/loopback", FEED),
    )
    await library.relay.catch_up()
    clock.advance(hours=2)
    assert (await library.poller.refresh()).failed == ()
    assert named == {public}


async def test_a_public_list_cannot_reach_a_private_feed_through_the_relay(relay, library, publisher):
    await pair(library, relay)
    await library.opml.subscribe(
        OpmlList((ListedFeed(publisher.serve("/", FEED)),), may_reach_private_network=False)
    )
    [(_feed, error)] = (await library.poller.refresh()).failed
    assert (error.kind, await titles(library)) == (ErrorKind.FORBIDDEN_ADDRESS, [])


@pytest.mark.parametrize("why", ["no-store", "away"])
async def test_without_a_cached_feed_the_app_asks_the_publisher(relay, library, publisher, why):
    await pair(library, relay)
    if why == "away":
        await relay.stop()
    feed = await follow(library, publisher.serve("/", FEED, headers={"Cache-Control": why}))
    await library.relay.catch_up()
    assert (await titles(library), feed.error, await nothing_watched(library)) == (["A"], None, True)


async def test_what_a_hub_announces_is_fetched_from_the_publisher(relay, library, hub, clock):
    head = link("hub", hub.address) + "<ttl>600</ttl>"
    feed = await follow(await pair(library, relay), hub.serve("/feed", rss(item("A"), head=head)))
    await library.relay.catch_up()
    await relay.answered(1)
    hub.serve("/feed", rss(item("B"), item("A"), head=head))
    await asyncio.to_thread(hub.push, feed.url, b"")
    await library.relay.catch_up()
    clock.advance(seconds=1)
    await library.poller.refresh()
    assert (await titles(library), await nothing_watched(library)) == (["B", "A"], True)


@pytest.mark.parametrize(
    ("head", "headers", "share"),
    [
        ("", {"X-SUP-ID": "/sup.json#a"}, False),
        ("", {"Link": '</sup.json#a>; rel="updates"'}, True),
        (link("http://api.friendfeed.com/2008/03#sup", "/sup.json#a"), {}, True),
        (link("updates", "/sup.json#a"), {}, False),
    ],
)
async def test_a_sup_signal_brings_the_new_story(relay, library, publisher, clock, head, headers, share):
    publisher.serve("/sup.json", json.dumps({"period": 60, "updates": []}))
    feed = await follow(
        await pair(library, relay, share), publisher.serve("/", rss(item("A"), head=head), headers=headers)
    )
    library.start()

    async def live():
        return (
            relay.context.fetches.total() > share
            and (await library.subscriptions.get(feed.id)).push is PushState.LIVE
        )

    await eventually(live)
    assert share or not await library._services.db.read(push.is_prompted, feed.id)
    publisher.serve("/", rss(item("B"), item("A"), head=head), headers=headers)
    publisher.serve("/sup.json", json.dumps({"period": 60, "updates": [["a", "1"]]}))
    clock.advance(seconds=54)

    def prompt_due(db):
        return db.execute("SELECT prompt_due FROM feeds").fetchone()[0]

    async def arrived():
        # No further, or a slow machine would reach the next poll of the document.
        if due := await library._services.db.read(prompt_due):
            clock.set(max(clock.now(), from_millis(due)))
        return await titles(library) == ["B", "A"]

    await eventually(arrived)
    assert len(publisher.asked("/")) == 2
