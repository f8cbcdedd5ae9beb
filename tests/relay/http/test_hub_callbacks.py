"""Which pushes are believed, and who gets them. Numbers are those of the websub.rocks tests."""

import logging
from asyncio import to_thread

import pytest

from tests.relay.harness import TOPIC, bodies, of, websub
from tests.support.hubs import call
from towpath import wire
from towpath.relay.limits import Limits, Rate
from towpath.wire import SubscriptionState


@pytest.mark.parametrize("method", ["sha1", "sha256", "sha384", "sha512"])
async def test_300_a_signed_push_arrives_byte_for_byte(client, hub, subscriber, clock, method):
    body = bytes(range(256)) + "\u2028\r\n\ndata: x\n\n".encode()
    assert await to_thread(subscriber.push, body, "text/xml; charset=koi8-r", method=method) == 200
    [push] = await client.news()
    assert push == wire.Push(push.cursor, websub(hub), "text/xml; charset=koi8-r", body, clock.now())


@pytest.mark.parametrize("options", [{"secret": "guess"}, {"method": "md5"}])
async def test_301_a_wrong_signature_gets_2xx_and_is_discarded(client, subscriber, options):
    assert await to_thread(subscriber.push, b"forged", **options) == 200
    assert await client.news() == []


@pytest.mark.parametrize("signature", ["sha1", "sha1=", "=", "sha256=é"])
async def test_a_malformed_signature_is_a_wrong_one(client, subscriber, signature):
    assert (await to_thread(call, subscriber.callback, b"x", {"X-Hub-Signature": signature})).status == 200
    assert await client.news() == []


async def test_302_a_missing_signature_is_refused(client, subscriber):
    assert (await to_thread(call, subscriber.callback, b"unsigned")).status == 403
    assert await client.news() == []


async def test_an_unknown_callback_is_gone(relay):
    assert (await relay.http.post(f"{relay.url}/hub/{'0' * 40}", content=b"x")).status_code == 410
    assert (await relay.http.get(f"{relay.url}/hub/%00")).status_code == 404


async def test_a_replayed_or_empty_body_is_only_a_signal(client, subscriber):
    for body in (b"first draft", b"corrected", b"first draft", b""):
        assert await to_thread(subscriber.push, body) == 200
    assert [type(event) for event in await client.news()] == [wire.Push, wire.Push, wire.Ping, wire.Ping]


async def test_another_clients_hub_cannot_feed_the_same_topic(relay, client, subscriber, make_hub):
    other, their_hub = await relay.admit("other"), make_hub()
    await other.follow(websub(their_hub))
    await to_thread(their_hub.push, TOPIC, b"lies")
    await to_thread(subscriber.push, b"lies", secret=their_hub.subscribers[TOPIC].secret)
    await to_thread(subscriber.push, b"truth")
    assert (bodies(await client.news()), bodies(await other.news())) == ([b"truth"], [b"lies"])


async def test_a_new_client_gets_nothing_from_before_it_subscribed(relay, hub, subscriber):
    await to_thread(subscriber.push, b"before")
    other = await relay.admit("other")
    await other.follow(websub(hub))
    await to_thread(subscriber.push, b"after")
    assert bodies(await other.news()) == [b"after"]


async def test_a_public_https_hub_is_given_a_secret(relay, client, make_hub):
    await relay.start(allow_private=False)
    hub = make_hub("hub.test", https=True)
    await client.follow(websub(hub))
    await to_thread(hub.push, TOPIC, b"news")
    assert bodies(await client.news()) == [b"news"]


@pytest.mark.parametrize("route", ["http", "https to http", "http to https"])
async def test_no_secret_follows_a_public_http_hop_and_its_content_is_a_signal(client, make_hub, route):
    *before, hub = [make_hub("hub.test", https=scheme == "https") for scheme in route.split(" to ")]
    address = before[0].redirect("/old", hub.address, 308, "hub.test") if before else hub.address
    await client.follow(websub(address))
    assert hub.subscribers[TOPIC].secret is None
    assert await to_thread(hub.push, TOPIC, b"anyone could have written this") == 200
    assert [type(event) for event in await client.news()] == [wire.Ping]


