from datetime import UTC, datetime
from urllib.parse import parse_qsl

import pytest

from tests.support.feeds import item, rss
from tests.support.publisher import Reply
from tests.support.sync_servers import client_for
from towpath.intake.sync import client as client_module
from towpath.intake.sync.client import ReaderClient
from towpath.model.errors import TowpathError
from towpath.model.sync import ItemState, ServerFeed, Session

NOON = datetime(2024, 5, 1, 12, tzinfo=UTC)


async def test_feeds_are_added_renamed_moved_and_removed(http, account, phone, publisher):
    client, url = await client_for(http, account), publisher.serve("/feed", rss(item("One")))
    assert await client.feeds() == []
    feed_id = await client.subscribe(url)
    assert await client.subscribe(url) is None
    assert await client.subscribe(publisher.url("/missing")) is None

    await client.rename(feed_id, "Locks & weirs")
    await client.move(ServerFeed(feed_id, url), "Water › Canals & co/op")
    (feed,) = await client.feeds()
    assert (feed.id, feed.url, feed.title, feed.folder_name) == (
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


@pytest.mark.parametrize("per_page", [2, 10])
async def test_more_ids_than_the_limit_are_refused(http, freshrss, publisher, monkeypatch, per_page):
    monkeypatch.setattr(client_module, "IDS_PER_PAGE", per_page)
    client = await client_for(http, freshrss)
    await client.subscribe(publisher.serve("/feed", rss(*(item(f"Tide {n}") for n in range(5)))))
    monkeypatch.setattr(client_module, "MOST_IDS", 5)
    assert len(await client.all_ids()) == 5
    monkeypatch.setattr(client_module, "MOST_IDS", 4)
    with pytest.raises(TowpathError, match="limit of 4 items"):
        await client.all_ids()


async def test_a_refused_token_is_replaced_once(http, account):
    stale, sessions = Session(account.api_url, account.user, "stale/0"), []

    async def password():
        return account.password

    async def remember(session):
        sessions.append(session)

    client = ReaderClient(http, stale, password, remember)
    await client.mark(["0" * 15 + "1"], ItemState.READ, False)
    assert await client.feeds() == []
    assert sessions == [client.session] != [stale]
    with pytest.raises(TowpathError, match="Connect again"):
        await ReaderClient(http, stale).feeds()


async def test_a_stale_write_token_is_fetched_again_and_comes_first(http, freshrss):
    client = await client_for(http, freshrss)
    await client.mark(["1"], ItemState.READ, True)
    freshrss.write_token = "newer"
    await client.mark([f"{n:016x}" for n in range(300)], ItemState.READ, True)
    forms = [parse_qsl(asked.body.decode()) for asked in freshrss.server.requests[-2:]]
    assert [[name for name, _value in form] for form in forms] == [
        ["T", "a", *"i" * 250],
        ["T", "a", *"i" * 50],
    ]
    assert forms[1][0] == ("T", "newer")


@pytest.mark.parametrize(
    "reply",
    [
        Reply("[]"),
        Reply("{}"),
        Reply('{"itemRefs": {}, "subscriptions": "", "items": 0}'),
        Reply('{"itemRefs": [{"id": "1"}], "continuation": "again"}'),
        Reply("<html>Sign in to the Wi-Fi</html>"),
        Reply(status=400),
        Reply(status=307, headers={"Location": "/elsewhere"}),
    ],
)
async def test_a_strange_answer_is_an_error_and_never_an_empty_list(http, publisher, reply):
    publisher.serve("/reader/api/0/token", "T")
    for path in ("subscription/list", "stream/items/ids", "stream/items/contents", "edit-tag"):
        publisher.serve(f"/reader/api/0/{path}", lambda asked: reply)
    client = ReaderClient(http, Session(publisher.url(""), "ada", "token"))
    for call in (
        client.feeds(),
        client.starred_ids(),
        client.items(["1"]),
        client.mark(["1"], ItemState.READ, True),
    ):
        with pytest.raises(TowpathError):
            await call
    assert not publisher.asked("/elsewhere")


async def test_a_token_is_not_sent_in_the_clear_to_a_public_address(http, freshrss):
    session = Session(freshrss.server.url("/api/greader.php", host="sync.test"), "ada", freshrss.token)
    with pytest.raises(TowpathError, match="needs an https address"):
        await ReaderClient(http, session).feeds()
    assert freshrss.server.requests == []
