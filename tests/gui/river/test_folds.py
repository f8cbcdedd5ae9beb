from datetime import timedelta

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from tests.gui.window_driver import Site
from tests.support.libraries import titles
from tests.support.waiting import eventually
from towpath.gui.river import scroll_bar
from towpath.model.stories import View

SECOND = timedelta(seconds=1)


@pytest.fixture
async def wire(site, library, publisher, clock):
    """25 stories in a row, above 30 from a favourite."""
    await site.start(library, 30)
    await library.subscriptions.configure([site.feed.id], favourite=True)
    return await Site(publisher, clock, "Town Wire", "Wire").start(library, 25, apart=SECOND)


def wires(ui):
    """Each card's number, and after it any fold's size as a negative one."""
    return [
        each
        for story in ui.cards.stories
        if story.title.startswith("Wire")
        for each in (int(story.title[5:]), story.fold and -story.fold.stories)
        if each
    ]


async def unseen(library, wire):
    return len(await titles(library, View(feed_id=wire.feed.id, only_unseen=True)))


async def test_a_flood_opens_and_closes_in_place_by_mouse_and_keys(open_window, wire, open_library):
    ui = await open_window()
    assert (wires(ui), len(ui.titles)) == ([25, 24, -23], 32)
    assert ui.spoken(1).endswith("23 more from Town Wire")
    assert "Right arrow" in ui.cards.model().index(1).data(Qt.ItemDataRole.AccessibleDescriptionRole)
    everything, before = list(range(25, 0, -1)), ui.cards.card_rect(1)
    for open_, close in (
        (lambda: ui.click_link(1), lambda: ui.click_link(1)),
        (lambda: ui.press("Right"), lambda: ui.press("Left")),
        (lambda: ui.press("K", "E"), lambda: ui.press(*"JJJ", "E")),
    ):
        open_()
        await eventually(lambda: wires(ui) == everything)
        assert (ui.cards.card_rect(1), ui.actions.story_actions.story) == (before, None)
        close()
        await eventually(lambda: wires(ui) == [25, 24, -23])
        assert ui.cards.current.title == "Wire 24"

    ui.press("E")
    await eventually(lambda: wires(ui) == everything)
    await ui.scroll(8)
    top = ui.top
    await ui.quit()
    ui = await open_window(await open_library())
    assert (ui.top, wires(ui)) == (top, everything)


async def test_arrivals_fold_above_the_reader_and_swallow_nothing_on_screen(
    open_window, wire, library, open_library
):
    ui = await open_window()
    await ui.scroll(1)
    top = ui.top
    assert top[0] in ("Wire 25", "Wire 24")
    await wire.publish(library, 40)
    await eventually(lambda: ui.pill == "40 new stories" and wires(ui)[0] == 65)
    assert (ui.top, wires(ui)[-2:]) == (top, [24, -23])
    await ui.resize(420, 600)
    assert ui.top[0] == top[0]
    await ui.quit()
    ui = await open_window(await open_library())
    assert ui.top[0] == top[0]
    assert wires(ui)[:4] == [65, 64, -38, 25]
    assert [row.card.story.title for row in ui.rows if row.stop_line] == ["Wire 25"]


async def test_at_the_very_top_arrivals_join_the_fold(open_window, wire, library):
    ui = await open_window()
    for newest in (26, 27):
        await wire.publish(library, 1)
        await eventually(lambda newest=newest: wires(ui) == [newest, newest - 1, 2 - newest])


async def test_a_fold_that_is_passed_is_seen_and_only_unseen_can_still_open_it(open_window, wire, library):
    ui = await open_window()
    ui.press("U")
    await ui.settle()
    ui.press("J", "J")
    await eventually(lambda: ui.cards.stories[0].seen)
    assert (wires(ui), await unseen(library, wire)) == ([25, 24, -23], 24)
    ui.press("J")
    await eventually(lambda: ui.cards.stories[1].seen)
    await eventually(lambda: not ui.window.catalogue.unseen(View(feed_id=wire.feed.id)))
    assert wires(ui) == [25, 24, -23]
    ui.click_link(1)
    await eventually(lambda: wires(ui) == list(range(25, 0, -1)))


async def test_an_opened_flood_of_thousands_pages_like_the_rest(open_window, wire, library):
    wire.write(2000, SECOND / 100)
    await wire.publish(library, 0)
    ui = await open_window()
    assert wires(ui) == [2025, 2024, -2023]
    ui.click_link(1)
    await eventually(lambda: 2023 in wires(ui))
    assert len(ui.titles) < 250
    ui.press("End")
    await eventually(lambda: wires(ui)[-1:] == [1] and ui.titles[-1] == "Story 1")
    assert len(ui.titles) < 250


@pytest.mark.parametrize("landmarks", [1000, 100], ids=["by card", "by date"])
async def test_the_scroll_bar_spans_the_whole_view_and_stays_where_it_is_dropped(
    open_window, site, library, monkeypatch, landmarks
):
    monkeypatch.setattr(scroll_bar, "LANDMARKS", landmarks)
    monkeypatch.setattr("towpath.gui.river.pane.LANDMARKS", landmarks)
    await site.start(library, 600)
    ui = await open_window()
    bar = await eventually(lambda: ui.river.scroll_bar.isVisible() and ui.river.scroll_bar)
    assert ui.window.childAt(bar.mapTo(ui.window, QPoint(6, 15))) is bar
    QTest.mousePress(bar, Qt.MouseButton.LeftButton, pos=QPoint(6, 15))
    bar.setSliderPosition(dropped := bar.maximum() // 2)
    QTest.mouseRelease(bar, Qt.MouseButton.LeftButton, pos=QPoint(6, 15))
    await eventually(lambda: ui.top[0] != "Story 600")
    assert abs(int(ui.top[0][6:]) - 300) <= 5
    assert abs(bar.value() - dropped) <= 1
    await ui.scroll(10)
    assert bar.value() > dropped + 5
    ui.press("End")
    await eventually(lambda: bar.value() == bar.maximum())
