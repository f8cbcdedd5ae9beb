import pytest

from tests.support.feeds import item, rss
from tests.support.libraries import follow, subscribe, titles
from tests.support.waiting import eventually
from towpath.model.errors import ErrorKind


@pytest.fixture
async def urls(library, publisher, clock):
    """Three public feeds that have worked, and are due again."""
    urls = [publisher.serve(f"/{name}", rss(), host=f"{name}.test") for name in "abc"]
    await follow(library, *urls)
    clock.advance(hours=2)
    return urls


async def troubles(library):
    return [feed.error_kind for feed in await library.subscriptions.all()]


async def test_being_offline_marks_no_feed_as_broken(library, urls, resolver):
    resolver.offline = True
    assert (await library.poller.refresh()).offline == 3
    assert await troubles(library) == [None] * 3
    assert library.poller.progress.offline
    resolver.offline = False
    assert (await library.poller.refresh()).checked == 3
    assert not library.poller.progress.offline


@pytest.mark.parametrize("checked", [1, 3])
async def test_nor_where_the_system_then_calls_every_name_unknown(library, urls, resolver, checked):
    resolver.unknown = {"a.test", "b.test", "c.test"}
    feed_ids = [feed.id for feed in await library.subscriptions.all()][:checked]
    assert (await library.poller.refresh(feed_ids=feed_ids)).offline == checked
    assert await troubles(library) == [None] * 3


@pytest.mark.parametrize("alone", [True, False])
async def test_a_dead_host_is_its_feeds_own_trouble(library, urls, resolver, alone):
    resolver.unknown = {"a.test"}
    dead = await library.subscriptions.at(urls[0])
    await library.poller.refresh(feed_ids=[dead.id] if alone else None)
    assert await troubles(library) == [ErrorKind.NO_SUCH_HOST, None, None]


@pytest.mark.parametrize("told", [True, False])
async def test_the_return_of_the_network_catches_up(library, publisher, resolver, clock, told):
    resolver.offline = True
    await subscribe(library, publisher.serve("/", rss(item("Back")), host="a.test"))
    library.start()
    await eventually(lambda: library.poller.progress.offline and clock.alarms)
    resolver.offline = False
    if told:
        library.catch_up()
    else:
        clock.advance(seconds=20)
    assert await eventually(lambda: titles(library)) == ["Back"]


async def test_while_offline_only_a_few_feeds_try_and_the_rest_follow_them(
    library, publisher, resolver, clock
):
    resolver.offline = True
    await subscribe(
        library, *(publisher.serve(f"/{n}", rss(item(str(n))), host=f"h{n}.test") for n in range(20))
    )
    library.start()
    await eventually(lambda: library.poller.progress.offline and clock.alarms)
    resolver.asked.clear()
    clock.advance(seconds=20)
    await eventually(lambda: resolver.asked and not library.poller.progress.busy)
    assert len(resolver.asked) == 3
    resolver.offline = False
    clock.advance(seconds=20)
    await eventually(lambda: len(publisher.requests) == 20)


async def test_a_hotels_sign_in_page_marks_no_feed_as_broken(library, urls, publisher):
    portal = publisher.serve("/portal", "<html><p>Sign in</p></html>", headers={"Content-Type": "text/html"})
    for name in "abc":
        publisher.redirect(f"/{name}", portal.replace("127.0.0.1", "hotel.test"), 302)
    first = await library.subscriptions.at(urls[0])
    assert (await library.poller.refresh(feed_ids=[first.id])).offline == 1
    assert (await library.poller.refresh()).offline == 3
    assert await troubles(library) == [None] * 3


async def test_a_feed_that_is_known_to_be_dead_troubles_no_other_server(library, urls, resolver, publisher):
    resolver.unknown = {"a.test"}
    dead = await library.subscriptions.at(urls[0])
    await library.poller.refresh(feed_ids=[dead.id])
    publisher.requests.clear()
    await library.poller.refresh(feed_ids=[dead.id])
    assert publisher.requests == []
