import threading
from pathlib import Path

import pytest
from PySide6.QtCore import Qt, QUrl
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPushButton

from tests.gui.article.helpers import point_of
from tests.support.publisher import Reply
from tests.support.waiting import eventually
from towpath.gui.article.enclosures import EnclosureRow


@pytest.fixture(autouse=True)
def folder(library, tmp_path):
    library.media.downloads.folder = tmp_path / "Downloads"
    return library.media.downloads.folder


@pytest.fixture
def episode(publisher):
    """Its second half waits for `go`."""
    go = threading.Event()

    def halves():
        yield bytes(50_000)
        go.wait(30)
        yield bytes(50_000)

    url = publisher.serve("/e.mp3", lambda asked: Reply(halves(), headers={"Content-Length": "100000"}))
    yield enclosure(url) + "<itunes:duration>3480</itunes:duration>", go
    go.set()


def enclosure(url, kind="audio/mpeg"):
    return f'<enclosure url="{url}" type="{kind}" length="100000"/>'


def rows(pane):
    return [row for row in pane.findChildren(EnclosureRow) if row.isVisible()]


def press(button):
    QTest.mouseClick(button, Qt.MouseButton.LeftButton)


def opened_file(opened):
    return Path(QUrl(opened[-1]).toLocalFile())


async def test_a_download_shows_progress_and_carries_on_behind_another_story(
    pane, show, episode, folder, told, opened
):
    story = await show(extra=episode[0])
    (row,) = rows(pane)
    assert row.status.text() == "58 min · MP3 · 100.0 kB"
    press(row.save)
    await eventually(lambda: row.bar.value() == 500)
    assert row.status.text() == "50.0 kB of 100.0 kB"
    await show(name="Another")
    episode[1].set()
    assert await eventually(lambda: told) == [("Saved “Swing bridge.mp3” in Downloads.", None)]
    pane.show_story(story)
    (row,) = await eventually(lambda: rows(pane))
    press(row.save)
    assert opened_file(opened) == folder
    press(row.play)
    await eventually(lambda: opened_file(opened) == folder / "Swing bridge.mp3")


async def test_cancel(pane, show, episode, folder, told):
    await show(extra=episode[0])
    (row,) = rows(pane)
    press(row.save)
    await eventually(lambda: row.bar.value() == 500)
    assert row.save.text() == "Cancel"
    press(row.save)
    await eventually(lambda: not list(folder.iterdir()))
    assert (row.save.text(), row.bar.isVisible(), told) == ("Download", False, [])


async def test_a_failure_can_be_tried_again(pane, show, publisher):
    await show(extra=enclosure(publisher.url("/setup.exe"), "application/x-msdownload"))
    (row,) = rows(pane)
    assert not row.play.isVisible()
    press(row.save)
    await eventually(lambda: row.save.text() == "Try again")
    assert "404" in row.status.text()
    publisher.serve("/setup.exe", b"MZ")
    press(row.save)
    await eventually(lambda: row.status.text() == "Saved as Swing bridge.dat")


async def test_play_hands_over_a_playlist(pane, show, episode, opened, publisher):
    await show(extra=episode[0])
    press(rows(pane)[0].play)
    await eventually(lambda: opened)
    assert opened_file(opened).suffix == ".m3u"
    assert opened_file(opened).read_text().splitlines()[-1] == publisher.url("/e.mp3")


async def test_many_files_are_collapsed_and_never_cover_the_text(pane, show):
    await show("The notes.", extra="".join(enclosure(f"https://a.invalid/{n}.mp3") for n in range(5)))
    for count in (3, 5):
        await eventually(lambda count=count: len(rows(pane)) == count and rows(pane)[-1].height() > 50)
        files = rows(pane)[0].parentWidget().geometry()
        assert point_of(pane, "Swing").y() < files.top() < files.bottom() < point_of(pane, "The notes").y()
        if count == 3:
            press(next(each for each in pane.findChildren(QPushButton) if each.text() == "Show 2 more files"))
