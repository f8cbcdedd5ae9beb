import pytest

from tests.support.feeds import item, rss
from tests.support.libraries import check, follow, stories, subscribe
from tests.support.publisher import behind_basic
from tests.support.synced import serve_feed, start_syncing, story_named
from towpath.model.feeds import Credentials


@pytest.mark.parametrize("syncs_meanwhile", [True, False])
async def test_marks_return_to_a_server_that_drops_a_feed_and_gets_it_again(
    library, account, phone, publisher, clock, syncs_meanwhile
):
    url = serve_feed(publisher, clock, "Harbour", "Low tide", "High tide")
    await follow(library, url, serve_feed(publisher, clock, "Town", "Market"))
    await start_syncing(library, account)
    phone.mark("Low tide", starred=True)
    phone.mark("High tide", read=True)
    await library.sync.run()

    phone.unsubscribe(url)
    if syncs_meanwhile:
        await library.sync.run()
        assert len(await library.subscriptions.all()) == 1
    clock.advance(hours=25)
    phone.subscribe(url)
    await library.sync.run()

    assert sorted(each.title for each in await stories(library)) == ["High tide", "Low tide", "Market"]
    assert (await story_named(library, "Low tide")).starred and (await story_named(library, "High tide")).seen
    assert phone.items()["Low tide"].starred and phone.items()["High tide"].read


@pytest.mark.parametrize("account", ["freshrss"], indirect=True)
async def test_a_feed_that_the_server_drops_keeps_its_password(library, account, phone, publisher, clock):
    url = serve_feed(publisher, clock, "Members", "Welcome")
    feed = await follow(library, url, serve_feed(publisher, clock, "Town", "Market"))
    await start_syncing(library, account)
    await library.subscriptions.set_credentials(feed.id, Credentials("ann", "sesame"))
    publisher.serve("/Members", behind_basic("ann", "sesame", rss(item("Inside"))))

    phone.unsubscribe(url)
    await library.sync.run()
    assert len(await library.subscriptions.all()) == 1

    await check(library, await subscribe(library, url))
    assert "Inside" in [each.title for each in await stories(library)]
