from datetime import timedelta

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from tests.gui.desk import Site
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


def wires(desk):
    """Each card's number, and after it any fold's size as a negative one."""
    return [
        each
        for story in desk.cards.stories
        if story.title.startswith("Wire")
        for each in (int(story.title[5:]), story.fold and -story.fold.stories)
        if each
    ]


async def unseen(library, wire):
    return len(await titles(library, View(feed_id=wire.feed.id, only_unseen=True)))


async def test_a_flood_opens_and_closes_in_place_by_mouse_and_keys(sit, wire, open_library):
    desk = await sit()
    assert (wires(desk), len(desk.titles)) == ([25, 24, -23], 32)
    assert desk.spoken(1).endswith("23 more from Town Wire")
    assert "Right arrow" in desk.cards.model().index(1).data(Qt.ItemDataRole.AccessibleDescriptionRole)
    everything, before = list(range(25, 0, -1)), desk.cards.card_rect(1)
    for open_, close in (
        (lambda: desk.click_link(1), lambda: desk.click_link(1)),
        (lambda: desk.press("Right"), lambda: desk.press("Left")),
        (lambda: desk.press("K", "E"), lambda: desk.press(*"JJJ", "E")),
    ):
        open_()
        await eventually(lambda: wires(desk) == everything)
        assert (desk.cards.card_rect(1), desk.window.story_actions.story) == (before, None)
        close()
        await eventually(lambda: wires(desk) == [25, 24, -23])
        assert desk.cards.current.title == "Wire 24"

    desk.press("E")
    await eventually(lambda: wires(desk) == everything)
    await desk.scroll(8)
    top = desk.top
    await desk.quit()
    desk = await sit(await open_library())
    assert (desk.top, wires(desk)) == (top, everything)


async def test_arrivals_fold_above_the_reader_and_swallow_nothing_on_screen(sit, wire, library, open_library):
    desk = await sit()
    await desk.scroll(1)
    top = desk.top
    assert top[0] in ("Wire 25", "Wire 24")
    await wire.publish(library, 40)
    await eventually(lambda: desk.pill == "40 new stories" and wires(desk)[0] == 65)
    assert (desk.top, wires(desk)[-2:]) == (top, [24, -23])
    await desk.resize(420, 600)
    assert desk.top[0] == top[0]
    await desk.quit()
    desk = await sit(await open_library())
    assert desk.top[0] == top[0]
    assert wires(desk)[:4] == [65, 64, -38, 25]
    assert [row.card.story.title for row in desk.rows if row.stop_line] == ["Wire 25"]


async def test_at_the_very_top_arrivals_join_the_fold(sit, wire, library):
    desk = await sit()
    for newest in (26, 27):
        await wire.publish(library, 1)
        await eventually(lambda newest=newest: wires(desk) == [newest, newest - 1, 2 - newest])


async def test_a_fold_that_is_passed_is_seen_and_only_unseen_can_still_open_it(sit, wire, library):
    desk = await sit()
    desk.press("U")
    await desk.still()
    desk.press("J", "J")
    await eventually(lambda: desk.cards.stories[0].seen)
    assert (wires(desk), await unseen(library, wire)) == ([25, 24, -23], 24)
    desk.press("J")
    await eventually(lambda: desk.cards.stories[1].seen)
    await eventually(lambda: not desk.window.catalogue.unseen(View(feed_id=wire.feed.id)))
    assert wires(desk) == [25, 24, -23]
    desk.click_link(1)
    await eventually(lambda: wires(desk) == list(range(25, 0, -1)))


async def test_an_opened_flood_of_thousands_pages_like_the_rest(sit, wire, library):
    wire.write(2000, SECOND / 100)
    await wire.publish(library, 0)
    desk = await sit()
    assert wires(desk) == [2025, 2024, -2023]
    desk.click_link(1)
    await eventually(lambda: 2023 in wires(desk))
    assert len(desk.titles) < 250
    desk.press("End")
    await eventually(lambda: wires(desk)[-1:] == [1] and desk.titles[-1] == "Story 1")
    assert len(desk.titles) < 250


@pytest.mark.parametrize("landmarks", [1000, 100], ids=["by card", "by date"])
async def test_the_scroll_bar_spans_the_whole_view_and_stays_where_it_is_dropped(
    sit, site, library, monkeypatch, landmarks
):
    monkeypatch.setattr(scroll_bar, "LANDMARKS", landmarks)
    monkeypatch.setattr("towpath.gui.river.pane.LANDMARKS", landmarks)
    await site.start(library, 600)
    desk = await sit()
    bar = await eventually(lambda: desk.river.scroll_bar.isVisible() and desk.river.scroll_bar)
    assert desk.window.childAt(bar.mapTo(desk.window, QPoint(6, 15))) is bar
    QTest.mousePress(bar, Qt.MouseButton.LeftButton, pos=QPoint(6, 15))
    bar.setSliderPosition(dropped := bar.maximum() // 2)
    QTest.mouseRelease(bar, Qt.MouseButton.LeftButton, pos=QPoint(6, 15))
    await eventually(lambda: desk.top[0] != "Story 600")
    assert abs(int(desk.top[0][6:]) - 300) <= 5
    assert abs(bar.value() - dropped) <= 1
    await desk.scroll(10)
    assert bar.value() > dropped + 5
    desk.press("End")
    await eventually(lambda: bar.value() == bar.maximum())
