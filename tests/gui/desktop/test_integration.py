import asyncio
import logging
import threading
from contextlib import closing

import pytest
from PySide6.QtCore import QRect, QUrl
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from tests.support.feeds import item, opml, rss
from tests.support.libraries import follow, read_stored, stories
from tests.support.waiting import eventually
from towpath.gui.desktop.error_dialog import ErrorDialog
from towpath.gui.desktop.error_reports import ErrorReports
from towpath.gui.desktop.macos_launches import MacLaunches
from towpath.gui.desktop.window_geometry import WindowGeometry
from towpath.gui.window.main_window import MainWindow
from towpath.store.views import marks
from towpath.system.instance import Instance, Launch


async def test_closing_leaves_it_in_the_tray_and_says_so_once(move_in):
    home = await move_in()
    for _ in range(3):
        home.window.close()
        await eventually(lambda: home.said)
        assert not home.window.isVisible()
        home.ui.pick(home.tray.menu, "Show Towpath")
        assert home.window.isVisible()
    assert [title for title, _body in home.said] == ["Towpath is still running"]
    assert not home.ending.is_set()
    home.ui.pick(home.tray.menu, "Quit")
    assert home.ending.is_set()


async def test_with_no_tray_closing_quits(move_in):
    home = await move_in(has_tray=False)
    home.window.close()
    assert home.ending.is_set()


@pytest.mark.parametrize("has_tray", [True, False])
async def test_it_stays_hidden_only_where_there_is_a_tray(move_in, has_tray):
    home = await move_in(has_tray)
    await home.hide()
    await home.presence.stay_hidden(seconds=0.01)
    assert home.window.isVisible() != has_tray


@pytest.mark.parametrize("away", ["hide", "showMinimized"])
async def test_a_window_that_is_away_has_shown_nothing(move_in, site, library, away):
    def newest_shown():
        return read_stored(library, marks.newest_shown)

    await site.start(library, 2)
    home = await move_in()
    shown = await eventually(newest_shown)
    getattr(home.window, away)()
    await site.publish(library, 20)
    await eventually(lambda: home.tray.has_news and "Story 22" in home.ui.titles)
    home.window.river.leave()
    await home.window.context.close()
    assert await newest_shown() == shown
    assert not any(story.seen for story in await stories(library))


async def test_the_dot_comes_with_news_and_goes_when_the_reader_looks(move_in, site, library):
    def look():
        return home.tray.icon().pixmap(16).toImage()

    await site.start(library, 2)
    home = await move_in()
    await eventually(lambda: library.settings.remembered("looked-up-to"))
    await home.hide()
    calm = look()
    await site.publish(library, 1)
    await eventually(lambda: look() != calm)
    assert "new stories" in home.tray.toolTip()
    home.ui.pick(home.tray.menu, "Show Towpath")
    await eventually(lambda: look() == calm)


async def test_the_menu_has_the_latest_headlines_as_text_and_refreshes(move_in, site, library, publisher):
    def labels():
        return [each.text() for each in home.tray.menu.actions() if each.isVisible() and each.text()]

    await site.start(library, 9)
    await follow(
        library, publisher.serve("/x", rss(item("R&D on Vec<u8>", library.clock.now()), title="Lab"))
    )
    home = await move_in()
    await home.hide()
    await eventually(lambda: len(labels()) == 5 + 4)
    assert labels()[:2] == ["Lab: R&&D on Vec<u8>", "Harbour Notes: Story 9"]
    home.ui.pick(home.tray.menu, "Refresh")
    await eventually(lambda: len(publisher.asked("/x")) == 2)
    home.ui.pick(home.tray.menu, "Harbour Notes: Story 8")
    assert (await eventually(lambda: home.ui.actions.story_actions.story)).title == "Story 8"
    assert home.window.isVisible()


