from datetime import timedelta

from tests.gui.desk import Site
from tests.support.feeds import item, rss
from tests.support.libraries import check, follow, stories, titles
from tests.support.waiting import eventually
from towpath.gui.river import loading
from towpath.gui.widgets import formatting
from towpath.model.stories import View


def below_the_line(desk):
    return [row.card.story.title for row in desk.rows if row.stop_line]


async def seen(library):
    return [story.title for story in await stories(library) if story.seen]


async def test_arrivals_resizing_other_views_and_a_restart_leave_the_same_story_at_the_top(
    sit, site, library, open_library
):
    await site.start(library, 60)
    desk = await sit()
    await desk.scroll(17)
    top = desk.top
    assert top[0] != "Story 60"

    await site.publish(library, 500)
    await eventually(lambda: desk.pill == "500 new stories")
    assert desk.top == top
    for size in ((420, 500), (1500, 900), (1240, 800)):
        await desk.resize(*size)
        assert desk.top[0] == top[0]
    for compact in (True, False):
        await library.settings.change(compact=compact)
        assert desk.top[0] == top[0]
    await desk.choose("Harbour Notes")
    assert desk.top[0] == "Story 560"
    await desk.choose("River")
    assert desk.top == top

    await desk.quit()
    desk = await sit(await open_library())
    assert desk.top == top
    await eventually(lambda: desk.pill == "500 new stories")
    desk.click(desk.river.pill)
    await eventually(lambda: desk.top[0] == "Story 560" and desk.pill is None)


async def test_at_the_very_top_stories_flow_in(sit, site, library):
    await site.start(library, 20)
    desk = await sit()
    await site.publish(library, 200)
    await eventually(lambda: desk.top[0] == "Story 220")
    assert desk.pill is None


async def test_nothing_flows_in_beside_an_open_story(sit, site, library):
    await site.start(library, 20)
    desk = await sit()
    desk.click_card(0)
    before = desk.cards.card_rect(0).y()
    await site.publish(library, 7)
    await eventually(lambda: desk.pill == "7 new stories")
    assert desk.cards.card_rect(desk.titles.index("Story 20")).y() == before


async def test_scrolling_up_alone_reaches_the_new_stories_and_counts_them_down(sit, site, library):
    await site.start(library, 20)
    desk = await sit()
    await desk.scroll(1)
    await site.publish(library, 7)
    await eventually(lambda: desk.pill == "7 new stories")
    await desk.scroll(-3)
    await eventually(lambda: desk.pill in ("4 new stories", "5 new stories"))
    await desk.scroll(-10)
    await eventually(lambda: desk.pill is None)
    assert desk.top[0] == "Story 27"


async def test_a_line_marks_the_last_visit_and_outlasts_a_look_elsewhere(
    sit, site, library, open_library, clock
):
    await site.start(library, 10)
    desk, left_at = await sit(), clock.now()
    assert below_the_line(desk) == []
    await desk.quit()
    library = await open_library()
    await site.publish(library, 3)
    desk = await sit(library)
    assert (desk.top[0], below_the_line(desk), desk.cards.stop.moment) == ("Story 13", ["Story 10"], left_at)
    await desk.choose("Starred")
    await desk.choose("River")
    assert below_the_line(desk) == ["Story 10"]
    await desk.choose("Starred")
    await site.publish(library, 1)
    clock.advance(hours=2)
    await desk.choose("River")
    assert below_the_line(desk) == ["Story 13"]


async def test_what_flows_in_while_the_reader_is_elsewhere_gets_the_line(sit, site, library):
    await site.start(library, 10)
    desk = await sit()
    desk.command("Help", "About Towpath")
    await desk.dialog()
    await site.publish(library, 2)
    await eventually(lambda: below_the_line(desk) == ["Story 10"])


async def test_a_late_arrival_lands_above_what_was_shown(sit, library, publisher, clock):
    known = item("Known", clock.now() - timedelta(hours=1))
    feed = await follow(library, publisher.serve("/feed", rss(known)))
    desk = await sit()
    await library.stories.mark_seen([])  # queues behind the window's note of what it has shown
    publisher.serve("/feed", rss(known, item("Late", clock.now() - timedelta(hours=5))))
    await check(library, feed)
    await eventually(lambda: desk.titles == ["Late", "Known"])


async def test_scrolling_past_counts_as_seen_and_only_that(sit, site, library):
    await site.start(library, 40)
    desk = await sit()
    await desk.scroll(5)
    passed = desk.titles[: desk.cards.rows_on_screen()[0]]
    assert len(passed) > 3
    await eventually(lambda: matches(library, passed))


async def matches(library, expected):
    return await seen(library) == expected


