"""A change to the search words rebuilds the index, while the library goes on being used."""

import asyncio
import subprocess
import sys

import pytest

from tests.support.clock import START
from tests.support.commands import Towpath
from tests.support.feeds import item, rss
from tests.support.libraries import check, follow, stories, titles
from tests.support.stores import assert_sound, look
from tests.support.waiting import eventually
from towpath.logic.search import search_text
from towpath.model.rules import RuleKind
from towpath.model.stories import View
from towpath.store.search import derived_versions, index, term_hits
from towpath.store.stories import mutations

COUNT = 12


def lock(n, text="Þorn"):
    return item(f"Lock {n}", START, text=f"{text} {'gossip' if n % 2 else 'news'} number {n}.")


async def found(library, query="", **view):
    return sorted(int(title.split()[1]) for title in await titles(library, View(query=query, **view)))


@pytest.fixture
async def outdated(library, publisher, monkeypatch):
    """A feed whose odd stories are muted, in a library indexed by a version that read þ as "th"."""
    monkeypatch.setattr(derived_versions, "STORIES_AT_ONCE", 4)
    feed = await follow(library, publisher.serve("/", rss(*map(lock, range(COUNT)))))
    normalise = search_text.normalise
    with monkeypatch.context() as earlier:
        earlier.setattr(search_text, "normalise", lambda text: normalise(text).replace("þ", "th"))
        earlier.setattr(index, "INDEX", index.INDEX._replace(version=0))
        await library.rules.add(RuleKind.MUTE, '"þorn gossip"')
        await library.rebuilds.rebuild_index()
        assert await found(library, "thorn") == list(range(0, COUNT, 2))
    term_hits._decoded.cache_clear()
    assert await found(library, "þorn") == []
    return feed


async def test_the_index_is_rebuilt_in_the_background(library, outdated):
    assert not await library.rebuilds.index_is_complete()
    library.start()
    await eventually(library.rebuilds.index_is_complete)
    assert await found(library, "þorn") == list(range(0, COUNT, 2))
    assert await found(library, "thorn") == []
    assert_sound(library.profile.database)


@pytest.mark.parametrize("batches", range(4))
async def test_stories_come_change_and_go_during_a_rebuild(library, outdated, publisher, batches):
    db, odd = library._services.db, list(range(1, COUNT, 2))
    if batches:
        await db.write(index.start_rebuild)
    for _ in range(batches - 1):
        assert await db.write(index.rebuild_some)
        assert await found(library, muted=True) == odd
    ids = {story.title: story.id for story in await stories(library)}
    await db.write(mutations.forget, [ids["Lock 0"], ids["Lock 10"]])
    edited = [lock(n, "Edited þorn") for n in (1, 2, 8, 11)]
    publisher.serve("/", rss(lock(20), lock(21), *edited))
    await check(library, outdated)
    assert await found(library, muted=True) == [*odd, 21]
    assert not await library.rebuilds.index_is_complete()
    await library.rules.add(RuleKind.MUTE, '"number 6"')
    await library.rebuilds.finish()
    assert await found(library, "þorn") == [2, 4, 8, 20]
    assert await found(library, "edited") == [2, 8]
    assert_sound(library.profile.database)


KILLED_IN_THE_SECOND_BATCH = """
import os, sys
from towpath.__main__ import main
from towpath.store.search import derived_versions, term_hits

derived_versions.STORIES_AT_ONCE, batches, record = 4, [], term_hits.record

def record_or_die(db, stories):
    batches.append(record(db, stories))
    if len(batches) == 2:
        os._exit(9)

term_hits.record = record_or_die
main()
"""


async def test_a_rebuild_carries_on_after_a_kill(library, outdated):
    folder = Towpath(library.profile.data).command[-2:]
    command = [sys.executable, "-c", KILLED_IN_THE_SECOND_BATCH, *folder, "reindex"]
    assert (await asyncio.to_thread(subprocess.run, command)).returncode == 9
    assert (await found(library, "þorn"), await library.rebuilds.index_is_complete()) == ([0, 2], False)
    assert await found(library, muted=True) == list(range(1, COUNT, 2))
    writes = library._services.db.writes
    await library.rebuilds.finish_index()
    assert library._services.db.writes - writes == 4  # the start, the two batches left, and the end
    assert await found(library, "þorn") == list(range(0, COUNT, 2))
    assert_sound(library.profile.database)


async def test_two_libraries_on_one_profile_share_a_rebuild(library, outdated, open_library):
    other = await open_library()
    await asyncio.gather(library.rebuilds.finish(), other.rebuilds.finish())
    assert await found(other, "þorn") == list(range(0, COUNT, 2))
    assert_sound(library.profile.database)


async def test_a_command_finishes_the_rebuild_before_it_searches(library, outdated):
    done = await asyncio.to_thread(Towpath(library.profile.data), "river", "þorn", "--json")
    assert "Rebuilding the search index" in done.stderr
    assert len(done.stdout.splitlines()) == COUNT // 2


async def test_outdated_keys_of_duplicates_are_made_again(library, publisher):
    story = item("Bridge", START, link="https://paper.invalid/2026/bridge-turns-again")
    await follow(library, publisher.serve("/a", rss(story)))
    look(library.profile.database, "UPDATE twin_keys SET key = ~key")
    look(library.profile.database, "UPDATE derived SET version = 0 WHERE name = 'twin_keys'")
    await library.rebuilds.finish()
    await follow(library, publisher.serve("/b", rss(story)))
    assert await titles(library, View()) == ["Bridge"]
