"""What happens to stored stories when the parser or the cleaner improves."""

import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from tests.support.clock import START
from tests.support.feeds import item, rss
from tests.support.libraries import check, follow, stories, write_stored
from tests.support.publisher import Reply
from tests.support.stores import look
from towpath.formats.feeds.entries import skip_hash_of
from towpath.formats.feeds.parse import parse_feed
from towpath.intake.ingest import Arrival, ingest
from towpath.logic.identity.fingerprints import fingerprint, revision
from towpath.logic.prepared_entries import prepare
from towpath.model import parser_version
from towpath.model.documents import Entry
from towpath.model.enclosures import Enclosure

BARE = "<item><link>https://proxy.invalid/1</link><description>Only a text and a link.</description></item>"
FEED = rss(item("Named", START), BARE)
ENTRY = Entry(
    "https://a.test/?p=1&utm_source=rss",
    "Écluse",
    "https://a.test/lock?PHPSESSID=0a1b2c3d",
    "Ann",
    START,
    START,
    "Shut.",
    '<p>Shut. See <a href="https://a.test/map">the map</a>.</p>',
    ("Locks",),
    (Enclosure("https://a.test/1.mp3?t=9", "audio/mpeg", 10, 20),),
    "https://a.test/comments",
    "https://a.test/1.png",
    "Basin",
    source=skip_hash_of(b"<item/>", "https://a.test/", False),
)


def ingest_with_a_fault(db, feed, monkeypatch):
    """As the previous version of the parser would have, with other links, titles and texts."""
    with monkeypatch.context() as patch:
        patch.setattr(parser_version, "PARSER_VERSION", parser_version.PARSER_VERSION - 1)
        document = parse_feed(FEED, feed.url, None)
        faulty = [
            replace(each, title=f"BUG {n}", link=f"https://bug.invalid/{n}", content_html=f"<p>BUG {n}</p>")
            for n, each in enumerate(document.entries)
        ]
        return ingest(
            db, feed, prepare(replace(document, entries=tuple(faulty))), Arrival.POLL, START
        ).stories


@pytest.mark.parametrize("starred", [False, True])
async def test_a_better_parser_reaches_an_unchanged_feed_once(library, publisher, monkeypatch, starred):
    def answer(asked):
        is_current = asked.headers.get("If-None-Match") == '"1"'
        return Reply(b"", 304, {}) if is_current else Reply(FEED, 200, {"ETag": '"1"'})

    feed = await follow(library, publisher.serve("/", answer))
    skipped = await write_stored(library, ingest_with_a_fault, feed, monkeypatch)
    with closing(sqlite3.connect(library.profile.database)) as db, db:
        older = parser_version.PARSER_VERSION - 1
        pairs = b"".join(each.to_bytes(8, "little", signed=True) for pair in skipped.items() for each in pair)
        db.execute(
            "UPDATE poll_states SET state = json_set(state, '$.parser', ?), stories = ?", (older, pairs)
        )
    ids = [story.id for story in await stories(library)]
    assert [story.title for story in await stories(library)] == ["BUG 0", "BUG 1"]
    await library.stories.star_all(ids, starred)
    await library.stories.save_preview(ids[0], "From its page.", "https://site.invalid/lead.png")

    await check(library, feed)
    named, bare = await stories(library)
    assert [named.id, bare.id] == ids
    assert (named.title, bare.link) == ("Named", "https://proxy.invalid/1")
    assert (named.previewed, named.image) == (True, "https://site.invalid/lead.png")
    assert (await library.stories.bodies(ids))[bare.id] == "<p>Only a text and a link.</p>"
    assert look(library.profile.database, "SELECT * FROM versions WHERE kind != 'kept'") == []

    await check(library, feed)
    assert ["If-None-Match" in asked.headers for asked in publisher.asked("/")] == [False, False, True]


async def test_raw_ids_are_kept(library, publisher):
    await follow(library, publisher.serve("/", FEED))
    assert set(look(library.profile.database, "SELECT raw_id FROM identities")) == {("named",), (None,)}


def test_the_stored_hashes_keep_their_definitions():
    """Libraries hold these. If one changes, their stories are no longer recognised by it."""
    assert fingerprint(ENTRY)[:-1] == (
        -211388121307436284,
        79098201370907450,
        -357633399835550229,
        1781092800000,
        7199226410176255141,
        8404838148185088097,
        -7138734310372113014,
        -4151813122271751844,
        -2632564659445484496,
        -7101940936634641752,
    )


def test_the_revision_keeps_its_definition():
    assert revision(ENTRY) == 7178107379787753766


def test_the_skip_hash_changes_with_the_parser_and_the_markup_hash_does_not(monkeypatch):
    monkeypatch.setattr(parser_version, "PARSER_VERSION", 7)
    source = skip_hash_of(b"<item/>", "https://a.test/", False)
    assert source == -7101940936634641745 != ENTRY.source
    assert parser_version.markup_hash(source) == -7101940936634641752
