"""The app's side of push, with a real relay process and a hub on loopback."""

import asyncio
import json
import stat
import sys
from contextlib import closing
from datetime import timedelta

import pytest

from tests.support.clock import START
from tests.support.errors import raises
from tests.support.feeds import item, link, rss
from tests.support.hubs import Cloud, Hub, call
from tests.support.libraries import check, follow, read_stored, stories, titles
from tests.support.publisher import Reply, behind_basic
from tests.support.relay import RelayProcess
from tests.support.waiting import eventually
from towpath import wire
from towpath.intake.push.receiver import FIRST_WAIT
from towpath.model.errors import ErrorKind
from towpath.model.feeds import PushState, ScheduleReason
from towpath.model.status import RelayConnectionState
from towpath.store.feeds import push


@pytest.fixture
def hub():
    with closing(Hub()) as hub:
        yield hub


@pytest.fixture
def relay(tmp_path):
    with RelayProcess(tmp_path) as relay:
        yield relay


def pushed_feed(hub, *items):
    return rss(*items, head=link("hub", hub.address) + link("self", "/"))


async def feed_becomes(library, feed, **wanted):
    async def has_become():
        now = await library.subscriptions.get(feed.id)
        return all(getattr(now, name) == value for name, value in wanted.items()) and now

    return await eventually(has_become)


async def river_becomes(library, *wanted, clock=None):
    """With `clock`, time passes meanwhile, for waits and retries."""

    async def has_become():
        if clock:
            clock.advance(seconds=0.2)
        return await titles(library) == list(wanted)

    await eventually(has_become)


@pytest.fixture
async def live(library, relay, hub, publisher):
    """A feed that is live in a running library."""
    library.start()
    await library.relay.connect(relay.invite())
    found = await library.discovery.find(publisher.serve("/", pushed_feed(hub, item("A"))))
    feed = (await library.discovery.subscribe(found[0])).feed
    return await feed_becomes(library, feed, push=PushState.LIVE, reason=ScheduleReason.LIVE)


async def offered(library, *, to_private_network=True):
    return [
        (each.hub, each.topic)
        for each in await read_stored(library, push.wanted, to_private_network=to_private_network)
    ]


ATOM = '<feed xmlns="http://www.w3.org/2005/Atom">'
ATOM += '<link rel="hub" href="/hub"/><link rel="self" href="/self"/></feed>'
JSON = {
    "version": "https://jsonfeed.org/version/1.1",
    "title": "J",
    "items": [],
    "feed_url": "http://a.test/self",
}
HEADER = {"Link": '</header-hub>; rel="hub", </header-self>; rel="self"'}


@pytest.mark.parametrize(
    ("body", "headers", "expected"),
    [
        pytest.param(rss(), HEADER, [("/header-hub", "/header-self")], id="websub.rocks 100"),
        pytest.param(ATOM, {}, [("/hub", "/self")], id="websub.rocks 102 and 200"),
        pytest.param(
            rss(head=link("hub", "/hub") + link("self", "/self")),
            {},
            [("/hub", "/self")],
            id="websub.rocks 103",
        ),
        pytest.param(ATOM, HEADER, [("/header-hub", "/header-self")], id="websub.rocks 104"),
        pytest.param(
            rss(head=link("hub", "/a") + link("hub", "/b")),
            {},
            [("/a", "/feed"), ("/b", "/feed")],
            id="no self",
        ),
        pytest.param(
            json.dumps({**JSON, "hubs": [{"type": "WebSub", "url": "http://a.test/hub"}]}),
            {},
            [("http://a.test/hub", "http://a.test/self")],
            id="JSON Feed",
        ),
        pytest.param(rss(head=link("hub", "http://127.0.0.1/hub")), {}, [], id="private hub"),
    ],
)
async def test_finding_hubs(library, publisher, body, headers, expected):
    await follow(library, publisher.serve("/feed", body, headers=headers, host="news.test"))
    base = publisher.url("", host="news.test")
    assert [tuple(url.removeprefix(base) for url in pair) for pair in await offered(library)] == expected


