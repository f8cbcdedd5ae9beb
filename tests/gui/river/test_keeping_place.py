from datetime import timedelta

from tests.gui.window_driver import Site
from tests.support.feeds import item, rss
from tests.support.libraries import check, follow, stories, titles
from tests.support.waiting import eventually
from towpath.gui.river import loading
from towpath.gui.widgets import formatting
from towpath.model.stories import View


def below_the_line(ui):
    return [row.card.story.title for row in ui.rows if row.stop_line]


async def seen(library):
    return [story.title for story in await stories(library) if story.seen]


async def test_arrivals_resizing_other_views_and_a_restart_leave_the_same_story_at_the_top(
    open_window, site, library, open_library
):
    await site.start(library, 60)
    ui = await open_window()
    await ui.scroll(17)
    top = ui.top
    assert top[0] != "Story 60"

    await site.publish(library, 500)
    await eventually(lambda: ui.pill == "500 new stories")
    assert ui.top == top
    for size in ((420, 500), (1500, 900), (1240, 800)):
        await ui.resize(*size)
        assert ui.top[0] == top[0]
    for compact in (True, False):
        await library.settings.change(compact=compact)
        assert ui.top[0] == top[0]
    await ui.choose("Harbour Notes")
    assert ui.top[0] == "Story 560"
    await ui.choose("River")
    assert ui.top == top

    await ui.quit()
    ui = await open_window(await open_library())
    assert ui.top == top
    await eventually(lambda: ui.pill == "500 new stories")
    ui.click(ui.river.pill)
    await eventually(lambda: ui.top[0] == "Story 560" and ui.pill is None)


async def test_at_the_very_top_stories_flow_in(open_window, site, library):
    await site.start(library, 20)
    ui = await open_window()
    await site.publish(library, 200)
    await eventually(lambda: ui.top[0] == "Story 220")
    assert ui.pill is None


async def test_nothing_flows_in_beside_an_open_story(open_window, site, library):
    await site.start(library, 20)
    ui = await open_window()
    ui.click_card(0)
    before = ui.cards.card_rect(0).y()
    await site.publish(library, 7)
    await eventually(lambda: ui.pill == "7 new stories")
    assert ui.cards.card_rect(ui.titles.index("Story 20")).y() == before


async def test_scrolling_up_alone_reaches_the_new_stories_and_counts_them_down(open_window, site, library):
    await site.start(library, 20)
    ui = await open_window()
    await ui.scroll(1)
    await site.publish(library, 7)
    await eventually(lambda: ui.pill == "7 new stories")
    await ui.scroll(-3)
    await eventually(lambda: ui.pill in ("4 new stories", "5 new stories"))
    await ui.scroll(-10)
    await eventually(lambda: ui.pill is None)
    assert ui.top[0] == "Story 27"


async def test_a_line_marks_the_last_visit_and_outlasts_a_look_elsewhere(
    open_window, site, library, open_library, clock
):
    await site.start(library, 10)
    ui, left_at = await open_window(), clock.now()
    assert below_the_line(ui) == []
    await ui.quit()
    library = await open_library()
    await site.publish(library, 3)
    ui = await open_window(library)
    assert (ui.top[0], below_the_line(ui), ui.cards.stop.moment) == ("Story 13", ["Story 10"], left_at)
    await ui.choose("Starred")
    await ui.choose("River")
    assert below_the_line(ui) == ["Story 10"]
    await ui.choose("Starred")
    await site.publish(library, 1)
    clock.advance(hours=2)
    await ui.choose("River")
    assert below_the_line(ui) == ["Story 13"]


async def test_what_flows_in_while_the_reader_is_elsewhere_gets_the_line(open_window, site, library):
    await site.start(library, 10)
    ui = await open_window()
    ui.command("Help", "About Towpath")
    await ui.dialog()
    await site.publish(library, 2)
    await eventually(lambda: below_the_line(ui) == ["Story 10"])


async def test_a_late_arrival_lands_above_what_was_shown(open_window, library, publisher, clock):
    known = item("Known", clock.now() - timedelta(hours=1))
    feed = await follow(library, publisher.serve("/feed", rss(known)))
    ui = await open_window()
    await library.stories.mark_seen([])  # queues behind the window's note of what it has shown
    publisher.serve("/feed", rss(known, item("Late", clock.now() - timedelta(hours=5))))
    await check(library, feed)
    await eventually(lambda: ui.titles == ["Late", "Known"])


async def test_scrolling_past_counts_as_seen_and_only_that(open_window, site, library):
    await site.start(library, 40)
    ui = await open_window()
    await ui.scroll(5)
    passed = ui.titles[: ui.cards.rows_on_screen()[0]]
    assert len(passed) > 3
    await eventually(lambda: matches(library, passed))


async def matches(library, expected):
    return await seen(library) == expected


