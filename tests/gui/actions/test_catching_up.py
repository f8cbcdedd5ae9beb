"""The header's count, the next unseen story, and marking many stories at once."""

from datetime import timedelta

import pytest
from PySide6.QtWidgets import QApplication

from tests.gui.dialogs.driving import closes, control, pick, press, says
from tests.gui.window_driver import Site
from tests.support.clock import START
from tests.support.feeds import item, opml, rss
from tests.support.libraries import check, follow, stories
from tests.support.waiting import eventually
from towpath.model.rules import RuleKind
from towpath.model.stories import View

DAY, HOUR, SECOND = timedelta(days=1), timedelta(hours=1), timedelta(seconds=1)


def numbered(*numbers, prefix="Story"):
    return [f"{prefix} {number}" for number in numbers]


async def unseen(ui):
    ui.river.session.save()
    await ui.context.saved()
    return [story.title for story in await stories(ui.library) if not story.seen]


async def leave_unseen(library, *titles):
    await library.stories.mark_seen(each.id for each in await stories(library) if each.title not in titles)


async def counts(ui, text):
    await eventually(lambda: ui.window.header.unseen.text() == text)


def header_menu(ui):
    ui.click(ui.window.header.unseen)
    return QApplication.activePopupWidget()


async def opens(ui, key, title):
    """Press `key`. The story opens, and its card is selected and on screen."""
    actions = ui.actions.story_actions
    if key == "Space":
        await eventually(lambda: not actions.page_down())
    ui.press(key)
    await eventually(lambda: actions.story and actions.story.title == title)
    await eventually(lambda: ui.cards.current in ui.cards.on_screen() and ui.cards.current.title == title)
    await ui.settle()


async def finds_no_more(ui):
    ui.press("N")
    await eventually(lambda: ui.toast == "No more unseen stories.")


async def test_the_count_has_folded_stories_but_no_muted_ones_and_duplicates_once(
    open_window, library, publisher, clock
):
    await Site(publisher, clock, "Town Wire", "Wire").start(library, 25, apart=SECOND)
    bridge = item("Bridge", START - HOUR, link="https://paper.invalid/2026/bridge-turns-again")
    await follow(library, publisher.serve("/a", rss(bridge, item("Football", START - DAY), title="A")))
    await follow(library, publisher.serve("/b", rss(bridge, title="B")))
    ui = await open_window()
    await counts(ui, "27 unseen")
    assert len(ui.titles) < 27
    await library.rules.add(RuleKind.MUTE, "football")
    await counts(ui, "26 unseen")
    await ui.choose("A")
    await counts(ui, "1 unseen")
    ui.click_card(0)
    await counts(ui, "All seen")


async def test_the_headers_menu_filters_marks_and_turns_the_count_off(open_window, site, library):
    await site.start(library, 3)
    await leave_unseen(library, "Story 2")
    ui = await open_window()
    ui.pick(header_menu(ui), "Only unseen")
    await eventually(lambda: ui.titles == ["Story 2"])
    ui.pick(header_menu(ui), "Mark all seen")
    await counts(ui, "All seen")
    ui.click(ui.window.toast.undo_button)
    await counts(ui, "1 unseen")
    ui.pick(header_menu(ui), "Count in the header")
    await counts(ui, "")


@pytest.mark.parametrize(("age", "left"), [("day", 1), ("week", 2), ("month", 3)])
async def test_older_stories_of_this_view_are_marked_with_undo(
    open_window, library, publisher, site, age, left
):
    ages = [23 * HOUR, 6 * DAY, 29 * DAY, 31 * DAY]
    aged = [item(f"Aged {number}", START - each) for number, each in enumerate(ages)]
    await follow(library, publisher.serve("/aged", rss(*aged, title="Aged")))
    await site.start(library, 1, apart=99 * DAY)
    ui = await open_window()
    await ui.choose("Aged")
    ui.pick(header_menu(ui), f"Mark older than a {age}")
    assert await unseen(ui) == [*numbered(*range(left), prefix="Aged"), "Story 1"]
    ui.click(ui.window.toast.undo_button)
    assert len(await unseen(ui)) == 5