@pytest.mark.parametrize("status", [302, 301], ids=["websub.rocks 201", "websub.rocks 202"])
async def test_the_topic_is_found_after_redirects(library, publisher, status):
    await follow(
        library, publisher.redirect("/old", publisher.serve("/new", rss(head=link("hub", "/hub"))), status)
    )
    assert await offered(library) == [(publisher.url("/hub"), publisher.url("/new"))]


async def test_a_page_leads_to_its_feeds_hub(library, publisher):
    """websub.rocks 101, for a reader of feeds: the page's own topic would push HTML."""
    publisher.serve("/feed", ATOM)
    page = '<html><head><link rel="alternate" type="application/atom+xml" href="/feed"></head></html>'
    await library.discovery.subscribe((await library.discovery.find(publisher.serve("/", page)))[0])
    assert await offered(library) == [(publisher.url("/hub"), publisher.url("/self"))]


async def test_what_a_relay_is_not_told(library, publisher):
    body = rss(head=link("hub", "http://hub.test/"))
    members = publisher.serve("/members", behind_basic("ann", "pw", body), host="ann:pw@news.test")
    await follow(library, members, public := publisher.serve("/", body, host="news.test"), publisher.url("/"))
    assert await offered(library, to_private_network=False) == [("http://hub.test/", public)]
    assert {topic for _hub, topic in await offered(library)} == {public, publisher.url("/")}


async def test_a_story_that_comes_both_ways_is_one_story(library, live, hub, publisher):
    await asyncio.to_thread(hub.push, live.url, rss(item("Forged")), secret="wrong")
    await asyncio.to_thread(hub.push, live.url, rss(item("B")))
    await river_becomes(library, "B", "A")
    assert len(publisher.requests) == 1
    assert live.next_check >= START + timedelta(hours=12)
    publisher.serve("/", pushed_feed(hub, item("B"), item("A")))
    assert (await check(library, live)).reason is ScheduleReason.LIVE
    assert await titles(library) == ["B", "A"]


@pytest.mark.parametrize("body", [b"", b"junk", rss(), rss(item("A", text=""), item("B", text=""))])
async def test_thin_pushes_and_stubs_lead_to_one_fetch(library, live, hub, publisher, clock, body):
    publisher.serve("/", pushed_feed(hub, item("B"), item("A"), item("Last")))
    for each in (body, body, body, rss(item("Last"))):
        await asyncio.to_thread(hub.push, live.url, each)
    await river_becomes(library, "Last", "A")
    clock.set(START + FIRST_WAIT)
    await river_becomes(library, "B", "Last", "A")
    assert [story.summary for story in await stories(library)] == ["About B.", "About Last.", "About A."]
    assert (len(publisher.requests), (await library.subscriptions.get(live.id)).reason) == (
        2,
        ScheduleReason.LIVE,
    )


async def test_an_rsscloud_ping_leads_to_a_fetch(library, relay, publisher, clock):
    with closing(Cloud()) as cloud:
        feed = await follow(library, publisher.serve("/", rss(item("A"), head=cloud.element)))
        await library.relay.connect(relay.invite())
        library.start()
        await feed_becomes(library, feed, push=PushState.LIVE)
        publisher.serve("/", rss(item("B"), item("A"), head=cloud.element))
        await asyncio.to_thread(cloud.ping, feed.url)
        await river_becomes(library, "B", "A", clock=clock)


async def test_a_story_that_the_hub_never_sent_brings_back_ordinary_polling(library, live, hub, publisher):
    publisher.serve("/", pushed_feed(hub, item("B"), item("A")))
    assert (await check(library, live)).next_check < START + timedelta(hours=2)
    await asyncio.to_thread(hub.push, live.url, rss(item("C")))
    await feed_becomes(library, live, reason=ScheduleReason.LIVE)


async def test_feeds_are_polled_as_usual_while_the_relay_is_away(library, live, relay, hub, clock):
    relay.kill()
    await feed_becomes(library, live, reason=ScheduleReason.DEFAULT)
    assert (await library.relay.status()).connection is RelayConnectionState.AWAY
    relay.start()
    await asyncio.to_thread(hub.push, live.url, rss(item("B")))
    await river_becomes(library, "B", "A", clock=clock)


