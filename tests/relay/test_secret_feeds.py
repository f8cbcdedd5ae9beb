"""What a real relay and a hub hear of feeds with keys, and of feeds that name another as their topic."""

import asyncio
import sqlite3
from contextlib import closing

import pytest

from tests.support.feeds import item, link, rss
from tests.support.libraries import check, follow, titles
from tests.support.waiting import eventually
from towpath import wire
from towpath.intake.push import pairing
from towpath.logic.privacy.secret_feeds import why_secret
from towpath.model.feeds import Privacy, PushState, ScheduleReason, Secrecy
from towpath.model.pairing_link import Pairing, make_link
from towpath.store.db.migrations import lay_out, migrate
from towpath.store.schema import MIGRATIONS

KEY = "k7d2m9x4q1w8z5r3"


@pytest.fixture
async def relay(start_relay, tmp_path):
    return await start_relay(tmp_path / "data", share_copies=True)


async def pair(library, relay):
    await library.relay.connect(make_link(Pairing(relay.url, (await relay.admit()).token)), share_copies=True)


async def test_a_key_in_the_address_reaches_nobody_until_the_user_calls_it_public(
    relay, library, hub, cloud, named, clock
):
    await pair(library, relay)
    head = link("hub", hub.address) + cloud.element + link("updates", "/sup.json#a")
    feed = await follow(
        library, hub.serve(f"/{KEY}.rss", rss(item("A"), head=head)), hub.serve("/?token=abc", rss(item("B")))
    )
    await library.relay.catch_up()
    clock.advance(hours=2)
    assert (await library.poller.refresh()).checked == 2
    assert (named, hub.forms, cloud.forms, sorted(await titles(library))) == (set(), [], [], ["A", "B"])

    await library.subscriptions.configure([feed.id], privacy=Privacy.PUBLIC)
    await library.relay.catch_up()
    await eventually(lambda: feed.url in hub.subscribers)
    await library.subscriptions.configure([feed.id], privacy=Privacy.AUTOMATIC)
    await library.relay.catch_up()
    await eventually(lambda: not hub.subscribers)


@pytest.mark.parametrize("where", ["self", "self with a password", "hub", "cloud", "sup", "redirect"])
async def test_a_key_in_what_a_plain_address_leads_to_reaches_nobody(
    relay, library, hub, named, clock, where
):
    head = {
        "self": link("self", f"/feed?auth={KEY}"),
        "self with a password": link("self", "http://ann:pw@site.test/feed"),
        "hub": link("hub", f"/hub/{KEY}"),
        "cloud": f'<cloud domain="127.0.0.1" port="{hub.port}" path="/{KEY}" protocol="http-post"/>',
        "sup": link("updates", f"/sup.json?key={KEY}#a"),
        "redirect": "",
    }[where]
    body = rss(item("A"), head=link("hub", hub.address) + head)
    url = hub.redirect("/", hub.serve(f"/{KEY}", body), 302) if where == "redirect" else hub.serve("/", body)
    feed = await follow(library, url)
    await pair(library, relay)
    clock.advance(hours=2)
    assert (await library.poller.refresh()).checked == 1
    await library.relay.catch_up()
    assert (named, why_secret(feed, to_private_network=True)) == (set(), Secrecy.KEY_IN_LINKS)


async def test_the_upgrade_withdraws_what_was_registered(relay, open_library, hub, tmp_path):
    plain, keyed, keyed_self = (hub.url(path) for path in ("/plain", f"/{KEY}", "/feed?auth=abc"))
    topics = {plain: plain, keyed: keyed, hub.url("/feed"): keyed_self}
    registered = [
        wire.Subscription(wire.SubscriptionKind.WEBSUB, hub.address, topic) for topic in topics.values()
    ]
    watched = hub.serve("/watched?token=abc", rss(item("A")))
    registered.append(wire.Subscription(wire.SubscriptionKind.COPY, watched, watched))
    client = await relay.admit()
    await client.want(*registered)
    await eventually(lambda: len(hub.subscribers) == 3)

    fresh = await open_library("old")
    profile = fresh.profile
    await fresh.close()
    for file in profile.data.glob("library.sqlite*"):
        file.unlink()
    with closing(sqlite3.connect(profile.data / "library.sqlite", isolation_level=None)) as db:
        lay_out(db)
        migrate(db, MIGRATIONS[:1])
        for url, offer in zip([*topics, watched], registered, strict=True):
            feed_id = db.execute(
                "INSERT INTO feeds (url, trusted, added_at, fetched_at, next_check) VALUES (?, 1, 0, 1, 1)",
                (url,),
            ).lastrowid
            db.execute("INSERT INTO poll_states VALUES (?, '{}', x'')", (feed_id,))
            db.execute(
                "INSERT INTO push_offers VALUES (?, ?, ?, ?, 'live', 0)",
                (feed_id, offer.kind, offer.hub, offer.topic),
            )
        db.execute(
            "INSERT INTO settings VALUES ('relay.registered', json_quote(?))", (wire.fingerprint(registered),)
        )
    pairing.save(profile, pairing.Paired(relay.url, client.token, on_private_network=True, share_copies=True))

    library = await open_library("old")
    await library.relay.catch_up()
    await eventually(lambda: set(hub.subscribers) == {plain})
    unsubscribed = {form["hub.topic"] for form in hub.forms if form["hub.mode"] == "unsubscribe"}
    live = {feed.url for feed in await library.subscriptions.all() if feed.push is not PushState.NONE}
    assert (unsubscribed, live, (await library.relay.status()).watched) == ({keyed, keyed_self}, {plain}, 0)
    await asyncio.to_thread(hub.push, plain, rss(item("Pushed")))
    await library.relay.catch_up()
    assert await titles(library) == ["Pushed"]


