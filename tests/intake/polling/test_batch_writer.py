import asyncio
import threading

import pytest

from tests.support.feeds import item, rss
from tests.support.libraries import follow, subscribe, titles
from towpath.intake.polling import batch_writer as module
from towpath.intake.polling.batch_writer import MOST_ENTRIES, BatchWriter
from towpath.model.rules import RuleKind
from towpath.model.stories import View
from towpath.store.db import settings


@pytest.fixture
def db(library):
    return library._services.db


@pytest.fixture
def commits(library, monkeypatch):
    monkeypatch.setattr(module, "WAIT_SECONDS", 3600)
    return BatchWriter(library._services)


def put(name, then=lambda db: None):
    def work(db, unindexed):
        settings.put(db, name, True)
        then(db)
        return name

    return work


def visits(commits, *works, entries=0):
    async def check(work):
        with commits.expecting():
            await asyncio.sleep(0)  # Every check starts before any is ready.
            return await commits.write(work, entries)

    return [asyncio.create_task(check(work)) for work in works]


async def stored(db, names):
    return "".join([name for name in names if await db.read(settings.get, name)])


@pytest.mark.parametrize(("entries", "transactions"), [(0, 1), (MOST_ENTRIES // 2, 2), (MOST_ENTRIES, 4)])
async def test_feeds_share_a_transaction_up_to_a_size(commits, db, entries, transactions):
    assert await asyncio.gather(*visits(commits, *map(put, "abcd"), entries=entries)) == list("abcd")
    assert (db.writes, await stored(db, "abcd")) == (transactions, "abcd")


async def test_a_feed_that_hangs_holds_up_no_other(commits, monkeypatch):
    monkeypatch.setattr(module, "WAIT_SECONDS", 0)
    with commits.expecting():
        assert await asyncio.gather(*visits(commits, put("a"))) == ["a"]


async def test_one_failure_is_rolled_back_alone(commits, db):
    a, b, c = visits(commits, put("a"), put("b", lambda db: 1 / 0), put("c"))
    with pytest.raises(ZeroDivisionError):
        await b
    assert (await a, await c, await stored(db, "abc")) == ("a", "c", "ac")


async def test_cancelling_one_leaves_the_rest(commits, db):
    begun, cancelled = threading.Event(), threading.Event()
    a, b = visits(commits, put("a", lambda db: (begun.set(), cancelled.wait())), put("b"))
    await asyncio.to_thread(begun.wait)
    a.cancel()
    await asyncio.wait([a])
    cancelled.set()
    assert (await b, await stored(db, "b")) == ("b", "b")


async def test_cancelling_all_rolls_back_at_once(commits, db):
    begun = threading.Event()
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n"
    tasks = visits(commits, put("a"), put("b", lambda db: (begun.set(), db.execute(endless))))
    await asyncio.to_thread(begun.wait)
    for task in tasks:
        task.cancel()
    await db.write(settings.put, "c", True)
    assert await stored(db, "abc") == "c"


async def test_stories_stored_together_are_searched_and_muted(library, make_publisher):
    def serve(publisher, name):
        return publisher.serve("/feed", rss(item(f"{name} heron"), item(f"{name} coot")))

    await follow(library, serve(make_publisher(), "a"))
    await library.rules.add(RuleKind.MUTE, "coot")
    await subscribe(library, *(serve(make_publisher(), name) for name in "bcd"))
    await library.poller.refresh()
    assert sorted(await titles(library)) == [f"{name} heron" for name in "abcd"]
    assert await titles(library, View(query="c heron")) == ["c heron"]