async def test_n_skips_what_is_seen_reaches_far_stories_and_then_those_above(open_window, site, library):
    await site.start(library, 300, apart=HOUR)
    await leave_unseen(library, *numbered(300, 298, 296, 5))
    ui = await open_window()
    await library.settings.change(scrolling_marks_seen=False)
    ui.press("J", "J")
    for title in numbered(298, 296, 5, 300):
        await opens(ui, "N", title)
    await finds_no_more(ui)


async def test_oldest_first_n_space_and_marking_follow_the_order_on_screen(open_window, site, library):
    await site.start(library, 9, apart=DAY)
    await leave_unseen(library, *numbered(2, 3, 5, 7, 8, 9))
    await library.settings.change(scrolling_marks_seen=False)
    ui = await open_window()
    ui.command("View", "Oldest first")
    await eventually(lambda: ui.river.view.oldest_first and ui.river.ready)
    await opens(ui, "N", "Story 2")
    await opens(ui, "Space", "Story 3")
    ui.press("Esc", "J", "J", "J", "J")
    await ui.settle()
    assert ui.cards.current.title == "Story 7"
    ui.press("Shift+K")
    assert await unseen(ui) == numbered(9, 8, 7)
    ui.press("Ctrl+Z", "Shift+J")
    assert await unseen(ui) == numbered(7, 5)


@pytest.mark.parametrize("far", ["Story 170", "Story 5", "Other 1"])
async def test_one_step_back_undoes_a_long_move_by_n(open_window, site, library, publisher, clock, far):
    await site.start(library, 200, apart=HOUR)
    await Site(publisher, clock, "Other", "Other").start(library, 1)
    await leave_unseen(library, "Story 200", "Story 199", far)
    ui = await open_window()
    await ui.choose("Harbour Notes")
    await opens(ui, "N", "Story 200")
    await opens(ui, "N", "Story 199")
    top = ui.top
    await opens(ui, "N", far)
    await opens(ui, "Alt+Left", "Story 199")
    assert ui.top == top
    ui.press("Alt+Left")  # the short move to "Story 199" was no jump
    assert ui.window.header.title.text() == "River"


async def test_quick_presses_each_open_one_story_also_inside_a_fold(open_window, site, library, publisher):
    await site.start(library, 25, apart=SECOND)
    await follow(library, publisher.serve("/other", rss(item("Other", START - DAY), title="Other")))
    ui = await open_window()
    assert "Story 18" not in ui.titles
    ui.press(*"N" * 7)
    await opens(ui, "N", "Story 18")
    assert await unseen(ui) == [*numbered(*range(17, 0, -1)), "Other"]


async def test_n_leaves_a_story_that_was_just_marked_unseen(open_window, site, library):
    await site.start(library, 1)
    ui = await open_window()
    await opens(ui, "N", "Story 1")
    assert await unseen(ui) == []
    ui.press("M")
    await finds_no_more(ui)
    assert await unseen(ui) == ["Story 1"]


@pytest.mark.parametrize(
    ("start", "key", "visits"),
    [
        ("B", "N", [("B", "B"), ("D", "D"), ("A", "A")]),
        ("One", "Space", [("One", "A"), ("Two", "D"), ("Two", "B")]),
    ],
)
async def test_reading_goes_on_in_the_sidebars_order(
    open_window, library, publisher, clock, start, key, visits
):
    for name, folder in zip("ABCD", ["One", "Two", "Two", "Two"], strict=True):
        await Site(publisher, clock, name, name).start(library, 1, folder=(folder,))
    await leave_unseen(library, "A 1", "B 1", "D 1")
    ui = await open_window()
    ui.sidebar.feeds.expandAll()
    await ui.choose(start)
    for number, (view, feed) in enumerate(visits):
        await opens(ui, key if number else "N", f"{feed} 1")
        assert ui.window.header.title.text() == view
    await finds_no_more(ui)


