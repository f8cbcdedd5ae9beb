import gzip
import zipfile

import pytest

from tests.formats.imports.samples import (
    BOOKMARKS,
    CHANNELS,
    FEEDBIN,
    INOREADER,
    OPML,
    URLS,
    A,
    as_bytes,
    read,
    refusal,
    zipped,
)
from tests.support.imports import bookmarks
from towpath.model import limits
from towpath.model.imports import FileKind

DATABASE = b"SQLite format 3\0" + bytes(100)
PICTURE = b"\x89PNG\r\n\x1a\n" + bytes(5000)
OTHER_KINDS = {
    "a PDF": b"%PDF-1.7\nhttps://a.test/",
    "a picture": PICTURE,
    "a web page": '<!doctype html><ul><li><a href="https://a.test/">A</a></ul>',
    "Add it by its address": "<rss><channel/></rss>",
    "a feed": {"version": "https://jsonfeed.org/version/1.1", "items": [{"id": "1", "content_text": "A"}]},
    "JSON of another kind": {"name": "app", "items": [{"url": "https://a.test/"}]},
    "XML of another kind": "<?xml version='1.0'?><project/>",
    "spreadsheet": zipped({"[Content_Types].xml": "<Types/>", "xl/links.txt": "https://a.test/"}),
    "office document": b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1",
    "not a zip": gzip.compress(OPML.encode(), mtime=0),
    "binary": bytes(range(256)),
    "unknown encoding": URLS.encode("utf-16-le"),
    "empty": " \n",
}


@pytest.mark.parametrize("cause", OTHER_KINDS)
def test_a_file_of_another_kind_is_named_alone_and_passed_over_in_a_zip(cause):
    assert cause in refusal(OTHER_KINDS[cause])
    assert cause in refusal(zipped({"only": OTHER_KINDS[cause]}))
    assert read(zipped({"other": OTHER_KINDS[cause], "feeds": OPML})).urls == ["https://jam.test/"]


def test_a_missing_file(tmp_path):
    assert "gone.opml cannot be read" in refusal(tmp_path / "gone.opml")


def test_only_the_subscriptions_of_a_takeout_become_feeds():
    page = f"https://www.youtube.com/channel/{A}"
    others = {
        "playlists/Later.csv": f"Playlist ID,Channel ID,Title\nPLx,{A},Later\n\nVideo ID,Added\nabc,2024\n",
        "comments/comments.csv": f'Comment ID,Channel ID,Text\nUg1,{A},"See {page}"\n',
        "channels/channel.csv": f"Channel ID,Title\n{A},Me\n",
        "channels/images.csv": "Created,URL\n2024,https://pictures.test/me\n",
        "history/watch.csv": f"Video,Channel\nhttps://www.youtube.com/watch?v=abc,{page}\n",
        "history/watch.html": f'<html><a href="{page}">Boats</a></html>',
        "history/watch.json": [{"header": "YouTube", "titleUrl": page}],
    }
    debris = {"__MACOSX/._a.csv": URLS, "._b": URLS, ".DS_Store": URLS, "folder/": ""}
    found = read(zipped(others | debris | {"subscriptions/Abos.csv": CHANNELS}))
    assert found.feeds == read(CHANNELS).feeds
    assert {each.name for each in found.skipped} == set(others)


def test_a_zip_and_its_unpacked_folder_give_all_of_their_exports(tmp_path):
    members = {
        "a/list": "https://jam.test/\nhttps://more.test/",
        "b/1.json": INOREADER,
        "b/2.json": FEEDBIN,
        "b/3.json": {"items": []},
        "c/inner.zip": zipped({"stars": BOOKMARKS}),
        "d/feeds": OPML,
    }
    for name, content in members.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(as_bytes(content))
    found = read(zipped(members))
    assert [(feed.url, feed.folder) for feed in found.feeds] == [
        ("https://jam.test/", ("Home",)),
        ("https://more.test/", ()),
    ]
    assert len(found.stories) == 5
    assert read(tmp_path) == found


