"""Firehoses, from a stream on loopback to the river."""

import asyncio
import json
from dataclasses import replace
from datetime import timedelta
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from tests.support.clock import START
from tests.support.commands import Towpath
from tests.support.errors import raises
from tests.support.feeds import item, rss
from tests.support.firehose import Firehose, marker, post
from tests.support.libraries import follow, stories, subscribe, titles
from tests.support.waiting import eventually
from towpath.intake.firehose.connection import filter_entries
from towpath.intake.ingest import Arrival, ingest
from towpath.logic.prepared_entries import PreparedDocument
from towpath.logic.search import query
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.feeds import FeedKind
from towpath.model.health import Gap
from towpath.model.stories import View
from towpath.store.feeds import firehoses
from towpath.store.views import firehose_filter
from towpath.store.views.selection import Selection

T = 1_781_092_800


@pytest.fixture
def firehose(publisher):
    return Firehose(publisher)


async def connect(library, firehose, text):
    [found] = await library.discovery.find(firehose.url)
    feed = (await library.discovery.subscribe(found, filter_=text)).feed
    library.start()
    await eventually(lambda: len(firehose.connections) == 2)
    return feed


async def send(library, feed, firehose, *parts, time):
    """Returns once all of it has been dealt with."""

    async def passed():
        return (await library._services.db.read(firehoses.cursor, feed.id)).marker == time

    firehose.send(*parts, marker(time))
    await eventually(passed)


async def reconnected(firehose, clock):
    count = len(firehose.connections)
    firehose.hang_up()
    await eventually(lambda: clock.advance(seconds=0.1) or len(firehose.connections) > count)


async def health(library):
    [only] = await library.subscriptions.health()
    return only


async def test_only_what_matches_is_stored_and_it_is_never_polled(library, firehose):
    feed = await connect(library, firehose, "lock -gate")
    await send(
        library, feed, firehose, post("Lock one"), post("Weir"), post("Lock gate"), post("Lock two"), time=T
    )
    assert [(each.title, each.author, each.history) for each in await stories(library)] == [
        ("Lock two", "A blog", False),
        ("Lock one", "A blog", False),
    ]
    await library.poller.refresh(force=True)
    await library.poller.refresh(feed_ids=[feed.id])
    assert (len(firehose.connections), (await health(library)).gap) == (2, None)


@pytest.mark.parametrize("unit", [1, 1000], ids=["seconds", "milliseconds"])
async def test_a_restart_resumes_from_the_marker_without_duplicates(library, open_library, firehose, unit):
    feed = await connect(library, firehose, "")
    firehose.send(post("A"), marker(T * unit), post("B"))

    async def both_stored():
        return len(await titles(library)) == 2

    await eventually(both_stored)
    await library.close()
    library = await open_library()
    library.start()
    await eventually(lambda: len(firehose.connections) == 3)
    assert firehose.queries[-1] == f"since={T * unit}"
    await send(library, feed, firehose, marker(T * unit), post("B"), post("C"), time=(T + 1) * unit)
    assert (await titles(library), (await health(library)).gap) == (["C", "B", "A"], None)


async def test_two_revisions_in_one_batch_are_one_story(library, firehose):
    feed = await connect(library, firehose, "")
    await send(library, feed, firehose, post("Draft", slug="a"), post("Final", slug="a"), time=T)
    assert await titles(library) == ["Final"]


@pytest.fixture
def first_batch_waits(library, monkeypatch):
    """Until the second has gone as far as it can. Then it raises whatever has been put in the list."""
    run, second_done = library._services.workers.run, asyncio.Event()
    batches = SimpleNamespace(begun=0, failures=[])

    async def overtaken(job, *args):
        if job is not filter_entries:
            return await run(job, *args)
        batches.begun += 1
        is_first = batches.begun == 1
        result = await run(job, *args)
        if is_first:
            await second_done.wait()
            # Writes take turns, so one that the second has asked for is done before the last of these.
            for _turn in range(10):
                await library._services.db.write(lambda db: None)
            if batches.failures:
                raise batches.failures[0]
        second_done.set()
        return result

    monkeypatch.setattr(library._services.workers, "run", overtaken)
    return batches


async def test_batches_are_stored_in_the_streams_order(library, firehose, first_batch_waits):
    feed = await connect(library, firehose, "")
    firehose.send(post("First"))
    await eventually(lambda: first_batch_waits.begun)
    await send(library, feed, firehose, post("Second"), time=T)
    assert await titles(library) == ["Second", "First"]


async def test_the_marker_never_passes_a_batch_that_failed(library, firehose, clock, first_batch_waits):
    feed = await connect(library, firehose, "")
    await send(library, feed, firehose, time=T)
    first_batch_waits.failures.append(TowpathError(ErrorKind.INTERNAL, "The worker died."))
    firehose.send(post("First"))
    await eventually(lambda: first_batch_waits.begun)
    firehose.send(post("Second"), marker(T + 1))
    await eventually(lambda: clock.advance(seconds=0.1) or len(firehose.connections) == 3)
    assert (firehose.queries[-1], await titles(library)) == (f"since={T}", [])


