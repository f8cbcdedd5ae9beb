import json
import sqlite3
from contextlib import closing

import pytest
from PySide6.QtCore import QMimeData, QPoint, Qt, QUrl
from PySide6.QtWidgets import QDialog, QProgressBar

from tests.gui.dialogs.driving import closes, control, key, pick, press, says, showing, text_of
from tests.gui.dialogs.imports.test_import_dialog import figures, items
from tests.gui.dragging import drag_and_drop
from tests.support.imports import import_file, kept, own_export
from tests.support.publisher import Reply
from tests.support.waiting import eventually
from towpath.gui.dialogs.imports.import_dialog import start_import
from towpath.library.imports.pending import PendingImport
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.stories import View

FEED = "https://harbour.test/feed"
BACKLOG = "Count the new feeds’ stories older than a day as seen"


@pytest.fixture
def stars(tmp_path):
    """A file of three stars from Feedbin."""
    path = tmp_path / "starred.json"
    common = {"author": None, "content": "<p>Words</p>", "published": "2024-05-01T10:00:00.000000Z"}
    entries = [
        {"id": n, "title": f"Star {n}", "url": f"https://harbour.test/{n}", "created_at": None, **common}
        for n in range(3)
    ]
    path.write_text(json.dumps(entries))
    return path


@pytest.fixture
def newsboat(tmp_path):
    """Newsboat's cache under a home folder: four stories, of which one is unread and three have flags."""
    folder = tmp_path / "home/.newsboat"
    folder.mkdir(parents=True)
    (folder / "urls").write_text(f"{FEED}\n")
    with closing(sqlite3.connect(folder / "cache.db")) as db, db:
        db.executescript(
            """CREATE TABLE rss_feed (rssurl, url, title);
               CREATE TABLE rss_item (id INTEGER PRIMARY KEY, guid, title, author, url, feedurl, pubDate,
                   content, unread, flags, deleted DEFAULT 0, enclosure_url, enclosure_type, base)"""
        )
        db.execute("INSERT INTO rss_feed VALUES (?, 'https://harbour.test/', 'Harbour')", (FEED,))
        db.executemany(
            """INSERT INTO rss_item (guid, title, url, feedurl, pubDate, content, unread, flags)
               VALUES (?1, ?1, 'https://harbour.test/' || ?1, ?2, 1700000000, 'Words', ?3, ?4)""",
            [("a", FEED, 0, "s"), ("b", FEED, 0, "sx"), ("c", FEED, 0, "x"), ("d", FEED, 1, "")],
        )
    return folder / "cache.db"


async def starred(library):
    return sorted(story.title for story in await library.stories.older(View(starred=True)))