def test_a_database_is_handed_over_by_its_path_or_unpacked_with_its_companions(tmp_path):
    handed = []

    def read_database(path, _scratch):
        handed.append((path, {file.name: file.read_bytes() for file in path.parent.iterdir()}))
        yield FileKind("A library")

    (tmp_path / "cache").write_bytes(DATABASE)
    assert read(tmp_path / "cache", read_database).kinds == ["A library"]
    read(zipped({"../../db": DATABASE, "../../db-wal": b"\1", "../../urls": URLS}), read_database)
    (original, _beside), (unpacked, beside) = handed
    assert original == tmp_path / "cache"
    assert unpacked.parent.parent.name == "scratch"
    assert beside == {"member": DATABASE, "member-wal": b"\1", "urls": URLS.encode()}


def test_a_damaged_export_fails_its_archive():
    message = refusal(zipped({"feeds": OPML, "stars.json": as_bytes(INOREADER)[:-20]}))
    assert "stars.json" in message
    assert "cut off" in message


def test_a_damaged_archive():
    whole = zipped({"feeds": OPML}, zipfile.ZIP_STORED)
    assert "damaged or incomplete" in refusal(whole[:-30])
    assert "damaged or incomplete" in refusal(whole.replace(b"Jam", b"Ham"))


def test_archives_that_cannot_be_opened():
    encrypted = bytearray(zipped({"feeds": OPML}))
    encrypted[encrypted.index(b"PK\1\2") + 8] |= 1
    assert "encrypted" in refusal(bytes(encrypted))
    assert "compression" in refusal(zipped({"feeds": OPML}, zipfile.ZIP_BZIP2))
    assert "no list of feeds" in refusal(zipped({}))


def test_the_limit_on_members_counts_those_of_inner_archives(monkeypatch, tmp_path):
    monkeypatch.setattr(limits, "ARCHIVE_MEMBERS", 3)
    assert read(zipped({"a": OPML, "b": zipped({"c": OPML})})).feeds
    assert "limit of 3" in refusal(zipped({"a": OPML, "b": zipped({"c": OPML, "d": OPML})}))
    for name in "abcd":
        (tmp_path / name).touch()
    assert "limit of 3" in refusal(tmp_path)


def test_the_limit_on_size_spares_pictures_and_videos(monkeypatch):
    monkeypatch.setattr(limits, "ARCHIVE_BYTES", limits.MEGABYTE)
    padding = b" " * limits.MEGABYTE
    assert read(zipped({"feeds": OPML, "picture": PICTURE + padding})).feeds
    assert "limit of 1 MB" in refusal(zipped({"feeds": OPML.encode() + padding}))
    assert "limit of 1 MB" in refusal(zipped({"feeds": OPML, "zeros": bytes(limits.MEGABYTE)}))


def test_the_limit_on_nesting():
    archive = zipped({"a": zipped({"b": zipped({"c": OPML})})})
    assert read(archive).feeds
    assert "limit of 3 levels" in refusal(zipped({"outer": archive}))


def test_the_limit_on_a_list(monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENT_BYTES", limits.MEGABYTE)
    long = URLS + "#" * limits.MEGABYTE
    assert "limit of 1 MB" in refusal(long)
    assert "limit of 1 MB" in refusal(zipped({"list": long, "picture": PICTURE}))
    assert [each.name for each in read(zipped({"log": long, "feeds": OPML})).skipped] == ["log"]


def test_bookmarks_have_a_limit_of_their_own(monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENT_BYTES", limits.MEGABYTE)
    monkeypatch.setattr(limits, "BOOKMARKS_BYTES", 2 * limits.MEGABYTE)
    saved = bookmarks("https://a.test/page") + " " * limits.MEGABYTE
    assert len(read(saved).stories) == 1
    assert "limit of 2 MB" in refusal(saved + " " * limits.MEGABYTE)
