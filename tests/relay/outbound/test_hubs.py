"""The relay as a WebSub and rssCloud subscriber. Numbers are those of the websub.rocks tests."""

from asyncio import to_thread
from urllib.parse import parse_qs

import pytest

from tests.relay.harness import TOPIC, bodies, of, websub
from tests.support.hubs import flask_hub
from tests.support.publisher import Reply
from tests.support.waiting import eventually
from towpath import wire
from towpath.relay import scheduler
from towpath.wire import SubscriptionState


async def test_the_request_suits_old_and_new_hubs(relay, hub, subscriber):
    form = parse_qs(hub.asked("/hub")[0].body.decode())
    assert (form["hub.mode"], form["hub.topic"]) == (["subscribe"], [TOPIC])
    assert form["hub.verify"] == ["async", "sync"]
    assert 32 <= len(subscriber.secret) < 200
    assert len(subscriber.callback.removeprefix(f"{relay.url}/hub/")) == 40


async def test_a_202_is_only_pending_until_the_hub_verifies(relay, client, hub):
    hub.verifies = False
    await client.want(websub(hub))
    await relay.answered(1)
    assert await client.want(websub(hub)) == [wire.SubscriptionStatus(websub(hub), SubscriptionState.PENDING)]
    reply = await to_thread(hub.asking[TOPIC].ask, "subscribe", challenge="<b>x y+", lease_seconds=100)
    assert (reply.status, reply.body) == (200, b"<b>x y+")
    assert reply.headers["content-type"].startswith("text/plain")
    assert reply.headers["x-content-type-options"] == "nosniff"
    await client.until(SubscriptionState.LIVE)


async def test_an_old_hub_answers_204_grants_no_lease_and_verifies_again_unasked(client, hub):
    hub.status, hub.lease_seconds = 204, None
    await client.follow(websub(hub))
    assert await to_thread(hub.subscribers[TOPIC].verify)


async def test_a_topic_is_kept_character_for_character(client, hub):
    topic = "https://Site.invalid/café?a=1&b=%20+c"
    await client.follow(websub(hub, topic))
    assert list(hub.subscribers) == [topic]


@pytest.mark.parametrize(
    ("mode", "fields"),
    [
        pytest.param("subscribe", {"topic": TOPIC + "/", "challenge": "c"}, id="205 wrong topic"),
        ("unsubscribe", {"challenge": "c"}),
        ("denied", {"topic": "https://other.invalid/"}),
        ("subscribe", {"challenge": "c" * 2000}),
        ("subscribe", {}),
        ("dance", {"challenge": "c"}),
    ],
)
async def test_an_unwanted_verification_gets_404_and_changes_nothing(client, subscriber, mode, fields):
    assert (await to_thread(subscriber.ask, mode, **fields)).status == 404
    assert await client.news() == []
    assert await to_thread(subscriber.push, b"still here") == 200


@pytest.mark.parametrize("seconds", ["-5", "0", "soon", "9" * 5000, "٣"])
async def test_a_senseless_lease_is_renewed_after_days_at_most(relay, hub, subscriber, seconds):
    assert await to_thread(subscriber.verify, lease_seconds=seconds)
    await relay.advance(days=7)
    assert len(hub.forms) == 1
    await relay.advance(days=3)
    await relay.answered(2)


@pytest.mark.parametrize("status", [pytest.param(307, id="203"), pytest.param(308, id="204"), 301, 302])
async def test_a_hub_redirect_repeats_the_post(client, hub, status):
    await client.follow(websub(hub.redirect("/moved", "/hub", status)))
    assert await to_thread(hub.push, TOPIC, b"news") == 200
    assert bodies(await client.news()) == [b"news"]


@pytest.mark.parametrize(
    ("target", "words"), [("/moved", "circles"), ("ftp://hub.test/", "not an http"), ("http://[", "broken")]
)
async def test_a_bad_redirect_fails_with_its_cause(client, hub, target, words):
    await client.want(websub(hub.redirect("/moved", target, 307)))
    assert words in (await client.until(SubscriptionState.FAILED)).reason


