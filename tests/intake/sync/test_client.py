from datetime import UTC, datetime

import pytest

from tests.support.feeds import item, rss
from tests.support.sync_servers import client_for
from towpath.intake.sync import client as client_module
from towpath.model.sync import ItemState, ServerFeed
from towpath.net.client import HttpClient

NOON = datetime(2024, 5, 1, 12, tzinfo=UTC)


@pytest.fixture
async def http(clock, resolver):
    client = HttpClient(clock, resolver)
    yield client
    await client.close_idle()


async def test_feeds_are_added_renamed_moved_and_removed(http, account, phone, publisher):
    client, url = await client_for(http, account), publisher.serve("/feed", rss(item("One")))
    assert await client.feeds() == []
    feed_id = await client.subscribe(url)
    assert await client.subscribe(url) is None
    assert await client.subscribe(publisher.url("/missing")) is None

    await client.rename(feed_id, "Locks & weirs")
    await client.move(ServerFeed(feed_id, url), "Water › Canals & co/op")
    (feed,) = await client.feeds()
    assert (feed.id, feed.url, feed.title, feed.label) == (
        feed_id,
        url,
        "Locks & weirs",
        "Water › Canals & co/op",
    )
    await client.move(feed, "")
    assert phone.feeds()[url].label is None
    await client.unsubscribe(feed_id)
    assert phone.feeds() == {}


async def test_items_are_listed_read_and_marked_in_pages(http, account, phone, publisher, monkeypatch):
    monkeypatch.setattr(client_module, "IDS_PER_PAGE", 7)
    monkeypatch.setattr(client_module, "ITEMS_PER_CALL", 4)
    client = await client_for(http, account)
    assert await client.all_ids() == await client.starred_ids() == []
    entries = [
        item(f"Tide & {n}", NOON.replace(minute=n), link=f"https://site.invalid/{n}") for n in range(21)
    ]
    feed_id = await client.subscribe(publisher.serve("/feed", rss(*entries)))

    items = {each.title: each for each in await client.items(await client.all_ids())}
    first = items["Tide & 0"]
    assert len(items) == len(await client.ids_in_feed(feed_id)) == 21
    assert (first.feed_id, first.link, first.published) == (feed_id, "https://site.invalid/0", NOON)
    assert "About Tide" in first.html

    chosen = [items[f"Tide & {n}"].id for n in range(9, 20)]
    await client.mark(chosen, ItemState.READ, True)
    await client.mark(chosen * 2, ItemState.STARRED, True)
    await client.mark(chosen[:1], ItemState.STARRED, False)
    assert set(await client.unread_ids()) == {each.id for each in items.values()} - set(chosen)
    assert set(await client.starred_ids()) == set(chosen[1:])
    assert phone.items()["Tide & 9"][1:] == (True, False)
    phone.mark("Tide & 0", starred=True)
    assert [(each.read, each.starred) for each in await client.items([first.id])] == [(False, True)]

    account.refresh()
    account.prune("Tide & 0")
    assert await client.items([first.id]) == []
    await client.mark([first.id], ItemState.READ, True)
