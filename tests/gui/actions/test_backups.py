"""A full disk, a damaged library, backups and retention, at the window."""

import asyncio

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

from tests.gui.dialogs.driving import closes, control, opened_over, plain, press, says
from tests.support.disks import files_limited_to
from tests.support.feeds import rss
from tests.support.libraries import titles
from tests.support.stores import daily_items, furnish, overwrite, place_of
from tests.support.waiting import eventually
from towpath.gui import app
from towpath.gui.actions.window_actions import WindowActions
from towpath.gui.dialogs.feeds.feed_settings import FeedSettingsDialog
from towpath.gui.dialogs.preferences.dialog import show_preferences
from towpath.gui.startup.recovery import Recovery
from towpath.gui.window.main_window import MainWindow
from towpath.library.maintenance import WRITE_RETRY
from towpath.system.instance import Instance, Launch

offscreen_tray = pytest.mark.qt_log_ignore("systemTrayWindowChanged", "^This plugin does not support")

RIVER = ["Day 0", "Day 1", "Day 3", "Day 4"]


def shown(kind):
    return next(
        (each for each in QApplication.topLevelWidgets() if isinstance(each, kind) and each.isVisible()), None
    )


def cards_of(window):
    return [story.title for story in window.river.cards.stories]


async def choose(parent, file):
    chooser = await eventually(
        lambda: next(filter(QFileDialog.isVisible, parent.findChildren(QFileDialog)), None)
    )
    chooser.fileSelected.emit(str(file))
    chooser.reject()


@pytest.fixture
async def launch(make_context, library, qapp, monkeypatch):
    """Runs the program itself on the test's profile, which it must have to itself."""
    ending, running = asyncio.Event(), []
    monkeypatch.setattr(app, "exit_within", lambda seconds, status: None)

    def start():
        profile = library.profile
        running.append(
            asyncio.create_task(app._main(qapp, profile.data, Launch(), Instance(profile), None, ending))
        )
        return running[0]

    yield start
    ending.set()
    await asyncio.gather(*running)


async def test_a_full_disk_is_said_once_and_reading_goes_on(library, publisher, open_window, told, clock):
    await furnish(library, publisher)
    ui = await open_window()
    library.start()
    await eventually(lambda: not library.backups.behind)
    banner = ui.window.banner
    assert not banner.isVisible()
    publisher.serve("/days", rss(*daily_items(200, words=400)))
    with files_limited_to(2**20):
        ui.actions.feed_actions.refresh()
        await eventually(banner.isVisible)
        assert "disk is full" in banner.message.text()
        ui.actions.story_actions.step(1)
        ui.actions.story_actions.open()
        assert ui.actions.story_actions.story
        await eventually(lambda: clock.now() + WRITE_RETRY in clock.alarms)
        await eventually(lambda: not library.poller.progress.total)
    clock.set(clock.now() + WRITE_RETRY)
    await eventually(banner.isHidden)
    assert told == []


@offscreen_tray
async def test_the_menu_backs_up_and_restores(library, publisher, launch, tmp_path):
    await furnish(library, publisher)
    await library.close()
    launch()
    window, file = await eventually(lambda: shown(MainWindow)), tmp_path / "mine.towpath"
    commands = (await eventually(lambda: window.findChild(WindowActions))).commands
    commands.actions["backup"].trigger()
    await choose(window, file)
    await eventually(lambda: "Backed up 1 feed" in window.toast.message.text())
    await window.context.library.subscriptions.unsubscribe([1])
    await eventually(lambda: not window.catalogue.feeds)

    commands.actions["restore"].trigger()
    await choose(window, file)
    question = await opened_over(window)
    await says(question, "mine.towpath holds 1 feed and 5 stories (1 starred).")
    await press(question, "Restore")
    after = await eventually(lambda: shown(MainWindow) is not window and shown(MainWindow))
    await eventually(lambda: cards_of(after) == RIVER and "before-restore" in after.toast.message.text())


@offscreen_tray
async def test_a_library_that_will_not_open_is_offered_a_restore(library, publisher, launch, tmp_path):
    await furnish(library, publisher)
    await library.close()
    overwrite(library.profile.database, 0)
    launch()
    offer = await eventually(lambda: shown(Recovery))
    await says(offer, "It has been set aside")
    (wrong := tmp_path / "notes.txt").write_text("Not a backup. " * 100)
    await press(offer, "Choose a backup…")
    await choose(offer, wrong)
    await says(offer, "not a Towpath backup")
    await press(offer, "Rebuild")
    window = await eventually(lambda: shown(MainWindow))
    await eventually(lambda: "Day 1" in cards_of(window))
    assert not shown(Recovery)


@offscreen_tray
async def test_a_second_launch_is_answered_during_the_offer_and_its_address_is_kept(
    library, publisher, launch
):
    await furnish(library, publisher)
    await library.close()
    overwrite(library.profile.database, 0)
    first = Instance(library.profile)
    assert first.claim(Launch())
    launch()
    offer = await eventually(lambda: shown(Recovery))
    second = Launch(publisher.serve("/offered", b""))
    assert not await asyncio.to_thread(Instance(library.profile).claim, second)
    await press(offer, "Rebuild")
    await eventually(lambda: publisher.asked("/offered"))


async def test_the_offer_can_be_declined(library, launch):
    await library.close()
    overwrite(library.profile.database, 0)
    running = launch()
    await press(await eventually(lambda: shown(Recovery)), "Quit")
    assert await running == 1
    assert (library.profile.damaged / "library.sqlite").exists()


@offscreen_tray
async def test_damage_met_while_reading_is_offered_one_too(library, publisher, launch):
    await furnish(library, publisher)
    await library.close()
    overwrite(library.profile.database, place_of(library.profile.database, "stories"))
    launch()
    window = await eventually(lambda: shown(MainWindow))
    await press(window, "Rebuild it")
    after = await eventually(lambda: shown(MainWindow) is not window and shown(MainWindow))
    await eventually(lambda: "Day 1" in cards_of(after))
    assert after.banner.isHidden()


@pytest.mark.parametrize("where", ["preferences", "feed"])
async def test_retention_says_first_what_it_will_remove(library, publisher, open_window, told, where):
    feed = await furnish(library, publisher, 12)
    ui = await open_window()
    if where == "feed":
        dialog = FeedSettingsDialog(ui.context, ui.window, feed).present()
    else:
        dialog = show_preferences(ui.context, ui.window, "storage")
    chooser = control(dialog, "Keep stories")
    before = chooser.currentText()
    for answer in ("Cancel", "Remove"):
        await eventually(lambda: chooser.currentText() == before)
        assert len(await titles(library)) == 11
        QTest.keyClick(chooser, Qt.Key.Key_End)
        if where == "feed":
            await press(dialog, "Save")
        question = await opened_over(dialog)
        await says(question, "This removes 4 stories")
        await press(question, answer)
        await closes(question)
    await eventually(lambda: told)
    assert (plain(told[0][0]), len(await titles(library))) == ("Removed 4 stories.", 7)