async def test_adding_a_url_whose_key_moves_into_a_redirect_names_nothing(relay, library, hub, named):
    await pair(library, relay)
    url = hub.redirect("/feed", hub.serve("/feeds/8f3a9c2b", rss(item("A"), head=link("hub", hub.address))))
    [found] = await library.discovery.find(f"{url}?token=8f3a9c2b")
    await library.discovery.subscribe(found)
    await library.relay.catch_up()
    assert (await titles(library), named) == (["A"], set())


@pytest.mark.parametrize("notice", [rss(), rss(item("Back soon"))], ids=["empty", "one entry"])
async def test_a_maintenance_notice_does_not_end_a_feeds_secrecy(relay, library, hub, named, notice):
    feed = await follow(library, hub.serve("/ann", rss(item("A"), head=link("self", "/ann?auth=abc"))))
    await pair(library, relay)
    hub.serve("/ann", notice)
    await check(library, feed)
    await library.relay.catch_up()
    assert named == set()


async def test_a_merge_with_a_secret_feed_is_secret(relay, library, hub, named):
    old = await follow(library, hub.serve("/old", rss(item("A"))))
    new = await follow(library, hub.serve("/new", rss(item("B"), head=link("self", "/new?auth=abc"))))
    hub.serve("/new", rss())
    hub.redirect("/old", new.url)
    await check(library, old)
    await library.subscriptions.moves.accept(old.id, new.url, merge=True)
    await pair(library, relay)
    await library.poller.refresh()
    await library.relay.catch_up()
    assert named == set()


@pytest.mark.parametrize("status", [301, 302])
async def test_a_passing_redirect_gives_a_category_none_of_the_main_feeds_pushes(relay, library, hub, status):
    head = link("hub", hub.address) + link("self", "/feed")
    hub.serve("/feed", rss(item("Weir"), head=head))
    category = await follow(library, hub.serve("/locks", rss(item("Lock"), head=head)))
    await pair(library, relay)
    await eventually(lambda: hub.subscribers)
    hub.redirect("/locks", "/feed", status)
    await check(library, category)
    hub.serve("/locks", rss(item("Lock 2"), item("Lock"), head=head))
    await asyncio.to_thread(hub.push, hub.url("/feed"), rss(item("Pushed")))
    await library.relay.catch_up()
    await library.poller.refresh()
    assert sorted(await titles(library)) == ["Lock", "Lock 2", "Weir"]


async def test_a_category_feed_that_names_the_main_feed_is_only_prompted(relay, library, hub, clock):
    head = link("hub", hub.address) + link("self", "/feed/")
    category = await follow(library, hub.serve("/locks/feed", rss(item("Lock 1"), head=head)))
    main = await follow(library, hub.serve("/feed", rss(item("Weir 1"), head=head)))
    await library.relay.connect(make_link(Pairing(relay.url, (await relay.admit()).token)))
    library.start()

    async def reasons():
        return [(await library.subscriptions.get(each.id)).reason for each in (category, main)]

    async def slowed():
        return (await reasons())[1] is ScheduleReason.LIVE

    await eventually(slowed)
    assert await reasons() == [ScheduleReason.DEFAULT, ScheduleReason.LIVE]
    hub.serve("/locks/feed", rss(item("Lock 2"), item("Lock 1"), head=head))
    await asyncio.to_thread(hub.push, hub.url("/feed/"), rss(item("Weir 2")))

    async def fetched():
        clock.advance(seconds=0.2)
        return "Lock 2" in await titles(library)

    await eventually(fetched)
    assert sorted(await titles(library)) == ["Lock 1", "Lock 2", "Weir 1", "Weir 2"]
    assert (await reasons(), len(hub.asked("/feed"))) == ([ScheduleReason.DEFAULT, ScheduleReason.LIVE], 1)