async def test_a_stream_of_many_full_batches_arrives_whole_and_in_order(library, firehose, monkeypatch):
    monkeypatch.setattr("towpath.intake.firehose.connection.BATCH_BYTES", 4000)
    feed = await connect(library, firehose, "-weir")
    names = [f"{'Weir' if n % 20 else 'Lock'} {n}" for n in range(600)]
    await send(library, feed, firehose, *map(post, names), time=T)
    assert await titles(library) == names[::20][::-1]


async def test_what_the_server_dropped_shows_in_health_for_a_day(library, firehose, clock):
    feed = await connect(library, firehose, "")
    await send(
        library, feed, firehose, b'<sorryTooSlow youMissed="41"/>', post("Cut")[:150], post("A"), time=T
    )
    report = await health(library)
    assert (report.gap, await titles(library)) == (Gap(START, 42, 0), ["A"])
    assert "42 entries were missed" in report.last_event
    clock.advance(days=1)
    assert (await health(library)).gap is None


@pytest.mark.parametrize(
    ("away", "replay_from", "lost"), [(20, 0, 0), (90, 0, 0), (90, 30, 30), (1, 600, 600)]
)
async def test_a_replay_that_begins_too_late_is_a_gap(library, firehose, clock, away, replay_from, lost):
    feed = await connect(library, firehose, "")
    await send(library, feed, firehose, time=T)
    clock.advance(seconds=away)
    await reconnected(firehose, clock)
    await send(library, feed, firehose, marker(T + replay_from), time=T + replay_from + 1)
    report = await health(library)
    assert (report.gap.seconds if report.gap else 0, "gap" in report.last_event) == (lost, bool(lost))


async def test_a_failure_is_shown_and_tried_again(library, firehose, publisher, clock):
    feed = await connect(library, firehose, "")
    await send(library, feed, firehose, time=T)
    working = publisher.routes.pop("/atom-stream.xml")
    firehose.hang_up()

    async def failed():
        clock.advance(seconds=0.1)
        return (await health(library)).feed.error_kind is ErrorKind.NOT_FOUND

    await eventually(failed)
    publisher.routes["/atom-stream.xml"] = working
    await eventually(lambda: clock.advance(seconds=0.1) or len(firehose.connections) == 3)
    await send(library, feed, firehose, time=T + 1)
    assert (await health(library)).feed.error_kind is None


async def test_a_new_filter_from_another_process_is_taken_up(library, open_library, firehose):
    feed = await connect(library, firehose, "lock")
    await (await open_library()).subscriptions.configure([feed.id], filter="weir")
    await eventually(lambda: len(firehose.connections) == 3)
    await send(library, feed, firehose, post("Lock"), post("Weir"), time=T)
    assert await titles(library) == ["Weir"]


async def test_an_imported_firehose_waits_for_a_filter(library, firehose, publisher):
    feed = await follow(library, firehose.url)
    assert feed.error_kind is ErrorKind.FIREHOSE
    await library.subscriptions.configure([feed.id], filter="lock")
    assert (await health(library)).feed.error_kind is None
    ordinary = await follow(library, publisher.serve("/feed", rss(item("A"))))
    with raises(ErrorKind.NOT_POSSIBLE, "Only a firehose"):
        await library.subscriptions.configure([ordinary.id], filter="lock")


async def test_an_imported_firehose_counts_as_subscribed_only_with_a_filter(library, firehose):
    await follow(library, firehose.url)
    [found] = await library.discovery.find(firehose.url)
    assert (found.kind, found.subscribed) == (FeedKind.FIREHOSE, False)
    with raises(ErrorKind.FIREHOSE, "needs a filter"):
        await library.discovery.subscribe(found)
    await library.discovery.subscribe(found, filter_="lock")
    assert [each.subscribed for each in await library.discovery.find(firehose.url)] == [True]


async def test_a_firehose_that_a_page_links_to_comes_after_its_ordinary_feeds(library, firehose, publisher):
    urls = [firehose.url, publisher.serve("/feed", rss(item("A")))]
    links = "".join(f'<link rel="alternate" type="application/atom+xml" href="{url}">' for url in urls)
    found = await library.discovery.find(publisher.serve("/", f"<html><head>{links}</head></html>".encode()))
    assert [(each.url, each.kind) for each in found] == [
        (urls[1], FeedKind.FEED),
        (urls[0], FeedKind.FIREHOSE),
    ]


