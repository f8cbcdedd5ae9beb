"""The Simple Update Protocol."""

import json
from datetime import timedelta

import pytest

from tests.relay.harness import bodies, of, watch
from tests.support.feeds import item, rss
from tests.support.waiting import eventually
from towpath import wire
from towpath.formats.feeds.sup import read_sup
from towpath.model.errors import TowpathError
from towpath.wire import SubscriptionState


@pytest.fixture
def site(publisher, clock):
    """Sets what the SUP document lists, for the minute that ends `later` seconds from now."""

    def list_(*pairs, later=0):
        until = clock.now() + timedelta(seconds=later)
        times = {"since_time": (until - timedelta(minutes=1)).isoformat(), "updated_time": until.isoformat()}
        publisher.serve("/sup.json", json.dumps({"period": 60, "updates": pairs, **times}))

    list_()
    return list_


def under(publisher, token, path=None):
    return wire.Subscription(
        wire.SubscriptionKind.SUP, publisher.url(f"/sup.json#{token}"), publisher.url(path or f"/{token}")
    )


def pinged(events):
    return sorted(ping.subscription.topic.rpartition("/")[2] for ping in of(wire.Ping, events))


async def test_one_poll_signals_the_changed_feeds_once_and_all_after_a_gap(relay, client, publisher, site):
    await client.want(under(publisher, "a"), under(publisher, "b"), under(publisher, "b", "/b2"))
    await client.until(SubscriptionState.LIVE)
    other = await relay.admit("other")
    await other.follow(under(publisher, "c"))
    steps = [
        ([["a", "1"], ["c", "0"]], 54, [], []),  # new readers are told to fetch anyway
        ([["b", "1"], ["z", "1"]], 54, ["b", "b2"], []),
        ([["b", "1"], ["c", "1"]], 54, [], ["c"]),
        ([["b", "2"]], 54, ["b", "b2"], []),
        ([], 61, ["a", "b", "b2"], ["c"]),
    ]
    for polls, (pairs, seconds, mine, theirs) in enumerate(steps, start=2):
        await relay.fetched(polls - 1)
        site(*pairs, later=seconds)
        await relay.advance(seconds=seconds)
        await relay.fetched(polls)
        assert (pinged(await client.news()), pinged(await other.news())) == (mine, theirs)
    assert [asked.path for asked in publisher.requests] == ["/sup.json"] * 6


async def test_a_failing_document_is_reported_and_one_that_nobody_needs_is_dropped(
    relay, client, publisher, site
):
    await client.follow(under(publisher, "a"))
    await relay.fetched(1)
    await relay.advance(seconds=54)
    await relay.fetched(2)
    publisher.serve("/sup.json", "<html>")
    await relay.advance(seconds=54)
    assert "not a SUP document" in (await client.until(SubscriptionState.FAILED)).reason
    await relay.fetched(3)
    site(later=60)
    await relay.advance(seconds=60)
    await relay.fetched(4)
    news = await client.news()
    assert (of(wire.StateChange, news)[0].status.state, pinged(news)) == (SubscriptionState.LIVE, ["a"])
    await client.want()
    await relay.advance(hours=1)

    def forgotten():
        with relay.context.database.backend.reading() as connection:
            return not connection.exec_driver_sql("SELECT count(*) FROM leases").scalar()

    await eventually(forgotten)
    assert len(publisher.requests) == 4


async def test_a_private_document_is_not_fetched_by_default(relay, client, publisher, site):
    await relay.start(allow_private=False)
    await client.want(under(publisher, "a"))
    assert "private address" in (await client.until(SubscriptionState.FAILED)).reason
    assert publisher.requests == []


async def test_only_the_feeds_own_token_makes_the_relay_fetch_its_cached_feed(relay, client, publisher, site):
    await relay.start(share_copies=True)
    url = publisher.serve("/a", rss(item("A")), headers={"X-SUP-ID": "/sup.json#a"})
    await client.want(under(publisher, "a"), under(publisher, "wrong", "/a"), watch(url))
    await relay.fetched(2)
    await client.news()
    publisher.serve("/a", newer := rss(item("B")), headers={"X-SUP-ID": "/sup.json#a"})
    for token, fetches, pushed in (("wrong", 3, []), ("a", 5, [newer])):
        site([token, "1"], later=54)
        await relay.advance(seconds=54)
        await relay.fetched(fetches)
        assert bodies(await client.news()) == pushed
    assert len(publisher.asked("/a")) == 2


@pytest.mark.parametrize(
    "body",
    [
        "",
        "[]",
        '{"period": 0, "updates": []}',
        '{"period": NaN, "updates": []}',
        '{"period": 9, "updates": ["ab"]}',
    ],
)
def test_what_is_no_sup_document(body):
    with pytest.raises(TowpathError, match="not a SUP document"):
        read_sup(body.encode())


@pytest.mark.parametrize("period", [0.001, 29])
async def test_too_short_a_period_is_reported_and_backed_off(relay, client, publisher, period):
    publisher.serve("/sup.json", json.dumps({"period": period, "updates": []}))
    await client.want(under(publisher, "a"))
    assert "too short" in (await client.until(SubscriptionState.FAILED)).reason
    for polls, minutes in enumerate([1, 2], start=1):
        await relay.fetched(polls)
        await relay.advance(seconds=minutes * 60 - 2)
        assert len(publisher.requests) == polls
        await relay.advance(seconds=2)
    await relay.fetched(3)
    assert pinged(await client.news()) == []
