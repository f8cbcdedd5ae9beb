import logging

import pytest

from tests.support.errors import raises
from tests.support.feeds import item, link, rss
from tests.support.keyrings import working_keyring
from tests.support.libraries import check, follow, read_stored, subscribe, titles
from tests.support.publisher import behind_basic
from towpath.model.documents import ListedFeed, OpmlList
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.feeds import Credentials
from towpath.store.feeds import push

MEMBERS = behind_basic("ann", "sesame", rss(item("Inside")))


def on_disk(library):
    return b"".join(file.read_bytes() for file in library.profile.data.rglob("*") if file.is_file())


async def test_a_password_goes_to_the_keyring_and_nowhere_else(open_library, publisher, caplog):
    caplog.set_level(logging.DEBUG)
    with working_keyring() as keyring:
        library = await open_library()
        [found] = await library.discovery.find(publisher.serve("/", MEMBERS, host="ann:sesame@127.0.0.1"))
        subscribed = await library.discovery.subscribe(found)
        assert (subscribed.feed.url, subscribed.password_not_kept) == (publisher.url("/"), False)
        assert (await check(await open_library(), subscribed.feed)).error is None
        everything = on_disk(library) + await library.opml.export() + f"{caplog.text}{found}".encode()
        assert b"sesame" not in everything

        undo = await library.subscriptions.unsubscribe([subscribed.feed.id])
        assert keyring.entries == {}
        await undo()
        assert (await check(await open_library(), subscribed.feed)).error is None


async def test_with_no_keyring_it_lasts_until_exit(open_library, publisher):
    library, url = await open_library(), publisher.serve("/", MEMBERS)
    with raises(ErrorKind.NEEDS_PASSWORD):
        await library.discovery.find(url)
    subscribed = await library.discovery.subscribe(
        (await library.discovery.find(url, Credentials("ann", "sesame")))[0]
    )
    assert subscribed.password_not_kept
    assert (await check(library, subscribed.feed)).error is None
    assert (await check(await open_library(), subscribed.feed)).error_kind is ErrorKind.NEEDS_PASSWORD


async def test_a_feed_that_moves_to_another_origin_leaves_its_password_behind(library, publisher):
    feed = await follow(library, publisher.serve("/", MEMBERS, host="ann:sesame@old.test"))
    assert await titles(library) == ["Inside"]
    publisher.redirect("/", publisher.serve("/new", rss(), host="new.test"))
    await library.subscriptions.moves.accept(feed.id, (await check(library, feed)).moving_to)
    assert "new.test" in (await check(library, feed)).url
    publisher.serve("/new", MEMBERS)
    assert (await check(library, feed)).error_kind is ErrorKind.NEEDS_PASSWORD
    assert not any(asked.headers["Authorization"] for asked in publisher.asked("/new"))


async def test_a_proxys_password_is_kept_the_same_way(open_library, publisher):
    with working_keyring():
        library = await open_library()
        await library.settings.change(proxy=f"ann:ses%40me@127.0.0.1:{publisher.port}")
        restarted = await open_library()
    await follow(restarted, "http://news.test/feed")
    assert publisher.requests[0].headers["Proxy-Authorization"] == "Basic YW5uOnNlc0BtZQ=="
    assert restarted.settings.preferences.proxy == publisher.url("")
    assert b"ses%40me" not in on_disk(library)


async def test_nor_is_a_socks_proxys_password_stored(library):
    await library.settings.change(proxy="socks://ann:sesame@proxy.test:1080")
    assert library.settings.preferences.proxy == "socks5://proxy.test:1080"
    assert not library.settings.proxy_password_kept
    assert b"sesame" not in on_disk(library)
    with raises(ErrorKind.PROXY):
        await library.settings.change(proxy="not a proxy")


async def test_a_mistyped_password_is_not_taken_for_an_address_or_shown(library):
    for attempt in (
        library.discovery.find("http://ann:2024#sesame@news.test/"),
        library.imports.read("ann:sesame@a.test/l"),
    ):
        with pytest.raises(TowpathError) as caught:
            await attempt
        assert caught.value.kind in (ErrorKind.BAD_URL, ErrorKind.FILE)
        assert "sesame" not in str(caught.value)


async def test_typing_an_address_that_a_public_list_named_makes_it_the_users_own(library, publisher):
    url = publisher.serve("/", rss())
    await library.opml.subscribe(OpmlList((ListedFeed(url),), may_reach_private_network=False))
    subscribed = await library.discovery.subscribe((await library.discovery.find(url))[0])
    assert (await check(library, subscribed.feed)).error is None


async def test_a_feed_that_had_a_password_is_not_named_to_a_relay_when_it_comes_back(library, publisher):
    members = behind_basic("ann", "sesame", rss(head=link("hub", "http://hub.test/")))
    feed = await follow(library, publisher.serve("/", members, host="ann:sesame@news.test"))
    await library.subscriptions.unsubscribe([feed.id])
    await subscribe(library, feed.url)
    assert await read_stored(library, push.wanted, to_private_network=True) == []
