"""Hanging feeds delay no others, and no two processes check one feed at once."""

import asyncio
import threading

import pytest

from tests.support.feeds import item, rss
from tests.support.libraries import subscribe, titles
from tests.support.publisher import Reply
from tests.support.waiting import eventually
from towpath.intake.polling import poller


@pytest.fixture(autouse=True)
def short_wait(monkeypatch):
    monkeypatch.setattr(poller, "OTHER_PROCESS_SECONDS", 0.05)


def held(publisher, path, release):
    def route(asked):
        release.wait()
        return Reply(rss(item(path)))

    return publisher.serve(path, route)


@pytest.fixture
async def watch(library, publisher):
    """A running library in which two feeds hang, with two more and a healthy one queued behind them."""
    hanging = [held(publisher, f"/hang{n}", publisher.closing) for n in range(4)]
    await subscribe(library, *hanging, publisher.serve("/healthy", rss(item("Healthy"))))
    library.start()
    await eventually(lambda: len(publisher.requests) == 2)
    return library


@pytest.mark.parametrize("same_process", [False, True])
async def test_a_named_feed_does_not_wait_for_hanging_ones(watch, open_library, publisher, same_process):
    library = watch if same_process else await open_library()
    healthy = await library.subscriptions.at(publisher.url("/healthy"))
    assert (await library.poller.refresh(feed_ids=[healthy.id])).new_stories == 1
    assert len(publisher.requests) == 3
    assert not any(feed.failures for feed in await library.subscriptions.all())

    publisher.closing.set()
    await eventually(lambda: not watch.progress.busy)
    assert len(publisher.asked("/healthy")) == 1


async def test_a_full_refresh_leaves_a_busy_host_to_the_other_process(
    watch, open_library, publisher, make_publisher
):
    command = await open_library()
    await subscribe(command, make_publisher().serve("/", rss(item("Elsewhere"))))
    assert (await command.poller.refresh()).elsewhere >= 5
    await eventually(lambda: titles(command))
    assert await titles(command) == ["Elsewhere"]
    assert len(publisher.requests) == 2
    assert not any(feed.failures for feed in await command.subscriptions.all())


async def test_a_forced_refresh_passes_over_only_the_busy_feeds(library, open_library, publisher):
    hanging = [held(publisher, f"/hang{n}", publisher.closing) for n in range(2)]
    await subscribe(library, *hanging, publisher.serve("/healthy", rss(item("Healthy"))))
    library.start()
    await eventually(lambda: len(publisher.requests) == 2)
    done = await (await open_library()).poller.refresh(force=True)
    assert (done.new_stories, done.elsewhere) == (1, 2)


async def test_two_processes_take_turns_at_one_feed(library, open_library, publisher, make_publisher):
    release, other = threading.Event(), await open_library()
    feed = await subscribe(library, held(publisher, "/slow", release))
    healthy = await subscribe(library, make_publisher().serve("/", rss()))
    first = asyncio.create_task(library.poller.refresh(feed_ids=[feed.id]))
    await eventually(lambda: publisher.requests)
    second = asyncio.create_task(other.poller.refresh(feed_ids=[feed.id, healthy.id]))
    await eventually(lambda: other.progress.done)
    assert len(publisher.requests) == 1
    release.set()
    assert [(await each).new_stories for each in (first, second)] == [1, 0]
    assert await titles(library) == ["/slow"]


async def test_a_lock_file_exists_only_during_a_check(library, publisher):
    counts = []

    def route(asked):
        counts.append((len(list(library.profile.run.glob("feed-*"))), len(publisher.requests)))
        return Reply(rss())

    await subscribe(library, *(publisher.serve(f"/{n}", route) for n in range(12)))
    await library.poller.refresh()
    # The host's other request may be on its way.
    assert len(counts) == 12 and all(1 <= locks <= requests + 1 for locks, requests in counts)
    assert not list(library.profile.run.glob("feed-*"))