def drop(window, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    drag_and_drop(window, QPoint(500, 300), data, Qt.DropAction.CopyAction)


async def test_a_dropped_file_of_stars_is_previewed_and_leads_to_starred(open_window, library, stars):
    ui = await open_window()
    drop(ui.window, stars, stars.with_name("more.json"))
    assert "Only the first file" in ui.toast
    dialog = await ui.dialog()
    await says(dialog, "starred.json has stories")
    assert "Feedbin" in text_of(dialog) and {"Stories: 3", "Starred: 3"} <= set(figures(dialog))
    assert await starred(library) == []
    key(dialog, "Return")
    await press(dialog, "Show Starred")
    await eventually(lambda: ui.river.view.starred and len(ui.titles) == 3)


async def test_a_second_import_says_that_it_adds_nothing(context, parent, library, stars):
    await import_file(library, stars)
    dialog = start_import(context, parent, stars)
    await says(dialog, "already knows every story")
    key(dialog, "Return")
    await says(dialog, "Nothing new")
    assert figures(dialog) == ["Stories: 0", "Read: 0", "Starred: 0"]


async def test_a_found_library_is_opened_only_when_asked_and_its_star_flag_is_chosen(
    open_window, library, newsboat, tmp_path, monkeypatch
):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    for name in ("XDG_DATA_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(name, raising=False)
    ui = await open_window()
    await says(ui.window, "Newsboat has a library on this computer.")
    assert not ui.window.findChildren(QDialog)
    await press(ui.window, "Import from Newsboat")
    dialog = await ui.dialog()
    await says(dialog, "cache.db has 1 new feed")
    assert figures(dialog) == ["Stories: 4", "Read: 3", "Starred: 0"] and "Harbour" in items(dialog)
    pick(dialog, "Which Newsboat flag is a star? The others become labels", "x, on 2 stories")
    assert figures(dialog) == ["Stories: 4", "Read: 3", "Starred: 2"]
    await press(dialog, "Import")
    await says(dialog, "The stars are in Starred.")
    assert await starred(library) == ["b", "c"]
    assert control(dialog, BACKLOG) is None  # it would mark the unread story as seen


async def test_the_result_counts_the_stories_of_an_unticked_feed(context, parent, library, newsboat):
    dialog = start_import(context, parent, newsboat)
    await press(dialog, "Tick none")
    await press(dialog, "Import")
    await says(dialog, "1 story was left out")
    assert await library.subscriptions.all() == []


async def test_a_damaged_file_is_refused_with_its_cause(context, parent, library, stars):
    stars.write_bytes(stars.read_bytes()[:-30])
    dialog = start_import(context, parent, stars)
    await eventually(lambda: control(dialog, "Choose another file…"), seconds=20)
    assert "Cannot import starred.json" in text_of(dialog) and "cut off" in dialog.notice.text()
    assert not showing(dialog, QProgressBar) and not dialog.primary.isEnabled()
    assert await starred(library) == []


async def test_stories_that_are_all_left_out_are_not_called_known(context, parent, tmp_path):
    path = tmp_path / "read.json"
    path.write_text(own_export(kept("Only read", feed=FEED, starred=False, seen=True)))
    dialog = start_import(context, parent, path)
    await press(dialog, "Import")
    await says(dialog, "Nothing was added.")


async def test_after_a_failure_to_store_it_can_be_tried_again(context, parent, library, stars, monkeypatch):
    async def fail(pending, **options):
        raise TowpathError(ErrorKind.UNWRITABLE, "The disk is full.")

    dialog = start_import(context, parent, stars)
    with monkeypatch.context() as patch:
        patch.setattr(PendingImport, "store", fail)
        await press(dialog, "Import")
        await says(dialog, "Nothing was imported. The disk is full.")
    await press(dialog, "Import")
    await says(dialog, "The stars are in Starred.")
    assert len(await starred(library)) == 3 and "disk" not in text_of(dialog)


def temporary_files(library):
    return list(library.profile.run.glob("import-*"))


@pytest.fixture(params=["cancel", "quit"])
def stop(request, context):
    async def stop(dialog):
        if request.param == "quit":
            await context.close()
        else:
            await press(dialog, "Cancel")
            await closes(dialog)

    return stop


async def test_reading_can_be_stopped(context, parent, library, publisher, told, stop):
    url = publisher.serve("/list.opml", lambda asked: publisher.closing.wait() and Reply())
    dialog = start_import(context, parent, url)
    await eventually(lambda: publisher.asked("/list.opml"))
    assert showing(dialog, QProgressBar) and temporary_files(library)
    await stop(dialog)
    await eventually(lambda: not temporary_files(library))
    assert told == []


async def test_a_preview_that_is_turned_down_leaves_nothing(context, parent, library, stars, stop):
    dialog = start_import(context, parent, stars)
    await says(dialog, "has stories")
    assert temporary_files(library)
    await stop(dialog)
    await eventually(lambda: not temporary_files(library))
    assert await starred(library) == []


async def test_storing_can_be_stopped_and_leaves_nothing(context, parent, library, stars, told, stop):
    dialog = start_import(context, parent, stars)
    await says(dialog, "has stories")
    with closing(sqlite3.connect(library.profile.database)) as other:
        other.execute("BEGIN IMMEDIATE")  # so that the import cannot finish first
        key(dialog, "Return")
        await says(dialog, "Importing…")
        assert showing(dialog, QProgressBar)
        await stop(dialog)
        await eventually(lambda: told)
    assert told[0][0] == "The import was cancelled. Nothing was stored."
    await library.settings.remember("a later write", True)
    assert await starred(library) == [] and not temporary_files(library)
