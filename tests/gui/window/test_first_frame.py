import asyncio
from functools import cache

from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest

from tests.support.waiting import eventually
from towpath.gui.actions.window_actions import WindowActions
from towpath.gui.river import loading
from towpath.gui.river.story_list import StoryList
from towpath.gui.window import first_frame
from towpath.gui.window.main_window import MainWindow


async def test_the_first_frame_is_full_of_cards_and_more_follow(context, site, library, monkeypatch):
    await site.start(library, loading.PAGE + 20)
    await library.settings.remember("view", "feed:1")
    monkeypatch.setattr(first_frame, "STORIES_SECONDS", 60)
    frames, paint = [], StoryList.paintEvent
    monkeypatch.setattr(
        StoryList,
        "paintEvent",
        lambda cards, event: (frames.append(cards.on_screen()), paint(cards, event))[1],
    )
    context.launched.clear()
    window = MainWindow(context)
    async with first_frame.first_frame_painted(window, lambda: None):
        first = (await eventually(lambda: frames))[0]
    cards = window.river.cards
    assert cards.card_rect(len(first) - 1).bottom() >= cards.viewport().height() - 50

    context.launched.set()
    await eventually(lambda: window.catalogue.loaded and len(cards.stories) >= loading.PAGE)
    assert cards.on_screen() == first


async def test_a_key_pressed_before_the_first_frame_is_obeyed(context, monkeypatch):
    monkeypatch.setattr(first_frame, "STORIES_SECONDS", 60)
    disk = asyncio.Event()

    async def slowly(*arguments):
        await disk.wait()
        return []

    monkeypatch.setattr(context.library.stories, "around", slowly)
    window = MainWindow(context)
    actions = cache(lambda: WindowActions(window))

    async def paint():
        async with first_frame.first_frame_painted(window, actions):
            pass

    painting = asyncio.create_task(paint())
    await eventually(window.isVisible)
    window.activateWindow()
    await eventually(window.isActiveWindow)
    QTimer.singleShot(0, lambda: QTest.keyClick(window.windowHandle(), Qt.Key.Key_U))  # it runs a loop
    await eventually(lambda: window.river.view.only_unseen)
    disk.set()
    await painting


async def test_so_is_one_pressed_while_the_rest_of_the_library_is_built(context):
    window = MainWindow(context)
    async with first_frame.first_frame_painted(window, cache(lambda: WindowActions(window))):
        await context.library.build_the_rest()
        window.activateWindow()
        await eventually(window.isActiveWindow)
        QTimer.singleShot(0, lambda: QTest.keyClick(window.windowHandle(), Qt.Key.Key_U))
        await eventually(lambda: window.river.view.only_unseen)