async def test_a_denial_is_reported_without_secrets_and_tried_again_next_day(relay, client, subscriber):
    reason = f"No\x1b[2J\nroom for {subscriber.callback} {subscriber.secret}"
    assert (await to_thread(subscriber.ask, "denied", reason=reason)).status == 200
    status = await client.until(SubscriptionState.FAILED)
    assert status.reason == f"The hub denied the subscription. No [2J room for {relay.url}/hub/… …"
    await relay.advance(days=1)
    await client.until(SubscriptionState.LIVE)


async def test_renewal_comes_at_four_fifths_with_the_same_callback_and_secret(relay, client, hub, subscriber):
    await relay.advance(seconds=0.8 * hub.lease_seconds - 2)
    assert len(hub.forms) == 1
    await relay.advance(seconds=2)
    await relay.answered(2)
    assert hub.forms[1] == hub.forms[0]
    assert await client.news() == []


async def test_a_failed_renewal_leaves_it_live_until_the_lease_runs_out(relay, client, hub, subscriber):
    hub.status = 500
    await relay.advance(seconds=hub.lease_seconds - 10)
    await relay.answered(2)
    assert await client.news() == []
    await relay.advance(seconds=10)
    assert "(500)" in (await client.until(SubscriptionState.FAILED)).reason
    hub.status = 202
    await relay.advance(minutes=2)
    await client.until(SubscriptionState.LIVE)


async def test_a_hub_that_never_verifies_is_reported_and_asked_less_and_less(relay, client, hub):
    hub.verifies = False
    await client.want(websub(hub))
    await relay.answered(1)
    for count, minutes in enumerate([1, 2, 4], start=1):
        await relay.advance(seconds=minutes * 60 - 2)
        assert len(hub.forms) == count
        await relay.advance(seconds=2)
        await relay.answered(count + 1)
    assert "not confirmed" in (await client.until(SubscriptionState.FAILED)).reason


async def test_a_hub_that_asks_for_a_pause_gets_it_for_all_topics(relay, client, hub):
    busy = websub(hub.serve("/busy", status=429, headers={"Retry-After": "600"}))
    await client.want(busy)
    await relay.answered(1)
    await client.want(busy, websub(hub))
    await relay.advance(seconds=590)
    assert len(hub.requests) == 1
    await relay.advance(seconds=10)
    await client.until(SubscriptionState.LIVE, websub(hub))


async def test_clients_share_a_subscription_and_the_last_to_leave_ends_it(relay, client, hub, subscriber):
    other = await relay.admit("other")
    await other.follow(websub(hub))
    await client.want()
    await relay.idle()
    assert await to_thread(subscriber.push, b"news") == 200
    assert (bodies(await client.news()), bodies(await other.news())) == ([], [b"news"])
    await other.want()
    await relay.answered(2)
    assert [form["hub.mode"] for form in hub.forms] == ["subscribe", "unsubscribe"]
    assert hub.subscribers == {}
    assert await to_thread(subscriber.push, b"more") == 410


async def test_coming_back_during_an_unsubscription_calls_it_off(relay, client, hub, subscriber):
    hub.verifies = False
    await client.want()
    await relay.answered(2)
    assert not await to_thread(subscriber.verify, "subscribe")
    assert (await client.want(websub(hub)))[0].state is SubscriptionState.PENDING
    await relay.answered(3)
    assert not await to_thread(subscriber.verify, "unsubscribe")
    assert await to_thread(subscriber.verify, "subscribe")
    await client.until(SubscriptionState.LIVE)


async def test_after_downtime_it_subscribes_again_and_clients_are_told_to_poll(
    relay, client, hub, subscriber
):
    await relay.start()
    await relay.answered(1)
    assert hub.forms[1] == hub.forms[0]
    [missed] = await client.news()
    assert missed == wire.Missed(missed.cursor, None)


async def test_one_clients_hanging_hubs_do_not_hold_up_another(relay, client, hub, make_hub):
    slow = make_hub()
    slow.serve("/hang", lambda asked: slow.closing.wait() and Reply())
    await client.want(
        *(websub(slow.url("/hang", f"h{n}.test")) for n in range(2 * scheduler.REQUESTS_OVERALL))
    )
    await (await relay.admit("other")).follow(websub(hub))
    await eventually(lambda: len(slow.requests) == scheduler.REQUESTS_PER_SPONSOR)


