import pytest

from tests.support.libraries import follow, stories
from tests.support.synced import serve_feed, start_syncing, story_named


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