async def test_what_was_pushed_while_shut_arrives_on_opening(library, open_library, live, hub):
    await library.close()
    for name in "BC":
        await asyncio.to_thread(hub.push, live.url, rss(item(name)))
    reopened = await open_library()
    assert (await reopened.subscriptions.get(live.id)).reason is ScheduleReason.DEFAULT
    await reopened.relay.catch_up()
    assert await titles(reopened) == ["C", "B", "A"]


async def test_a_wiped_relay_is_registered_with_again(library, live, relay, hub, publisher, clock):
    before = hub.subscribers[live.url]
    publisher.serve("/", pushed_feed(hub, item("Missed"), item("A")))
    relay.wipe()
    await river_becomes(library, "Missed", "A", clock=clock)
    await eventually(lambda: hub.subscribers[live.url] != before)
    await asyncio.to_thread(hub.push, live.url, rss(item("B")))
    await river_becomes(library, "B", "Missed", "A")


async def test_the_relay_is_kept_in_step_with_another_process(open_library, live, hub):
    await (await open_library()).subscriptions.unsubscribe([live.id])
    await eventually(lambda: live.url not in hub.subscribers)


async def test_the_token_is_the_users_alone_and_disconnecting_forgets_it(library, live, hub):
    file = library.profile.data / "relay.json"
    token = json.loads(file.read_text())["token"].encode()
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert not any(token in each.read_bytes() for each in library.profile.data.glob("library.*"))
    assert await library.relay.disconnect()
    await eventually(lambda: live.url not in hub.subscribers)
    await feed_becomes(library, live, push=PushState.NONE, reason=ScheduleReason.DEFAULT)
    assert (file.exists(), (await library.relay.status()).offering) == (False, 1)


async def test_pairing_that_fails_says_why_and_stores_nothing(library, relay):
    with raises(ErrorKind.BAD_URL, "pairing link"):
        await library.relay.connect(relay.url)
    with raises(ErrorKind.NEEDS_PASSWORD):
        await library.relay.connect(f"{relay.url}/pair#{'x' * 43}")
    with raises(ErrorKind.FORBIDDEN_ADDRESS, "https"):
        await library.relay.connect(relay.invite().replace("127.0.0.1", "relay.test"))
    assert (await library.relay.status()).connection is RelayConnectionState.UNPAIRED


async def test_pairing_again_at_a_new_address_keeps_what_the_relay_holds(
    library, open_library, live, relay, hub
):
    token = json.loads((library.profile.data / "relay.json").read_text())["token"]
    await library.close()
    await asyncio.to_thread(hub.push, live.url, rss(item("B")))
    reopened = await open_library()
    await reopened.relay.connect(f"http://localhost:{relay.port}/pair#{token}")
    assert await titles(reopened) == ["B", "A"]


async def test_a_command_fetches_what_was_announced_while_shut(library, open_library, live, hub, publisher):
    await library.close()
    publisher.serve("/", pushed_feed(hub, item("B"), item("A")))
    await asyncio.to_thread(hub.push, live.url, b"")
    reopened = await open_library()
    await reopened.relay.catch_up()
    await reopened.poller.refresh()
    assert await titles(reopened) == ["B", "A"]


async def test_other_readers_pushes_do_not_keep_a_command_asking(library, publisher):
    def busy(asked):
        events = wire.Hello(wire.fingerprint([])), wire.Heartbeat(f"position-{len(publisher.requests)}")
        return Reply(b"".join(map(wire.encode_event, events)))

    publisher.serve(wire.POLL_PATH, busy)
    await library.relay.connect(publisher.url(f"/pair#{'x' * 43}"))
    assert len(publisher.requests) == 2  # one to try the token, and one to catch up


@pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
async def test_a_push_that_the_relay_could_not_store_is_made_good(
    library, live, relay, hub, publisher, clock
):
    import resource

    publisher.serve("/", pushed_feed(hub, item("B"), item("A")))
    usual = resource.prlimit(relay.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(relay.process.pid, resource.RLIMIT_FSIZE, (1, usual[1]))
    assert await asyncio.to_thread(hub.push, live.url, rss(item("B"))) == 503
    assert (await asyncio.to_thread(call, f"{relay.url}/healthz")).status == 503
    resource.prlimit(relay.process.pid, resource.RLIMIT_FSIZE, usual)
    await river_becomes(library, "B", "A", clock=clock)
    assert clock.now() < START + timedelta(minutes=30)  # so it was no ordinary poll
