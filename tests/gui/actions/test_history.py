import random
from datetime import timedelta
from itertools import groupby

import pytest
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication

from tests.gui.window_driver import Site
from tests.support.libraries import stories
from tests.support.waiting import eventually


async def go(ui, *keys):
    ui.press(*keys)
    await ui.settle()


def click_native(ui, point, button):
    """Click as the system does, on the native window. QTest would spin a second event loop for that."""
    for kind in (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonRelease):
        event = QMouseEvent(
            kind, QPointF(point), QPointF(point), button, button, Qt.KeyboardModifier.NoModifier
        )
        QApplication.sendEvent(ui.window.windowHandle(), event)


async def search(ui, *parts):
    ui.press("/")
    for part in parts:
        ui.type(part)
        await eventually(lambda: ui.actions.navigation.choice.query == ui.window.header.search.text())
    await go(ui, "Return")


async def test_back_from_the_pill_returns_to_the_pixel_and_the_selected_card(open_window, site, library):
    await site.start(library, 60)
    ui = await open_window()
    await ui.scroll(9)
    await go(ui, "J", "J")
    await site.publish(library, 200)
    await eventually(lambda: ui.pill)
    before = ui.top, ui.cards.current.id
    ui.click(ui.river.pill)
    await ui.settle()
    assert ui.top[0] == "Story 260"
    await go(ui, "Alt+Left")
    assert (ui.top, ui.cards.current.id) == before
    await go(ui, "Alt+Right")
    assert ui.top[0] == "Story 260"
    assert not ui.actions.commands.actions["jump_forward"].isEnabled()


async def test_the_side_buttons_work_over_any_pane_and_do_nothing_else(open_window, site, library):
    await site.start(library, 200)
    ui = await open_window()
    await go(ui, "End")
    end = ui.top
    for widget in (ui.cards, ui.sidebar, ui.window.header.search):
        point = widget.mapTo(ui.window, widget.rect().center())
        click_native(ui, point, Qt.MouseButton.BackButton)
        await ui.settle()
        assert ui.top[0] == "Story 200"
        click_native(ui, point, Qt.MouseButton.ForwardButton)
        await ui.settle()
        assert (ui.top, ui.cards.current) == (end, None)


async def test_a_search_is_one_jump_however_slowly_it_is_typed(open_window, site, library):
    await site.start(library, 80)
    ui = await open_window()
    await ui.scroll(5)
    before = ui.top
    await search(ui, "har", "bour")
    await ui.scroll(12)
    found = ui.top
    await go(ui, "Alt+Left")
    assert (ui.top, ui.window.header.search.text()) == (before, "")
    await go(ui, "Alt+Right")
    assert (ui.top, ui.window.header.search.text()) == (found, "harbour")


async def test_back_reopens_the_story_and_finds_it_among_only_unseen(open_window, site, library):
    await site.start(library, 30)
    ui = await open_window()
    await go(ui, "U")
    ui.click_card(0)
    await eventually(lambda: ui.cards.stories[0].seen)
    before = ui.top
    await go(ui, "Ctrl+3")
    await go(ui, "Alt+Left")
    await eventually(lambda: ui.actions.story_actions.story)
    assert (ui.top, ui.actions.story_actions.story.title) == (before, "Story 30")


async def test_back_skips_a_feed_that_has_gone(open_window, site, library, publisher, clock):
    await site.start(library, 3)
    other = await Site(publisher, clock, "Town Wire", "Wire").start(library, 3)
    ui = await open_window()
    await ui.choose("Harbour Notes")
    await ui.choose("Town Wire")
    await ui.choose("Starred")
    await library.subscriptions.unsubscribe([other.feed.id])
    await eventually(lambda: not ui.row("Town Wire"))
    await go(ui, "Alt+Left")
    assert ui.river.view.feed_id == site.feed.id


@pytest.mark.parametrize("seed", range(4))
async def test_back_and_forward_always_return_to_the_same_story(
    open_window, site, library, publisher, clock, seed
):
    chance = random.Random(seed)
    await site.start(library, 120, apart=timedelta(hours=2))
    await Site(publisher, clock, "Town Wire", "Wire").start(library, 90, apart=timedelta(minutes=9))
    everything = await stories(library)
    ui = await open_window()
    if seed % 2:
        ui.command("View", "Oldest first")
        await eventually(lambda: ui.river.view.oldest_first and ui.river.ready)

    async def date():
        ui.river.go_to_day(chance.choice(everything).published.date())

    async def other_view():
        await ui.choose(chance.choice(sorted({"River", "Town Wire"} - {ui.window.header.title.text()})))

    def where():
        return ui.river.view, ui.cards.on_screen() and ui.top

    jumps = [
        date,
        lambda: go(ui, chance.choice(["T"] if ui.river.view.query else ["T", "U"])),
        lambda: go(ui, chance.choice(["Home", "End"])),
        other_view,
        lambda: go(ui, "Esc") if ui.river.view.query else search(ui, chance.choice(["wire", "story"])),
    ]
    trail = []
    for _ in range(10):
        ui.river.setFocus()
        bar = ui.cards.verticalScrollBar()
        bar.setValue(bar.value() + chance.randint(-400, 400))
        trail.append(where())
        await chance.choice(jumps)()
        await ui.settle()
    trail.append(where())
    trail = [place for place, _repeats in groupby(trail)]
    await go(ui, "Ctrl+3")
    await site.publish(library, 2)
    for key, expected in (("Alt+Left", trail[::-1]), ("Alt+Right", trail[1:])):
        for wanted in expected:
            await go(ui, key)
            cards, (view, top) = ui.cards, wanted
            shown = [(cards.stories[row].title, cards.card_rect(row).y()) for row in cards.rows_on_screen()]
            assert ui.river.view == view
            assert top in shown[:2] if top else not shown  # an arrival may show where the heading was
