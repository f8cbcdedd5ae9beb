import errno
import sys

import pytest

from tests.support.errors import raises
from tests.support.feeds import opml, rss
from tests.support.imports import import_file
from tests.support.libraries import follow, subscribe
from tests.support.shared import CASES, cases, corpus_files
from towpath.model.errors import ErrorKind


async def import_(library, source):
    return (await import_file(library, source)).feeds


async def contents(library):
    paths = {folder.id: folder.path for folder in await library.folders.all()}
    feeds = {(feed.url, feed.title, paths.get(feed.folder_id)) for feed in await library.subscriptions.all()}
    return feeds, sorted(paths.values())


@pytest.mark.parametrize(("path", "expected"), corpus_files("opml"))
async def test_corpus_imports_whole_and_survives_export(open_library, resolver, tmp_path, path, expected):
    library, other = await open_library(), await open_library("other")
    assert (await import_(library, path)).added == expected["feeds"]
    before = await contents(library)
    assert (await import_(library, path)).added == 0
    await library.opml.export_to(tmp_path / "out.opml")
    await import_(other, tmp_path / "out.opml")
    assert await contents(other) == await contents(library) == before
    assert resolver.asked == []


@pytest.mark.parametrize("case", cases(opml=True))
async def test_case(library, case):
    await import_(library, CASES / case["files"][0])
    feeds = {(feed.title, feed.url) for feed in await library.subscriptions.all()}
    assert feeds == set(zip(case["expect"]["titles"], case["expect"]["links"], strict=True))


async def test_the_result_counts_and_explains(library, publisher):
    await subscribe(library, "http://a.test/")
    result = await import_(
        library, publisher.serve("/", opml("http://a.test/", "http://b.test/", "file:///feed"))
    )
    assert (result.added, result.already_there, len(result.skipped)) == (1, 1, 1)


async def test_the_users_own_names_and_folders_outlast_fetches_and_imports(library, publisher, tmp_path):
    feed = await follow(library, publisher.serve("/", rss()), folder=("News", "Local"))
    await library.opml.export_to(tmp_path / "old.opml")
    await library.subscriptions.rename(feed.id, "Mine <&>")
    await library.folders.rename((await library.folders.all())[0], "Town")
    await library.poller.refresh(force=True)
    await import_(library, tmp_path / "old.opml")
    assert await contents(library) == (
        {(feed.url, "Mine <&>", ("Town", "Local"))},
        [("Town",), ("Town", "Local")],
    )


@pytest.mark.skipif(sys.platform == "win32", reason="modes and links differ")
async def test_an_export_keeps_the_mode_of_the_file_it_replaces_and_a_link_to_it(library, tmp_path):
    (folder := tmp_path / "exports").mkdir()
    ordinary, new, old, link = (folder / name for name in ("ordinary", "new", "old", "link"))
    ordinary.touch()
    old.touch(0o600)
    link.symlink_to(old)
    for path in (new, link):
        await library.opml.export_to(path)
    assert (new.stat().st_mode, old.stat().st_mode & 0o777) == (ordinary.stat().st_mode, 0o600)
    assert link.is_symlink()
    assert old.read_bytes() == new.read_bytes() == await library.opml.export()
    assert set(folder.iterdir()) == {ordinary, new, old, link}


async def test_an_export_that_fails_leaves_the_old_file_and_nothing_else(library, tmp_path, monkeypatch):
    def full(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    (folder := tmp_path / "exports").mkdir()
    (old := folder / "list.opml").write_text("old")
    with monkeypatch.context() as patch, raises(ErrorKind.FILE, "No space left"):
        patch.setattr("os.fsync", full)
        await library.opml.export_to(old)
    assert [each.read_text() for each in folder.iterdir()] == ["old"]


async def test_a_public_list_cannot_name_a_private_feed(library, publisher):
    await import_(library, publisher.serve("/list", opml(publisher.serve("/inner", rss())), host="news.test"))
    [(_feed, error)] = (await library.poller.refresh()).failed
    assert (error.kind, publisher.asked("/inner")) == (ErrorKind.FORBIDDEN_ADDRESS, [])


@pytest.mark.parametrize(
    ("body", "error_kind"),
    [
        (None, ErrorKind.FILE),
        (b"", ErrorKind.EMPTY),
        (b"<!doctype html><html><body>Hello</body></html>", ErrorKind.WEB_PAGE),
        (rss(), ErrorKind.WRONG_FORMAT),
        (opml("http://a.test/", "http://b.test/")[:-30], ErrorKind.TRUNCATED),
    ],
)
async def test_a_bad_file_names_its_cause_and_adds_nothing(library, tmp_path, body, error_kind):
    if body is not None:
        (tmp_path / "list").write_bytes(body)
    with raises(error_kind):
        await import_(library, tmp_path / "list")
    assert await contents(library) == (set(), [])
