"""A newcomer's wait at a lease that was already there."""

from asyncio import to_thread

import pytest

from tests.relay.harness import TOPIC, next_of, of, websub
from tests.support.waiting import eventually
from towpath import wire
from towpath.wire import SubscriptionState

VERIFYING = 7  # seconds that the hub takes


@pytest.mark.parametrize("status", [202, 500])
async def test_a_newcomer_cannot_make_the_relay_ask_the_hub(relay, client, hub, status):
    hub.status, newcomer = status, await relay.admit("newcomer")
    await client.want(websub(hub))
    await relay.answered(1)
    for _time in range(5):
        await newcomer.want(websub(hub))
        await newcomer.until(SubscriptionState.LIVE if status == 202 else SubscriptionState.FAILED)
        await newcomer.want()
    await relay.idle()
    assert len(hub.forms) == 1


async def slowly_verified(relay, hub):
    hub.verifies = False
    await (await relay.admit("first")).want(websub(hub))
    await relay.answered(1)
    relay.clock.advance(seconds=VERIFYING)
    assert await to_thread(hub.asking[TOPIC].verify)


async def test_the_wait_outlasts_a_restart(relay, client, hub):
    await slowly_verified(relay, hub)
    await client.want(websub(hub))
    await relay.idle()
    await relay.start()
    await relay.advance(seconds=VERIFYING - 1)
    assert (await client.want(websub(hub)))[0].state is SubscriptionState.PENDING
    await relay.advance(seconds=1)
    await client.until(SubscriptionState.LIVE)


async def test_another_process_ends_the_wait_and_says_so_once(start_relay, cluster, hub, clock):
    first = await start_relay(cluster.emptied())
    await slowly_verified(first, hub)
    newcomer = await first.admit("newcomer")
    await newcomer.want(websub(hub))
    await first.idle()
    others = [await start_relay(first.place, public_url=first.url) for _ in range(2)]
    await first.stop()
    newcomer.url = others[0].url
    async with newcomer.stream() as stream:
        await eventually(lambda: len(clock.alarms) > 8)
        clock.advance(seconds=VERIFYING)
        assert (await next_of(wire.StateChange, stream)).status.state is SubscriptionState.LIVE
        await next_of(wire.Heartbeat, stream)
    await eventually(lambda: len(clock.alarms) >= 8)
    assert (of(wire.StateChange, await newcomer.news()), len(hub.forms)) == ([], 1)
