"""A relay's data, and an app paired with it, both written by a released version."""

import asyncio
from datetime import datetime

import pytest

from tests.relay.harness import Client, bodies
from tests.support.feeds import item, rss
from tests.support.hubs import Subscriber
from tests.support.libraries import titles
from tests.upgrade.releases import RELEASES, Release
from towpath import wire
from towpath.model.feeds import PushState


@pytest.mark.parametrize("commit", RELEASES)
async def test_tokens_leases_cached_feeds_and_unread_pushes_survive(
    commit, place, tmp_path, start_relay, open_library, make_publisher, clock, http
):
    written = Release(commit, tmp_path / "release").write("relay", tmp_path, place)
    clock.set(datetime.fromisoformat(written["now"]))
    publisher = make_publisher(port=written["port"])
    publisher.serve("/feed", written["served"]["/feed"])
    relay = await start_relay(place, port=written["relay_port"], share_copies=True)

    client = Client(http, relay.url, written["reader"]["token"])
    client.cursor = written["reader"]["cursor"]
    # The release encrypted its cursors differently, so the log is replayed from its start.
    reset, *replayed = await client.news()
    assert isinstance(reset, wire.Reset)
    assert bodies(replayed) == [written["served"]["/feed"].encode()]
    assert await client.copy(written["copied"])
    assert not publisher.asked("/copied")

    # The hub still has the callback and the secret that the release gave it.
    later = rss(item("Later", clock.now()))
    assert await asyncio.to_thread(Subscriber(*written["subscriber"]).push, later) < 300
    assert bodies(await client.news()) == [later]

    publisher.serve(
        "/feed", written["served"]["/feed"].replace("<item>", item("Later", clock.now()) + "<item>", 1)
    )
    library = await open_library()
    await library.relay.catch_up()
    await library.poller.refresh()
    assert sorted(await titles(library)) == ["Later", "Polled", "Unread"]
    assert [feed.push for feed in await library.subscriptions.all()] == [PushState.LIVE]