async def test_a_later_launch_raises_the_window_and_offers_its_file(move_in, library, tmp_path):
    home, first = await move_in(), Instance(library.profile)
    assert first.claim(Launch())
    library.start()
    home.presence.follow(first)
    await home.hide()
    assert not await asyncio.to_thread(Instance(library.profile).claim, Launch(hidden=True))
    assert not home.window.isVisible()
    (file := tmp_path / "list.opml").write_bytes(opml("https://a.invalid/feed"))
    assert not await asyncio.to_thread(Instance(library.profile).claim, Launch(file.as_uri()))
    assert home.window.isVisible()
    assert (await home.ui.dialog()).windowTitle() == "Import"


async def test_what_macos_sends_before_there_is_a_window_is_offered(move_in, library, publisher, qapp):
    system = MacLaunches(qapp)
    try:
        address = publisher.serve("/feed", rss(item("One")))
        qapp.sendEvent(qapp, QFileOpenEvent(QUrl(f"feed:{address}")))
        home = await move_in()
        home.presence.follow(Instance(library.profile), system)
        await eventually(lambda: publisher.asked("/feed"))
    finally:
        qapp.removeEventFilter(system)
        system.deleteLater()


async def come_back(make_context, open_library, window):
    window.close()
    await window.context.close()
    again = MainWindow(make_context(await open_library()))
    WindowGeometry(again)
    again.show()
    return again


async def test_size_place_and_panes_come_back(open_window, make_context, open_library):
    window = (await open_window()).window
    WindowGeometry(window)
    window.setGeometry(QRect(20, 60, 750, 500))
    await eventually(lambda: window.panes.width() == 750)
    window.panes.moveSplitter(270, 1)
    again = await come_back(make_context, open_library, window)
    assert again.geometry() == QRect(20, 60, 750, 500)
    await eventually(lambda: again.sidebar.width() == 270)


async def test_it_returns_from_the_tray_where_it_was(move_in, site, library):
    await site.start(library, 30)
    home = await move_in()
    ui, window = home.ui, home.window
    WindowGeometry(window)
    window.setGeometry(QRect(20, 60, 750, 500))
    await eventually(lambda: window.panes.width() == 750)
    await ui.scroll(3)
    top = ui.top
    window.close()
    window.move(0, 0)  # as a window manager may
    await site.publish(library, 60)
    ui.pick(home.tray.menu, "Show Towpath")
    await eventually(lambda: ui.pill == "60 new stories")
    assert (ui.top, window.geometry()) == (top, QRect(20, 60, 750, 500))


async def test_a_click_on_a_notification_is_one_jump(move_in, site, library):
    await site.start(library, 30)
    home = await move_in()
    ui = home.ui
    await ui.choose("Harbour Notes")
    await ui.scroll(4)
    before = ui.river.view, ui.top
    home.presence._open(None)
    await ui.settle()
    assert ui.top[0] == "Story 30"
    ui.command("Go", "Back")
    await ui.settle()
    assert (ui.river.view, ui.top) == before


async def test_a_window_left_on_a_monitor_that_is_gone_comes_back_on_screen(
    open_window, make_context, open_library
):
    window = (await open_window()).window
    WindowGeometry(window)
    window.setGeometry(QRect(5000, -3000, 2400, 1300))
    again = await come_back(make_context, open_library, window)
    assert again.screen().availableGeometry().contains(again.geometry())


async def test_unexpected_errors_share_one_dialog_with_details_to_copy(open_window, caplog, monkeypatch):
    address = "https://a.example/feed?key=hunter2"

    def fail(kind):
        try:
            raise kind(address)
        except Exception:
            logging.getLogger("towpath.intake").exception("Checking failed")

    ui = await open_window()
    monkeypatch.setattr(caplog.handler, "emit", lambda record: None)
    with closing(ErrorReports(ui.context, ui.window)):
        threading.Thread(target=fail, args=[ValueError]).start()
        dialog = await ui.dialog()
        fail(ValueError)
        fail(KeyError)
        await eventually(lambda: "KeyError" in dialog.details.toPlainText())
    assert ui.window.findChildren(ErrorDialog) == [dialog]
    ui.click(dialog.copy)
    copied = QApplication.clipboard().text()
    assert copied.startswith("Towpath ") and "in fail" in copied
    assert copied.count("ValueError: https://a.example/…") == 1 and "hunter2" not in copied