async def test_the_last_screenful_is_seen_on_reaching_it(sit, site, library):
    await site.start(library, 3)
    desk = await sit()
    await desk.scroll(1)
    await eventually(lambda: matches(library, ["Story 3", "Story 2", "Story 1"]))


async def test_scrolling_does_not_overrule_marking_unseen(sit, site, library):
    await site.start(library, 3)
    desk = await sit()
    desk.press("J", "M", "M")
    await eventually(lambda: desk.toast == "Marked as unseen.")
    await desk.scroll(1)
    await eventually(lambda: matches(library, ["Story 2", "Story 1"]))


async def test_the_whole_river_passes_once_in_each_direction_through_a_bounded_model(sit, site, library):
    await site.start(library, 700)
    desk, everything = await sit(), await titles(library)
    bar = desk.cards.verticalScrollBar()
    for step, expected in ((500, everything), (-500, everything[::-1])):
        met = {}
        while len(met) < len(everything):
            met |= dict.fromkeys(story.title for story in desk.cards.on_screen()[:: step // 500])
            bar.setValue(bar.value() + step)
            await eventually(
                lambda: not loading.runs_short(desk.cards.loaded, desk.cards.rows_on_screen()[0])
            )
            assert desk.cards.model().rowCount() <= 250
        assert list(met) == expected


async def test_home_and_end(sit, site, library):
    await site.start(library, 200)
    desk = await sit()
    desk.press("End")
    await eventually(lambda: desk.cards.on_screen()[-1].title == "Story 1")
    desk.press("Home")
    await eventually(lambda: desk.top[0] == "Story 200")


async def test_only_unseen_keeps_what_is_being_read(sit, site, library):
    await site.start(library, 30)
    await library.stories.mark_seen(story.id for story in (await stories(library))[:5])
    desk = await sit()
    desk.press("U")
    await eventually(lambda: desk.titles[0] == "Story 25")
    await desk.scroll(4)
    top = desk.top
    await eventually(lambda: desk.cards.stories[0].seen)
    assert (desk.top, desk.titles[0]) == (top, "Story 25")

    desk.press("Shift+A")
    await eventually(lambda: desk.notice == "You have seen everything")
    desk.press("Ctrl+Z")
    await eventually(lambda: desk.notice is None and top[0] in desk.titles)
    desk.click(desk.window.header.only_unseen)
    await eventually(lambda: len(desk.titles) == 30)


async def test_mark_all_seen_spares_the_stories_behind_the_pill(sit, site, library):
    await site.start(library, 20)
    desk = await sit()
    await desk.scroll(2)
    await site.publish(library, 2)
    await eventually(lambda: desk.pill)
    desk.press("Shift+A")
    await eventually(lambda: desk.toast == "Marked all as seen.")
    assert await titles(library, View(only_unseen=True)) == ["Story 22", "Story 21"]


async def test_go_to_date(sit, site, library, clock):
    await site.start(library, 300, apart=timedelta(hours=6))
    desk = await sit()
    desk.press("D")
    await desk.dialog()
    wanted = formatting.local_day(clock.now()) - timedelta(days=7)
    desk.press("Up", "Return")
    first_of_day = next(
        each for each in await stories(library) if formatting.local_day(each.published) == wanted
    )
    await eventually(lambda: desk.top[0] == first_of_day.title)
    assert desk.rows[desk.cards.rows_on_screen()[0]].heading
    assert await seen(library) == []


async def test_when_the_top_story_goes_the_next_one_takes_its_place(sit, site, library, publisher, clock):
    await site.start(library, 40)
    clock.advance(seconds=30)
    other = await Site(publisher, clock, "Town Wire", "Wire").start(library, 40)
    desk = await sit()
    await desk.scroll(10)
    while not desk.top[0].startswith("Wire"):
        await desk.scroll(1)
    following = desk.cards.on_screen()[1].title
    await library.subscriptions.unsubscribe([other.feed.id])
    await eventually(lambda: desk.top[0] == following)


async def test_a_visit_under_a_fast_clock_does_not_hide_later_news(sit, site, library, publisher, clock):
    await site.start(library, 20, apart=timedelta(days=1))
    feed, today = await follow(library, publisher.serve("/undated", rss())), clock.now()
    clock.advance(days=365)
    publisher.serve("/undated", rss(item("Undated")))
    await check(library, feed)
    desk = await sit()
    await eventually(lambda: desk.top[0] == "Undated")

    clock.set(today + timedelta(hours=1))
    await site.publish(library, 1)
    await eventually(lambda: desk.top[0] == "Story 21")
    await desk.scroll(5)
    await site.publish(library, 7)
    await eventually(lambda: desk.pill == "7 new stories")