def test_the_commands_from_add_through_export_to_watch(tmp_path, firehose):
    first, second = Towpath(tmp_path / "first"), Towpath(tmp_path / "second")
    text = 'title:"Café lock" OR <weir>'
    assert "--filter" in first("add", firehose.url, status=1).stderr
    first("add", firehose.url, "--filter", text, "--private")
    first("export", tmp_path / "list.opml")
    second("import", tmp_path / "list.opml")
    [record] = second.records("feeds")
    assert (record["filter"], record["private"], record["next_check"]) == (text, True, None)
    firehose.opening += marker(T) + post("Other") + post("Cafe lock")
    with second.start("watch", "--json") as watching:
        try:
            assert json.loads(watching.stdout.readline())["title"] == "Cafe lock"
        finally:
            watching.terminate()


WORDS = [
    "lock",
    "Locks",
    "café",
    "cafe",
    "東京",
    "京",
    "C++",
    "c",
    "amp",
    "youtube",
    "🙂",
    "lo",
    "ck",
    "øre",
    "copy",
]
MARKUP = [
    " ",
    " ",
    "-",
    "<b>",
    "</b>",
    "<p>",
    "<script>x</script>",
    "<!-- -->",
    "&amp;",
    "&copy=",
    "&#108;ock",
]
MARKUP += ["caf&eacute;", "&nbsp", "\u0301", "\xad", "cafÃ©", "<iframe src='//youtube.com/embed/a'></iframe>"]
MARKUP += ["<img src='/a.jpg' width=600 height=400>", "<video src='/v'></video>", "&amp;#108;ock", "ｌock"]
EXTRAS = ["<category term='lock'/>", "<author><name>Café</name></author>"]
EXTRAS += ["<published>2020-05-05T00:00:00Z</published>", "<published>2031-01-01T00:00:00Z</published>"]
EXTRAS += ["<link rel='enclosure' href='/a.mp3'/>", "<summary mode='base64'>bG9jaw==</summary>"]
EXTRAS += ["<link rel='enclosure' href='/a' type='video/mp4'/>", "<link rel='enclosure' href='/a.png'/>"]
EXTRAS += ["<updated>2019-01-01T00:00:00Z</updated>", "<summary>Locks &amp; cafe</summary>"]
FACTS = [
    "has:audio",
    "has:video",
    "is:seen",
    "has:picture",
    "is:unseen",
    "is:starred",
    "after:2025",
    "before:2021",
    "after:2030",
    "&",
]
FACTS += [
    "feed:hose",
    "feed:other",
    "feed:invalid",
    "folder:news",
    "folder:none",
    '"lock cafe"',
    "loc*",
    "blog",
]
prose = st.lists(st.sampled_from(WORDS) | st.sampled_from(MARKUP), max_size=7).map("".join)
extras = st.lists(st.sampled_from(EXTRAS), max_size=3).map("".join)
worded = st.tuples(st.sampled_from(["", "", "", "title:", "author:", "tag:"]), st.sampled_from(WORDS))
term = st.tuples(st.sampled_from(["", "", "-", "OR ", "OR -"]), worded.map("".join) | st.sampled_from(FACTS))


@pytest.fixture
async def two_feeds(library):
    await subscribe(library, "https://other.invalid/hose-like")
    feed = await subscribe(library, "https://hose.invalid/", folder=("News",))
    await library.subscriptions.rename(feed.id, "Hose")
    return feed


async def test_a_filter_keeps_just_what_the_same_search_finds(library, two_feeds):
    feed, now = replace(two_feeds, fetched_at=START), START + timedelta(hours=1)

    @settings(max_examples=300, suppress_health_check=list(HealthCheck))
    @given(
        st.lists(st.tuples(prose, prose, extras), min_size=1, max_size=5),
        st.lists(st.lists(term.map("".join), min_size=1, max_size=3).map(" ".join), min_size=1, max_size=4),
    )
    @example(
        [("", "lo<script>x</script>ck", ""), ("", "&amp;#108;ock", ""), ("cafÃ©", "", "")], ["lock", "cafe"]
    )
    def compare(db, written, texts):
        posts = [
            post(f"{title} {n}", text or ".", extra=extra, slug=str(n)).replace(b"<title>", kind)
            for n, (title, text, extra) in enumerate(written)
            for kind in [b"<title type='html'>" if n % 2 else b"<title>"]
        ]
        db.execute("SAVEPOINT trial")
        try:
            everything = filter_entries(posts, feed.url, None, (), now)[0]
            ingest(db, feed, PreparedDocument(entries=tuple(everything)), Arrival.PUSH, now)
            for text in texts:
                search = Selection(db, View(feed_id=feed.id, query=text), now)
                found = db.execute(
                    f"SELECT s.link FROM {search.table} WHERE {search.where}", search.parameters
                )
                kept = filter_entries(
                    posts,
                    feed.url,
                    None,
                    firehose_filter.resolve_feed_terms(db, query.parse(text), feed.id),
                    now,
                )[0]
                links = {row[0] for row in found}
                assert kept == [entry for entry in everything if entry.link in links], text
        finally:
            db.execute("ROLLBACK TO trial")

    await library._services.db.write(compare)
