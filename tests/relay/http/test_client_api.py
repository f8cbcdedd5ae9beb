"""Tokens, quotas and monitoring."""

from asyncio import to_thread

import pytest

from tests.relay.harness import TOPIC, websub
from towpath import wire
from towpath.model.pairing_link import Pairing, make_link
from towpath.relay.db import clients
from towpath.relay.limits import Limits, Rate
from towpath.wire import SubscriptionState

ENDPOINTS = [("PUT", wire.SUBSCRIPTIONS_PATH), ("GET", wire.STREAM_PATH), ("GET", wire.POLL_PATH)]


async def test_it_is_closed_without_a_token_in_a_header(relay, reader):
    wrong = [{}, {"Authorization": "Bearer"}, wire.authorization(clients.key_of(reader.token))]
    for method, path in ENDPOINTS:
        for headers in wrong:
            url = f"{relay.url}{path}?token={reader.token}"
            assert (await relay.http.request(method, url, headers=headers)).status_code == 401


async def test_registering_twice_changes_nothing(relay, reader, hub, subscriber):
    await to_thread(subscriber.push, b"news")
    assert (
        await reader.want(websub(hub), websub(hub))
        == [wire.SubscriptionStatus(websub(hub), SubscriptionState.LIVE)] * 2
    )
    await relay.idle()
    assert len(hub.forms) == 1
    assert len(await reader.news()) == 1


async def test_bad_entries_fail_alone(reader, hub):
    addresses = [
        "",
        "file:///feed",
        "http://",
        "http://[",
        "http://a.test:x/",
        "http://a.test/\n",
        "http://a.test/\0",
    ]
    addresses += ["http://a.test/" + "x" * 3000, "https://name:password@a.test/"]
    bad = [websub(address) for address in addresses] + [websub(hub, address) for address in addresses]
    *failed, good = await reader.want(*bad, websub(hub))
    assert [(each.subscription, each.state) for each in failed] == [
        (each, SubscriptionState.FAILED) for each in bad
    ]
    assert all(each.reason for each in failed)
    await reader.until(SubscriptionState.LIVE, good.subscription)


@pytest.mark.parametrize(
    "address", ["http://a..test/", "http://unknown.invalid/", "http://a b/", "http://xn--/"]
)
async def test_a_hub_that_cannot_be_looked_up_fails(reader, address):
    await reader.want(websub(address))
    assert (await reader.until(SubscriptionState.FAILED)).reason


async def test_over_the_quota_only_newcomers_fail(relay, reader, hub, subscriber):
    await relay.start(limits=Limits(subscriptions=2))
    standings = await reader.want(websub(hub, TOPIC + "1"), websub(hub, TOPIC + "2"), websub(hub))
    assert [standing.state for standing in standings] == [
        SubscriptionState.PENDING,
        SubscriptionState.FAILED,
        SubscriptionState.LIVE,
    ]
    assert standings[1].reason == "This relay allows each reader 2 subscriptions."


@pytest.mark.parametrize("fields", [b"", b', "hub": "http://a.test/", "topic": "http://a.test/\\ud800"'])
async def test_a_malformed_list_leaves_the_registration_alone(reader, hub, subscriber, fields):
    response = await reader.put(b'{"subscriptions": [{"kind": "websub"%s}]}' % fields)
    assert response.status_code == 400
    assert "malformed" in wire.decode_refusal(response.content)
    assert (await reader.poll())[0] == wire.Hello(wire.fingerprint([websub(hub)]))


async def test_a_hasty_reader_is_told_how_long_to_wait(relay, reader, clock):
    await relay.start(limits=Limits(registrations=Rate(1, 0.1), connections=Rate(1, 0.1)))
    await reader.want()
    await reader.poll()
    for method, path in ENDPOINTS:
        response = await relay.http.request(method, relay.url + path, headers=reader.headers)
        assert (response.status_code, response.headers["retry-after"]) == (429, "10")
    assert await (await relay.admit("other")).want() == []
    clock.advance(seconds=10)
    assert await reader.want() == []


async def test_health_is_public_and_metrics_are_not(relay, reader, subscriber):
    async def metrics(token):
        return await relay.http.get(
            f"{relay.url}/metrics", headers=wire.authorization(token) if token else {}
        )

    assert (await relay.http.get(f"{relay.url}/healthz")).text == "ok\n"
    assert (await metrics(None)).status_code == 404
    await relay.start(metrics_token="watcher")
    assert [(await metrics(token)).status_code for token in (None, reader.token)] == [404, 404]
    await to_thread(subscriber.push, b"news")
    await to_thread(subscriber.push, b"news", secret="guess")
    assert set((await metrics("watcher")).text.splitlines()) >= {
        "towpath_relay_readers 1",
        'towpath_relay_subscriptions{state="live"} 1',
        'towpath_relay_deliveries_total{outcome="signed"} 1',
        'towpath_relay_deliveries_total{outcome="forged"} 1',
    }


async def test_a_link_opened_in_a_browser_says_what_to_do(relay, reader):
    response = await relay.http.get(make_link(Pairing(relay.url, reader.token)))
    assert "paste the whole pairing link" in response.text