async def test_many_topics_at_one_hub_all_go_live(relay, client, hub):
    wanted = [websub(hub, f"{TOPIC}/{n}") for n in range(40)]
    await client.want(*wanted)
    await relay.answered(40)
    assert {status.state for status in await client.want(*wanted)} == {SubscriptionState.LIVE}
    assert len(hub.forms) == 40


def rsscloud(cloud):
    return wire.Subscription(wire.SubscriptionKind.RSSCLOUD, cloud.address, TOPIC)


async def test_rsscloud_pings_and_is_renewed_before_25_hours(relay, client, cloud):
    await client.follow(rsscloud(cloud))
    assert cloud.forms[0]["protocol"] == "http-post"
    assert await to_thread(cloud.ping, TOPIC) == 200
    assert [ping.subscription for ping in of(wire.Ping, await client.news())] == [rsscloud(cloud)]
    await relay.answered(1)
    await relay.advance(hours=23)
    await relay.answered(2)
    await client.want()
    assert await to_thread(cloud.ping, TOPIC) == 410
    await relay.idle()
    assert len(cloud.forms) == 2


async def test_an_rsscloud_refusal_is_read_from_its_200(client, cloud):
    cloud.refusal = "Feed &amp; server differ."
    await client.want(rsscloud(cloud))
    assert (await client.until(SubscriptionState.FAILED)).reason.endswith("Feed & server differ.")


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://relay.test/towpath", ("http-post", "relay.test", "443", "/towpath/hub/")),
        ("https://relay.test:8443", ("https-post", "relay.test", "8443", "/hub/")),
    ],
)
async def test_rsscloud_is_told_the_public_address(relay, client, cloud, url, expected):
    await relay.start(public_url=url)
    cloud.refusal = "Not today."  # so that it does not call back
    await client.want(rsscloud(cloud))
    await relay.answered(1)
    [form] = cloud.forms
    assert (form["protocol"], form["domain"], form["port"], form["path"][:-40]) == expected


@pytest.mark.parametrize(("mode", "algorithm"), [("eager", "sha512"), ("worker", "sha1")])
async def test_flask_websub_from_subscription_to_leaving(client, publisher, tmp_path, mode, algorithm):
    with flask_hub(tmp_path, mode, algorithm) as hub:
        topic = publisher.url("/feed")
        publisher.serve("/feed", b"<rss/>", headers=hub.headers(topic))
        await client.follow(websub(hub, topic))
        await eventually(lambda: to_thread(hub.subscribers, topic))
        await to_thread(hub.publish, topic)
        [push] = await eventually(client.news)
        assert (push.body, push.content_type) == (b"<rss/>", "application/rss+xml")

        await client.want(websub(hub, publisher.url("/denied")))
        assert "Not for you." in (await client.until(SubscriptionState.FAILED)).reason

        async def left():
            return not await to_thread(hub.subscribers, topic)

        await eventually(left)


async def test_one_second_leases_are_reported_and_backed_off_until_the_hub_mends(relay, client, hub):
    hub.lease_seconds = 1
    await client.want(websub(hub))
    assert "too soon" in (await client.until(SubscriptionState.FAILED)).reason
    for count, minutes in enumerate([1, 2, 4], start=1):
        await relay.answered(count)
        await relay.advance(seconds=minutes * 60 - 2)
        assert len(hub.forms) == count
        await relay.advance(seconds=2)
    await relay.answered(4)
    assert await client.news() == []
    hub.lease_seconds = 86400
    await relay.advance(minutes=8)
    await client.until(SubscriptionState.LIVE)


async def test_a_hub_that_denies_and_verifies_in_a_loop_draws_no_request(relay, hub, subscriber):
    for _round in range(5):
        await to_thread(subscriber.ask, "denied")
        await to_thread(subscriber.verify, lease_seconds=1)
        await relay.advance(seconds=10)
    assert len(hub.forms) == 1
