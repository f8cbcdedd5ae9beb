"""Tokens, quotas and monitoring."""

from asyncio import to_thread

import pytest

from tests.relay.harness import TOPIC, websub
from towpath import wire
from towpath.model.pairing_link import Pairing, make_link
from towpath.relay import clients
from towpath.relay.limits import Limits, Rate
from towpath.wire import SubscriptionState

ENDPOINTS = [("PUT", wire.SUBSCRIPTIONS_PATH), ("GET", wire.STREAM_PATH), ("GET", wire.POLL_PATH)]


async def test_it_is_closed_without_a_token_in_a_header(relay, client):
    wrong = [{}, {"Authorization": "Bearer"}, wire.authorization(clients.key_of(client.token))]
    for method, path in ENDPOINTS:
        for headers in wrong:
            url = f"{relay.url}{path}?token={client.token}"
            assert (await relay.http.request(method, url, headers=headers)).status_code == 401


async def test_registering_twice_changes_nothing(relay, client, hub, subscriber):
    await to_thread(subscriber.push, b"news")
    assert (
        await client.want(websub(hub), websub(hub))
        == [wire.SubscriptionStatus(websub(hub), SubscriptionState.LIVE)] * 2
    )
    await relay.idle()
    assert len(hub.forms) == 1
    assert len(await client.news()) == 1


async def test_bad_entries_fail_alone(client, hub):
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
    *failed, good = await client.want(*bad, websub(hub))
    assert [(each.subscription, each.state) for each in failed] == [
        (each, SubscriptionState.FAILED) for each in bad
    ]
    assert all(each.reason for each in failed)
    await client.until(SubscriptionState.LIVE, good.subscription)


@pytest.mark.parametrize(
    "address", ["http://a..test/", "http://unknown.invalid/", "http://a b/", "http://xn--/"]
)
async def test_a_hub_that_cannot_be_looked_up_fails(client, address):
    await client.want(websub(address))
    assert (await client.until(SubscriptionState.FAILED)).reason


async def test_over_the_quota_only_newcomers_fail(relay, client, hub, subscriber):
    await relay.start(limits=Limits(subscriptions=2))
    statuses = await client.want(websub(hub, TOPIC + "1"), websub(hub, TOPIC + "2"), websub(hub))
    assert [status.state for status in statuses] == [
        SubscriptionState.PENDING,
        SubscriptionState.FAILED,
        SubscriptionState.LIVE,
    ]
    assert statuses[1].reason == "This relay allows each reader 2 subscriptions."


@pytest.mark.parametrize("fields", [b"", b', "hub": "http://a.test/", "topic": "http://a.test/\\ud800"'])
async def test_a_malformed_list_leaves_the_registration_alone(client, hub, subscriber, fields):
    response = await client.put(b'{"subscriptions": [{"kind": "websub"%s}]}' % fields)
    assert response.status_code == 400
    assert "malformed" in wire.decode_error(response.content)
    assert (await client.poll())[0] == wire.Hello(wire.fingerprint([websub(hub)]))


async def test_a_hasty_client_is_told_how_long_to_wait(relay, client, clock):
    await relay.start(limits=Limits(registrations=Rate(1, 0.1), connections=Rate(1, 0.1)))
    await client.want()
    await client.poll()
    for method, path in ENDPOINTS:
        response = await relay.http.request(method, relay.url + path, headers=client.headers)
        assert (response.status_code, response.headers["retry-after"]) == (429, "10")
    assert await (await relay.admit("other")).want() == []
    clock.advance(seconds=10)
    assert await client.want() == []


async def test_health_is_public_and_metrics_are_not(relay, client, subscriber):
    async def metrics(token):
        return await relay.http.get(
            f"{relay.url}/metrics", headers=wire.authorization(token) if token else {}
        )

    assert (await relay.http.get(f"{relay.url}/healthz")).text == "ok\n"
    assert (await metrics(None)).status_code == 404
    await relay.start(metrics_token="watcher")
    assert [(await metrics(token)).status_code for token in (None, client.token)] == [404, 404]
    await to_thread(subscriber.push, b"news")
    await to_thread(subscriber.push, b"news", secret="guess")
    assert set((await metrics("watcher")).text.splitlines()) >= {
        "towpath_relay_readers 1",
        'towpath_relay_subscriptions{state="live"} 1',
        'towpath_relay_deliveries_total{outcome="signed"} 1',
        'towpath_relay_deliveries_total{outcome="forged"} 1',
    }


async def test_a_link_opened_in_a_browser_says_what_to_do(relay, client):
    response = await relay.http.get(make_link(Pairing(relay.url, client.token)))
    assert "paste the whole pairing link" in response.text
