"""A pairing link serves one profile on one computer. The harness's client names no device, like app 0.1."""

import asyncio
import shutil

import httpx
import pytest

from tests.relay.harness import Client, next_of, websub
from tests.support.errors import raises
from tests.support.feeds import item, link, rss
from tests.support.libraries import follow
from towpath import wire
from towpath.intake.push import pairing
from towpath.model.errors import ErrorKind
from towpath.model.pairing_link import Pairing, make_link
from towpath.model.status import RelayConnectionState
from towpath.relay import clients
from towpath.relay.db import schema
from towpath.relay.http import client_api

REMEDY = "new link"


class Device(Client):
    def __init__(self, client, name):
        super().__init__(client.http, client.url, client.token)
        self.name = name

    @property
    def headers(self):
        return super().headers | {wire.DEVICE_HEADER: self.name}


@pytest.fixture
def invitation(client):
    return make_link(Pairing(client.url, client.token))


@pytest.fixture
def computer(open_library, hub):
    """Opens a library with one feed, which is at the hub under the library's name."""

    async def open_with_feed(name):
        library, url = await open_library(name), hub.url(f"/{name}")
        hub.serve(f"/{name}", rss(item(name), head=link("hub", hub.address) + link("self", url)))
        await follow(library, url)
        return library

    return open_with_feed


@pytest.fixture(params=["current relay", "relay without claims"])
def either_relay(request, monkeypatch):
    if request.param == "relay without claims":
        monkeypatch.setattr(client_api, "_device", lambda _request: None)


async def held(relay):
    query = schema.leases.select().join(schema.subscriptions)
    rows = await relay.context.database.read(lambda connection: connection.execute(query).all())
    return [row.topic.rpartition("/")[2] for row in rows]


async def test_a_second_computer_is_refused_until_the_first_disconnects(
    relay, invitation, computer, either_relay
):
    first, second = await computer("first"), await computer("second")
    await first.relay.connect(invitation)
    with raises(ErrorKind.NEEDS_PASSWORD, REMEDY):
        await second.relay.connect(invitation)
    assert (await second.relay.status()).connection is RelayConnectionState.UNPAIRED
    assert await held(relay) == ["first"]
    assert await first.relay.disconnect()
    await second.relay.connect(invitation)
    assert await held(relay) == ["second"]


async def test_a_computer_with_no_feeds_holds_its_link(invitation, open_library, computer):
    await (await open_library("empty")).relay.connect(invitation)
    with raises(ErrorKind.NEEDS_PASSWORD, REMEDY):
        await (await computer("second")).relay.connect(invitation)


async def test_the_same_computer_pairs_again_even_if_the_relay_missed_its_leaving(
    relay, invitation, computer, either_relay
):
    library = await computer("first")
    await library.relay.connect(invitation)
    assert (await library.relay.connect(invitation)).connection is RelayConnectionState.IDLE
    await relay.stop()
    assert not await library.relay.disconnect()
    await relay.start()
    assert (await library.relay.connect(invitation)).connection is RelayConnectionState.IDLE
    assert await held(relay) == ["first"]


async def test_a_profile_that_was_wiped_pairs_again(relay, invitation, computer, open_library):
    library = await computer("first")
    await library.relay.connect(invitation)
    await library.close()
    shutil.rmtree(library.profile.data)
    assert (
        await (await open_library("first")).relay.connect(invitation)
    ).connection is RelayConnectionState.IDLE
    assert await held(relay) == []


async def test_of_two_that_already_share_a_token_the_first_to_call_keeps_it(relay, client, computer):
    libraries = first, second = await computer("first"), await computer("second")
    for library in libraries * 2:
        pairing.save(library.profile, pairing.Paired(client.url, client.token, on_private_network=True))
        await library.relay.catch_up()
    status = await second.relay.status()
    assert (status.connection, REMEDY in status.error) == (RelayConnectionState.REFUSED, True)
    assert await second.relay.disconnect()
    assert (await first.relay.status()).connection is RelayConnectionState.IDLE
    assert await held(relay) == ["first"]


async def test_a_profile_copied_to_the_same_path_on_another_computer_is_refused(
    invitation, computer, monkeypatch
):
    library = await computer("first")
    await library.relay.connect(invitation)
    monkeypatch.setattr(pairing, "_machine_id", lambda: "another")
    await library.relay.catch_up()
    assert (await library.relay.status()).connection is RelayConnectionState.REFUSED


async def test_a_link_that_an_old_app_uses_is_not_taken_from_it(relay, client, hub, invitation, computer):
    await client.want(websub(hub))
    with raises(ErrorKind.NEEDS_PASSWORD, REMEDY):
        await (await computer("second")).relay.connect(invitation)
    assert (await client.poll())[0] == wire.Hello(wire.fingerprint([websub(hub)]))


async def test_a_claim_ends_other_devices_streams_and_outlasts_a_restart(relay, client, hub):
    async with client.stream() as stream:
        await next_of(wire.Hello, stream)
        await Device(client, "laptop").want(websub(hub))
        async with asyncio.timeout(30):
            async for _event in stream:
                pass
    await relay.start()
    refusal = await client.put(wire.encode_subscriptions([]))
    assert (refusal.status_code, REMEDY in wire.decode_error(refusal.content)) == (401, True)
    with pytest.raises(httpx.HTTPStatusError, match="401"):
        await Device(client, "desktop").poll()
    assert (await Device(client, "laptop").poll())[0].claimed


async def test_of_devices_that_claim_at_once_one_wins(relay, client, hub):
    names = ["a", "b", "c", "d"]
    answers = await asyncio.gather(
        *(
            Device(client, name).put(wire.encode_subscriptions([websub(hub, hub.url(f"/{name}"))]))
            for name in names
        )
    )
    statuses = [answer.status_code for answer in answers]
    assert sorted(statuses) == [200, 401, 401, 401]
    assert await held(relay) == [names[statuses.index(200)]]


async def test_data_without_the_table_of_claims_gains_it(relay, client, hub):
    await client.want(websub(hub))
    await relay.context.database.write(schema.claims.drop)
    await relay.start()
    await Device(client, "laptop").want(websub(hub))
    [(listed, subscriptions)] = await relay.context.database.read(clients.listed)
    assert (listed.device, subscriptions) == (clients.key_of("laptop"), 1)
