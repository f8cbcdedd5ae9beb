from datetime import timedelta

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QScrollBar

from tests.gui.window_driver import Site
from tests.support.libraries import stories, titles
from tests.support.waiting import eventually
from towpath.gui.river import loading
from towpath.gui.widgets import formatting
from towpath.model.stories import View


async def turn_over(ui):
    wanted = not ui.river.view.oldest_first
    ui.command("View", "Oldest first")
    await eventually(lambda: ui.river.view.oldest_first == wanted and ui.river.ready)
    return ui


async def see_oldest(library, count):
    await library.stories.mark_seen(story.id for story in (await stories(library))[-count:])


async def test_it_opens_at_the_oldest_unseen_and_is_remembered_for_that_view(
    open_window, site, library, open_library
):
    await site.start(library, 90)
    await see_oldest(library, 20)
    ui = await turn_over(await open_window())
    assert [story.title for story in ui.cards.on_screen()[:2]] == ["Story 21", "Story 22"]
    await ui.scroll(5)
    top = ui.top
    await ui.choose("Harbour Notes")
    assert ui.top[0] == "Story 90"
    await ui.choose("River")
    assert ui.top == top

    await ui.quit()
    ui = await open_window(await open_library())
    assert ui.top[0] == top[0] != "Story 21"
    assert [row.card.story.title for row in ui.rows if row.stop_line] == [top[0]]
    assert ui.pill is None
    await turn_over(ui)
    assert (ui.top[0], ui.titles.index("Story 22") < ui.titles.index("Story 21")) == (top[0], True)


async def test_with_nothing_unseen_it_opens_at_the_newest(open_window, site, library):
    await site.start(library, 90)
    await see_oldest(library, 90)
    ui = await turn_over(await open_window())
    assert ui.cards.on_screen()[-1].title == "Story 90"


async def test_only_scrolling_down_counts_as_seeing(open_window, site, library):
    await site.start(library, 60)
    await see_oldest(library, 20)
    ui = await turn_over(await open_window())
    await ui.scroll(-5)
    await ui.scroll(8)
    ui.river.leave()

    async def oldest_unseen_is_on_top():
        return (await titles(library, View(only_unseen=True)))[-1] == ui.top[0] != "Story 21"

    await eventually(oldest_unseen_is_on_top)


async def test_arrivals_wait_below_behind_the_pill(open_window, site, library):
    await site.start(library, 80)
    ui = await turn_over(await open_window())
    top = ui.top
    await site.publish(library, 30)
    await eventually(lambda: ui.pill == "30 new stories")
    assert (ui.top, ui.river.pill.y() > ui.river.height() / 2) == (top, True)
    ui.click(ui.river.pill)
    await eventually(lambda: ui.top[0] == "Story 81")
    ui.press("T")
    await eventually(lambda: ui.cards.on_screen()[-1].title == "Story 110" and ui.pill is None)
    ui.press("Home")
    await eventually(lambda: ui.top[0] == "Story 1")


async def test_a_toast_does_not_cover_the_pill(open_window, site, library):
    await site.start(library, 80)
    ui = await turn_over(await open_window(width=700))
    await site.publish(library, 3)
    await eventually(lambda: ui.pill)
    ui.press("Shift+A")
    await eventually(lambda: ui.toast)
    assert ui.window.toast.geometry().bottom() < ui.river.pill.mapTo(ui.window, QPoint()).y()


async def test_every_story_passes_once_in_each_direction(open_window, site, library):
    await site.start(library, 250)
    ui, everything = await turn_over(await open_window()), await titles(library)
    bar = ui.cards.verticalScrollBar()
    for step, expected in ((500, everything[::-1]), (-500, everything)):
        met = {}
        while len(met) < len(everything):
            met |= dict.fromkeys(story.title for story in ui.cards.on_screen()[:: step // 500])
            bar.setValue(bar.value() + step)
            await eventually(lambda: not loading.runs_short(ui.cards.loaded, ui.cards.rows_on_screen()[0]))
        assert list(met) == expected


async def test_a_date_leads_to_its_first_story_and_the_scroll_bar_follows(open_window, site, library, clock):
    await site.start(library, 200, apart=timedelta(hours=6))
    ui = await turn_over(await open_window())
    bar = ui.river.scroll_bar
    await eventually(bar.isVisible)
    assert bar.value() == 0
    ui.press("D")
    await ui.dialog()
    ui.press("Up", "Return")
    day = formatting.local_day(clock.now()) - timedelta(days=7)
    first = [each for each in await stories(library) if formatting.local_day(each.published) == day][-1]
    await eventually(lambda: ui.top[0] == first.title)
    assert ui.rows[ui.cards.rows_on_screen()[0]].heading
    assert f"Story {bar.value() + 1}" == first.title
    bar.setSliderPosition(40)
    bar.triggerAction(QScrollBar.SliderAction.SliderMove)
    await eventually(lambda: ui.top[0] == "Story 41")


async def test_a_flood_shows_its_oldest_stories_and_opens_downwards(
    open_window, site, library, publisher, clock
):
    await site.start(library, 1, apart=timedelta(minutes=5))
    wire = await Site(publisher, clock, "Town Wire", "Wire").start(library, 9, apart=timedelta(seconds=1))
    ui = await turn_over(await open_window())
    folded = ["Story 1", "Wire 1", "Wire 2"]
    assert (ui.titles, ui.cards.stories[2].fold.stories) == (folded, 7)
    await wire.publish(library, 2)
    await eventually(lambda: ui.cards.stories[2].fold.stories == 9 and ui.pill is None)
    ui.click_link(2)
    await eventually(lambda: ui.titles == ["Story 1", *(f"Wire {number}" for number in range(1, 12))])
    ui.click_link(2)
    await eventually(lambda: ui.titles == folded)
