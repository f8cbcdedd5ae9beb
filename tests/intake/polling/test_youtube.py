"""YouTube's outages and early pushes, against a stand-in."""

from datetime import timedelta

import pytest

from tests.support.clock import START
from tests.support.errors import raises
from tests.support.feeds import item, link, rss
from tests.support.libraries import follow, read_stored, titles, write_stored
from towpath import wire
from towpath.intake.push.receiver import Receiver
from towpath.library.health import site_notes
from towpath.model.errors import ErrorKind
from towpath.model.feeds import ScheduleReason
from towpath.store.db import settings
from towpath.store.feeds import push

PATH = "/feeds/videos.xml"
CHANNEL = "UC" + "a" * 22
FEED = f"https://www.youtube.com{PATH}?channel_id={CHANNEL}"
HUB = "https://pubsubhubbub.appspot.com/"
CACHED = {"Cache-Control": "public, max-age=900"}
STUB = b"""<feed xmlns="http://www.w3.org/2005/Atom"><title>YouTube video feed</title>
<entry><id>yt:video:b</id><title>B</title><link href="https://www.youtube.com/watch?v=b"/></entry></feed>"""


async def next_check(library, clock, feed):
    """Move on to the feed's next check, and return the feed as that leaves it."""
    clock.set((await library.subscriptions.get(feed.id)).next_check)
    await library.poller.refresh()
    return await library.subscriptions.get(feed.id)


@pytest.mark.parametrize("status", [404, 500])
async def test_an_outage_alarms_nobody_and_ends_within_the_hour(big_sites, clock, status):
    library, publisher = big_sites
    publisher.serve(PATH, rss(item("A")))
    feed = await follow(library, FEED)
    publisher.serve(PATH, status=status)
    clock.advance(days=5)  # The computer was off.
    for _check in range(8):
        await library.poller.refresh()
        [health] = await library.subscriptions.health()
        assert (health.feed.error, health.remedies) == (None, ())
        assert health.feed.next_check <= clock.now() + timedelta(minutes=66)
        clock.set(health.feed.next_check)
    assert "YouTube’s feeds seem to be down" in health.last_event
    assert len(site_notes([health, health])) == 1
    publisher.serve(PATH, rss(item("B"), item("A")))
    assert (await next_check(library, clock, feed)).reason is not ScheduleReason.SITE_DOWN
    assert await titles(library) == ["B", "A"]


async def test_a_channel_that_stays_missing_is_reported_after_two_days(big_sites, clock):
    library, _publisher = big_sites
    feed = await follow(library, FEED)
    while feed.error is None and clock.now() < START + timedelta(days=3):
        clock.advance(hours=3)
        await library.poller.refresh()
        feed = await library.subscriptions.get(feed.id)
    assert feed.error_kind is ErrorKind.NOT_FOUND
    assert clock.now() == START + timedelta(hours=51)


@pytest.mark.parametrize("pasted", [FEED, f"www.youtube.com/channel/{CHANNEL}", "www.youtube.com/@maker"])
async def test_a_known_channel_can_be_added_during_an_outage(big_sites, pasted):
    library, publisher = big_sites
    publisher.serve("/@maker", f'<html><script>{{"externalId":"{CHANNEL}"}}</script></html>')
    found, without_shorts = await library.discovery.find(pasted)
    assert "seem to be down" in found.unread_because
    assert without_shorts.variant == "Without Shorts"
    feed = (await library.discovery.subscribe(found)).feed
    assert (feed.url, feed.error, feed.reason) == (FEED, None, ScheduleReason.SITE_DOWN)


async def test_a_cut_off_channel_id_is_not_taken_for_an_outage(big_sites):
    with raises(ErrorKind.NOT_FOUND):
        await big_sites[0].discovery.find(FEED[:-3])


@pytest.mark.parametrize(("lag", "within"), [(1, 2), (4, 5), (15, 16), (40, 85)])
@pytest.mark.parametrize("topic", [FEED, FEED.replace("/feeds/", "/xml/feeds/")])
async def test_a_push_that_comes_before_the_video(big_sites, clock, topic, lag, within):
    library, publisher = big_sites
    publisher.serve(PATH, rss(item("A")), headers=CACHED)
    feed = await follow(library, FEED)
    subscription = wire.Subscription(wire.SubscriptionKind.WEBSUB, HUB, topic)
    assert subscription in await read_stored(library, push.wanted, to_private_network=False)
    await write_stored(library, settings.put, "relay.connection", "connected")
    live = wire.SubscriptionStatus(subscription, wire.SubscriptionState.LIVE)
    await write_stored(library, push.set_status, live, START)

    event = wire.Push("1", subscription, "application/atom+xml", STUB, START)
    await Receiver(library._services, lambda: None).push(event)
    while await titles(library) == ["A"]:
        if (await library.subscriptions.get(feed.id)).next_check >= START + timedelta(minutes=lag):
            publisher.serve(PATH, rss(item("B"), item("A")), headers=CACHED)
        feed = await next_check(library, clock, feed)
    assert clock.now() <= START + timedelta(minutes=within)
    assert feed.reason is ScheduleReason.LIVE  # The hub is still trusted, and the looking has stopped.


@pytest.mark.parametrize(
    ("named", "used"),
    [
        ("http://pubsubhubbub.appspot.com/", HUB),
        ("http://medium.superfeedr.com", "https://medium.superfeedr.com"),
        ("http://superfeedr.com.example.org/", "http://superfeedr.com.example.org/"),
    ],
)
async def test_hubs_that_have_https_are_used_with_it(library, publisher, named, used):
    await follow(library, publisher.serve("/", rss(head=link("hub", named)), host="blog.test"))
    [subscription] = await read_stored(library, push.wanted, to_private_network=False)
    assert subscription.hub == used