async def test_the_last_screenful_is_seen_on_reaching_it(open_window, site, library):
    await site.start(library, 3)
    ui = await open_window()
    await ui.scroll(1)
    await eventually(lambda: matches(library, ["Story 3", "Story 2", "Story 1"]))


async def test_scrolling_does_not_overrule_marking_unseen(open_window, site, library):
    await site.start(library, 3)
    ui = await open_window()
    ui.press("J", "M", "M")
    await eventually(lambda: ui.toast == "Marked as unseen.")
    await ui.scroll(1)
    await eventually(lambda: matches(library, ["Story 2", "Story 1"]))


async def test_the_whole_river_passes_once_in_each_direction_through_a_bounded_model(
    open_window, site, library
):
    await site.start(library, 700)
    ui, everything = await open_window(), await titles(library)
    bar = ui.cards.verticalScrollBar()
    for step, expected in ((500, everything), (-500, everything[::-1])):
        met = {}
        while len(met) < len(everything):
            met |= dict.fromkeys(story.title for story in ui.cards.on_screen()[:: step // 500])
            bar.setValue(bar.value() + step)
            await eventually(lambda: not loading.runs_short(ui.cards.loaded, ui.cards.rows_on_screen()[0]))
            assert ui.cards.model().rowCount() <= 250
        assert list(met) == expected


async def test_home_and_end(open_window, site, library):
    await site.start(library, 200)
    ui = await open_window()
    ui.press("End")
    await eventually(lambda: ui.cards.on_screen()[-1].title == "Story 1")
    ui.press("Home")
    await eventually(lambda: ui.top[0] == "Story 200")


async def test_only_unseen_keeps_what_is_being_read(open_window, site, library):
    await site.start(library, 30)
    await library.stories.mark_seen(story.id for story in (await stories(library))[:5])
    ui = await open_window()
    ui.press("U")
    await eventually(lambda: ui.titles[0] == "Story 25")
    await ui.scroll(4)
    top = ui.top
    await eventually(lambda: ui.cards.stories[0].seen)
    assert (ui.top, ui.titles[0]) == (top, "Story 25")

    ui.press("Shift+A")
    await eventually(lambda: ui.notice == "You have seen everything")
    ui.press("Ctrl+Z")
    await eventually(lambda: ui.notice is None and top[0] in ui.titles)
    ui.click(ui.window.header.only_unseen)
    await eventually(lambda: len(ui.titles) == 30)


async def test_mark_all_seen_spares_the_stories_behind_the_pill(open_window, site, library):
    await site.start(library, 20)
    ui = await open_window()
    await ui.scroll(2)
    await site.publish(library, 2)
    await eventually(lambda: ui.pill)
    ui.press("Shift+A")
    await eventually(lambda: ui.toast == "Marked all as seen. The new stories stay unseen.")
    assert await titles(library, View(only_unseen=True)) == ["Story 22", "Story 21"]


async def test_go_to_date(open_window, site, library, clock):
    await site.start(library, 300, apart=timedelta(hours=6))
    ui = await open_window()
    ui.press("D")
    await ui.dialog()
    wanted = formatting.local_day(clock.now()) - timedelta(days=7)
    ui.press("Up", "Return")
    first_of_day = next(
        each for each in await stories(library) if formatting.local_day(each.published) == wanted
    )
    await eventually(lambda: ui.top[0] == first_of_day.title)
    assert ui.rows[ui.cards.rows_on_screen()[0]].heading
    assert await seen(library) == []


async def test_when_the_top_story_goes_the_next_one_takes_its_place(
    open_window, site, library, publisher, clock
):
    await site.start(library, 40)
    clock.advance(seconds=30)
    other = await Site(publisher, clock, "Town Wire", "Wire").start(library, 40)
    ui = await open_window()
    await ui.scroll(10)
    while not ui.top[0].startswith("Wire"):
        await ui.scroll(1)
    following = ui.cards.on_screen()[1].title
    await library.subscriptions.unsubscribe([other.feed.id])
    await eventually(lambda: ui.top[0] == following)


async def test_a_visit_under_a_fast_clock_does_not_hide_later_news(
    open_window, site, library, publisher, clock
):
    await site.start(library, 20, apart=timedelta(days=1))
    feed, today = await follow(library, publisher.serve("/undated", rss())), clock.now()
    clock.advance(days=365)
    publisher.serve("/undated", rss(item("Undated")))
    await check(library, feed)
    ui = await open_window()
    await eventually(lambda: ui.top[0] == "Undated")

    clock.set(today + timedelta(hours=1))
    await site.publish(library, 1)
    await eventually(lambda: ui.top[0] == "Story 21")
    await ui.scroll(5)
    await site.publish(library, 7)
    await eventually(lambda: ui.pill == "7 new stories")
