import io
import json
import tracemalloc
from datetime import UTC, datetime

import pytest

from tests.formats.imports.samples import (
    BOOKMARKS,
    FEEDBIN,
    FRESHRSS,
    INOREADER,
    MINIFLUX,
    as_bytes,
    read,
    refusal,
)
from tests.support.shared import EXPORTS, needs_exports
from towpath.formats.imports.json_exports import read_json_export
from towpath.model import limits
from towpath.model.enclosures import Enclosure
from towpath.model.imports import ImportedStory

JANUARY = datetime(2024, 1, 2, 3, 4, 5, tzinfo=UTC)


def at(seconds):
    return datetime.fromtimestamp(seconds, UTC)


def test_freshrss_has_labelled_stories_without_stars_in_its_file_of_stars():
    assert read(FRESHRSS).stories == [
        ImportedStory(
            feed_url="https://locks.test/feed",
            feed_title="Locks",
            guid="https://locks.test/?p=1&v=2",
            link="https://locks.test/1",
            title="Locks & Vec<u8>",
            author="Ann & Bo",
            html="<p>One</p>",
            published=at(1_700_000_000),
            categories=("Water",),
            enclosures=(Enclosure("https://locks.test/1.mp3", "audio/mpeg", 12),),
            labels=("To do/soon",),
        )
    ]


def test_older_freshrss_has_the_guid_as_its_id():
    item = FRESHRSS["items"][0] | {"id": "one", "guid": None, "categories": []}
    [story] = read(FRESHRSS | {"items": [item]}).stories
    assert (story.guid, story.starred) == ("one", True)


def test_inoreader():
    assert read(INOREADER).stories == [
        ImportedStory(
            feed_url="https://weirs.test/rss",
            feed_title="Weirs",
            link="https://weirs.test/2",
            title="Weirs",
            html="Two",
            published=at(999_000_000),
            seen=True,
            starred=True,
            starred_at=at(1_700_000_500),
            labels=("Rivers & more",),
            note="> A passage\n\nSo true",
        )
    ]


def test_feedbin():
    assert read(FEEDBIN).stories == [
        ImportedStory(
            link="https://eels.test/3",
            title="Eels – 東京",
            html="<p>Three</p>",
            published=JANUARY,
            seen=True,
            starred=True,
        )
    ]


def test_miniflux():
    assert read(MINIFLUX).stories == [
        ImportedStory(
            feed_url="https://quay.test/atom",
            feed_title="Quay",
            guid_sha256="ab" * 32,
            link="https://quay.test/4",
            title="The <b> tag &amp;",
            html="Four",
            published=JANUARY,
            categories=("Ships",),
            seen=True,
        )
    ]


@needs_exports
def test_what_the_real_programs_wrote():
    found = read(EXPORTS / "freshrss-export.zip")
    marks = {story.guid[-1]: (story.seen, story.starred, story.labels) for story in found.stories}
    assert (len(marks), marks["5"], marks["1"]) == (6, (True, True, ()), (False, True, ("x",)))
    assert {story.feed_url for story in found.stories} == set(found.urls)
    [story] = read(EXPORTS / "miniflux-starred.json").stories
    assert (story.title, story.html, story.seen, story.starred) == ("Locks & weirs 1", "Text 1", False, True)
    [feed] = read(EXPORTS / "newsboat-urls").feeds
    assert (feed.title, feed.folder) == ("My canal", ("Water",))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_saved_on_windows(encoding):
    assert read(json.dumps(FEEDBIN, indent=1, ensure_ascii=False).encode(encoding)) == read(FEEDBIN)


def test_a_record_with_nothing_in_it_is_reported():
    found = read([*FEEDBIN, None, {"url": 5}, *FEEDBIN])
    assert (len(found.stories), len(found.skipped)) == (2, 2)


@pytest.mark.parametrize("whole", [FEEDBIN, MINIFLUX, BOOKMARKS], ids=["array", "object", "bookmarks"])
def test_a_file_that_is_cut_off_is_refused(whole):
    body = as_bytes(whole).rstrip()
    for length in [*range(len(body) // 2, len(body), 7), len(body) - 1]:
        assert "cut off" in refusal(body[:length])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (as_bytes(FEEDBIN).replace(b'"url":', b'"url"'), "damaged"),
        (as_bytes(FEEDBIN).replace(b"Eels", b"\xff"), "not valid Unicode"),
        (as_bytes(FEEDBIN).replace(b": 7", b": " + b"9" * 5000), "damaged"),
        ("[" * 100_000, "nested"),
        ({"items": []}, "empty"),
    ],
    ids=range(5),
)
def test_unreadable_json_names_its_cause(content, cause):
    assert cause in refusal(content)


def test_the_size_limit_is_on_a_record_and_not_on_the_file(monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENT_BYTES", limits.MEGABYTE)
    assert len(read([FEEDBIN[0] | {"content": "x" * 300_000}] * 8).stories) == 8
    assert "limit of 1 MB" in refusal([FEEDBIN[0] | {"content": "x" * 2_000_000}])


def test_json_is_read_in_flat_memory():
    file = io.BytesIO(as_bytes([FEEDBIN[0] | {"content": "x" * 30_000}] * 1000))
    tracemalloc.start()
    try:
        count = sum(1 for _each in read_json_export(file))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert count == 1001
    assert peak < len(file.getvalue()) / 5


def test_bookmarks():
    found = read(BOOKMARKS)
    assert found.stories == [
        ImportedStory(
            link="https://locks.test/?a=1&copy=2",
            title="Locks & café",
            html="<p>If a &lt; b, see this.</p><p>Second line</p>",
            seen=True,
            starred=True,
            starred_at=at(1_700_000_000),
            labels=("a b", "c"),
        ),
        ImportedStory(
            link="https://weirs.test/",
            title="Weirs",
            starred=True,
            starred_at=at(1_700_000_001),
            labels=("Canals",),
        ),
        ImportedStory(link="https://eels.test/", seen=True, starred=True),
    ]
    assert [each.name for each in found.skipped] == ["Bookmarklet"]


def test_pockets_lists():
    found = read("""<!DOCTYPE html><html><head><title>Pocket Export</title></head><body>
        <h1>Unread</h1><ul><li><a href="https://a.test/" time_added="1700000000" tags="x,y">A</a></li></ul>
        <h1>Read Archive</h1><ul><li><a href="https://b.test/" time_added="1700000000" tags="">B</a></ul>""")
    assert [(story.title, story.seen, story.labels) for story in found.stories] == [
        ("A", False, ("x", "y")),
        ("B", True, ()),
    ]


def test_thousands_of_unclosed_elements_lose_no_bookmark_and_no_folder():
    links = "".join(f'<DT><A HREF="https://a.test/{number}">é {number}</A>\n' for number in range(5000))
    found = read(
        f"<!DOCTYPE NETSCAPE-Bookmark-file-1><DL><p><DT><H3>Many</H3><DL><p>{links}</DL><p>{links}</DL>"
    )
    assert [story.title for story in found.stories] == [f"é {number}" for number in range(5000)] * 2
    assert [story.labels for story in found.stories] == [("Many",)] * 5000 + [()] * 5000
