"""Parsing only the entries that are new must give the same stories as parsing them all."""

from dataclasses import replace

import pytest

from tests.support.clock import START
from tests.support.feeds import item, rss
from tests.support.libraries import follow, read_stored, stories, subscribe
from tests.support.shared import corpus_files
from towpath.intake import jobs
from towpath.intake.ingest import Arrival, ingest
from towpath.store.feeds import schedule


async def everything(library):
    stored = await stories(library)
    return stored, await library.stories.bodies(story.id for story in stored)


@pytest.mark.parametrize(("path", "expected"), corpus_files("feeds"))
async def test_on_the_corpus(open_library, path, expected):
    def parse(known=()):
        return jobs.parse_feed(path.read_bytes(), "http://a.test/", None, known=known, accept_cut_off=True)

    whole, results = parse(), []
    # As the feed was before: without its first entry and without every third.
    earlier = replace(whole, entries=tuple(each for index, each in enumerate(whole.entries) if index % 3))
    for fast in (False, True):
        library = await open_library(f"profile-{fast}")
        feed, write = await subscribe(library, "http://a.test/"), library._services.db.write
        before = await write(ingest, feed, earlier, Arrival.POLL, START)
        unparsed = before.stories if fast else {}
        document = parse(unparsed) if fast else whole
        assert len(document.entries) <= len(whole.entries) - len(unparsed)
        await write(ingest, replace(feed, fetched_at=START), document, Arrival.POLL, START, unparsed)
        results.append(await everything(library))
    assert results[0] == results[1]


async def test_a_poll_leaves_what_lets_the_next_skip_unchanged_entries(library, publisher):
    feed = await follow(library, publisher.serve("/", rss(item("A"), item("B"))))
    known = (await read_stored(library, schedule.state, feed.id)).stories
    document = jobs.parse_feed(
        rss(item("C"), item("A", text="Edited"), item("B")), feed.url, None, known=known
    )
    assert [entry.title for entry in document.entries] == ["C", "A"]