async def test_space_steps_through_starred_stories_though_they_are_seen(open_window, site, library):
    await site.start(library, 2)
    await leave_unseen(library)
    await library.stories.star_all(story.id for story in await stories(library))
    ui = await open_window()
    await ui.choose("Starred")
    ui.river.setFocus()
    await opens(ui, "Return", "Story 2")
    await opens(ui, "Space", "Story 1")


@pytest.mark.parametrize(("key", "left"), [("Shift+K", range(198, 0, -1)), ("Shift+J", (200, 199, 198))])
async def test_above_or_below_is_marked_with_undo(open_window, site, library, key, left):
    await site.start(library, 200, apart=HOUR)
    ui = await open_window()
    ui.cards.select(2)
    ui.press(key)
    assert await unseen(ui) == numbered(*left)
    ui.press("Ctrl+Z")
    assert len(await unseen(ui)) == 200


async def test_scrolling_need_not_count_as_seeing(open_window, site, library):
    await site.start(library, 30, apart=HOUR)
    ui = await open_window()
    ui.pick(header_menu(ui), "Scrolling counts as seeing")
    await ui.context.saved()
    await ui.scroll(4)
    assert len(await unseen(ui)) == 30
    ui.command("View", "Scrolling counts as seeing")
    await ui.context.saved()
    await ui.scroll(4)
    assert len(await unseen(ui)) < 30


async def test_an_import_offers_to_count_old_stories_as_seen_before_all_are_fetched(
    open_window, site, library, publisher, tmp_path
):
    def feed(name, *more):
        return rss(*more, item(f"{name} new", START - HOUR), item(f"{name} old", START - 2 * DAY), title=name)

    await site.start(library, 1, apart=9 * DAY)
    quick, slow = (publisher.serve(f"/{name}", feed(name)) for name in ("Quick", "Slow"))
    (tmp_path / "feeds.opml").write_bytes(opml(quick, slow, site.feed.url))
    ui = await open_window()
    ui.actions.offer(str(tmp_path / "feeds.opml"))
    dialog = await ui.dialog()
    await press(dialog, "Import 2 feeds")
    await press(dialog, "Count the new feeds’ stories older than a day as seen")
    await check(library, await library.subscriptions.at(quick))
    await press(dialog, "Done")
    await closes(dialog)
    await check(library, await library.subscriptions.at(slow))
    publisher.serve("/Slow", feed("Slow", item("Late", START - 3 * DAY)))
    await check(library, await library.subscriptions.at(slow))
    assert set(await unseen(ui)) == {"Quick new", "Slow new", "Late", "Story 1"}
    ui.click(ui.window.toast.undo_button)
    assert len(await unseen(ui)) == 6


async def test_a_feeds_dialog_shows_what_it_inherits_and_its_own_choice_wins(open_window, site, library):
    await site.start(library, 1, folder=("News", "Local"))
    ui = await open_window()
    await ui.choose("News")
    ui.command("Feeds", "Folder settings")
    dialog = await ui.dialog()
    pick(dialog, "Main river", "Kept out")
    pick(dialog, "Notifications", "Never")
    await press(dialog, "Save")
    await closes(dialog)
    await ui.choose("River")
    await eventually(lambda: ui.notice == "Every feed is kept out of the main river")
    ui.sidebar.feeds.expandAll()
    await ui.choose("Harbour Notes")
    ui.command("Feeds", "Feed settings")
    dialog = await ui.dialog()
    await says(dialog, "went well")
    assert control(dialog, "Notifications").currentText() == "Never, like its folder"
    pick(dialog, "Main river", "Shown")
    await press(dialog, "Save")
    await closes(dialog)
    assert [story.title for story in await stories(library, View())] == ["Story 1"]
    await eventually(lambda: ui.window.catalogue.feeds[site.feed.id].apart is False)
    ui.command("Feeds", "Keep out of the main river")
    await ui.context.saved()
    await eventually(lambda: ui.window.catalogue.feeds[site.feed.id].effective.apart)
    assert (await library.subscriptions.get(site.feed.id)).apart is None
