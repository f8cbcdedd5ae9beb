"""The "You stopped here" line and the pills, where unseen stories lie between seen ones."""

from PySide6.QtCore import QPoint, QRect

from tests.support.libraries import stories
from tests.support.waiting import eventually
from towpath.model.stories import View


def words(button):
    return button.text() if button.isVisible() else None


def area(ui, widget):
    return QRect(widget.mapTo(ui.window, QPoint()), widget.size())


async def see(library, numbers):
    titles = {f"Story {number}" for number in numbers}
    found = await library.stories.older(View(), limit=1000)
    await library.stories.mark_seen(story.id for story in found if story.title in titles)


async def test_the_line_tells_of_the_unseen_stories_below_it(open_window, site, library, open_library):
    await site.start(library, 20)
    await see(library, range(1, 21))
    ui = await open_window()
    await ui.scroll(2)
    await site.publish(library, 600)
    await eventually(lambda: ui.pill == "600 new stories")
    ui.click(ui.river.pill)
    await eventually(lambda: ui.top[0] == "Story 620")
    await see(library, range(582, 621))
    await ui.quit()

    library = await open_library()
    await site.publish(library, 2)
    ui = await open_window(library)
    link = ui.river.pills.stop_line.link
    await eventually(lambda: words(link) == "561 unseen below")
    ui.click(link)
    await eventually(lambda: ui.top[0] == "Story 581")
    ui.press("Alt+Left")
    await eventually(lambda: ui.top[0] == "Story 622")
    await see(library, range(1, 582))
    await eventually(lambda: words(link) is None)
    assert ui.river.pills.stop_line.isVisible()


async def test_amid_seen_stories_a_pill_leads_to_the_unseen_on_each_side(open_window, site, library):
    await site.start(library, 200)
    await see(library, set(range(1, 201)) - {190, 189, 30})
    ui = await open_window()
    pills = ui.river.pills
    await eventually(lambda: (words(pills.above), words(pills.below)) == (None, "3 unseen below"))
    ui.river.go_to_story((await stories(library))[60].place)
    await eventually(lambda: (words(pills.above), words(pills.below)) == ("2 unseen above", "1 unseen below"))
    ui.click(pills.below)
    await eventually(lambda: ui.top[0] == "Story 30" and not words(pills.above) and not words(pills.below))
    ui.press("Alt+Left")
    await eventually(lambda: words(pills.above))
    ui.click(pills.above)
    await eventually(lambda: ui.top[0] == "Story 190")


async def test_the_pill_never_covers_the_line(open_window, site, library, open_library):
    await site.start(library, 30)
    ui = await open_window()
    await ui.scroll(1)
    await ui.quit()
    library = await open_library()
    await site.publish(library, 40)
    ui = await open_window(library)
    await eventually(lambda: ui.pill)
    bar, line, heights = ui.cards.verticalScrollBar(), ui.river.pills.stop_line, set()
    for _ in range(60):
        bar.setValue(bar.value() - 3)
        assert line.isVisible()
        assert not area(ui, line).intersects(area(ui, ui.river.pill))
        heights.add(ui.river.pill.y())
    assert ui.pill and len(heights) > 1