async def test_a_hub_that_returns_to_https_must_sign_again(relay, client, make_hub):
    plain, secure = make_hub("hub.test"), make_hub("hub.test", https=True)
    await client.follow(websub(secure.redirect("/old", plain.address, 307, "hub.test")))
    await relay.answered(1)
    secure.redirect("/old", "/hub", 307)
    await relay.advance(days=1)
    await relay.answered(2)
    assert await to_thread(plain.push, TOPIC, b"unsigned") == 403


@pytest.mark.parametrize("kind", [wire.SubscriptionKind.WEBSUB, wire.SubscriptionKind.RSSCLOUD])
async def test_a_private_hub_is_not_called_by_default(relay, client, hub, kind):
    await relay.start(allow_private=False)
    await client.want(wire.Subscription(kind, hub.address, TOPIC))
    assert "private address" in (await client.until(SubscriptionState.FAILED)).reason
    assert hub.requests == []


@pytest.mark.parametrize("allow_private", [False, True])
async def test_a_public_hub_cannot_redirect_to_a_private_address(
    relay, client, hub, publisher, allow_private
):
    await relay.start(allow_private=allow_private)
    await client.want(websub(publisher.redirect("/hub", hub.address, 307, "hub.test")))
    assert "private address" in (await client.until(SubscriptionState.FAILED)).reason
    assert hub.requests == []


@pytest.mark.parametrize("chunked", [False, True])
async def test_an_oversized_push_is_refused_and_clients_poll(relay, client, hub, subscriber, chunked):
    async def chunks():
        yield bytes(wire.PUSH_BYTES + 1)

    body = chunks() if chunked else bytes(wire.PUSH_BYTES + 1)
    response = await relay.http.post(subscriber.callback, content=body, headers={"X-Hub-Signature": "sha1=0"})
    assert (response.status_code, wire.decode_error(response.content)) == (
        413,
        "The body is larger than 8 MB.",
    )
    assert [event.subscriptions for event in await client.news()] == [(websub(hub),)]


async def test_the_largest_push_gets_through(client, subscriber):
    assert await to_thread(subscriber.push, bytes(wire.PUSH_BYTES)) == 200
    assert bodies(await client.news()) == [bytes(wire.PUSH_BYTES)]


async def test_after_a_429_it_subscribes_again_as_wordpress_will_have_dropped_it(relay, client, hub):
    await relay.start(limits=Limits(calls=Rate(3, 1)))
    await client.follow(websub(hub))  # the verification is one call
    await relay.answered(1)
    for _ in range(5):
        await to_thread(hub.push, TOPIC, b"forgeries cost the hub nothing", secret="guess")
    assert [await to_thread(hub.push, TOPIC, b"%d" % n) for n in range(3)] == [200, 200, 429]
    news = await client.news()
    assert (bodies(news), len(of(wire.Missed, news))) == ([b"0", b"1"], 1)

    assert await to_thread(hub.push, TOPIC, b"lost after the reader polled") == 429
    await relay.advance(minutes=1)
    await relay.answered(2)
    assert [event.subscriptions for event in await client.news()] == [(websub(hub),)]


async def test_a_push_that_cannot_be_stored_gets_no_2xx_and_logs_no_secret(relay, client, subscriber, caplog):
    with relay.context.database.transaction() as connection:
        connection.exec_driver_sql("ALTER TABLE leases RENAME COLUMN reason TO damaged")
    with caplog.at_level(logging.DEBUG, "towpath"):
        assert await to_thread(subscriber.push, b"news") == 503
    assert "The database failed" in caplog.text
    assert subscriber.callback[-40:] not in caplog.text
