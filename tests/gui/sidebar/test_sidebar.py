import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QTextDocumentFragment

from tests.gui.dragging import drag_and_drop
from tests.support.feeds import item, rss
from tests.support.libraries import follow, stories
from tests.support.waiting import eventually

CONTROL = {"keys": Qt.KeyboardModifier.ControlModifier}
FILED = {"Ferries": ("Local", "Water"), "Town Wire": ("Local",), "Query Plans": (), "Slow Radio": ()}


@pytest.fixture
async def ui(open_window, library, publisher):
    for name, folder in FILED.items():
        await follow(
            library, publisher.serve(f"/{name[:4]}", rss(item(f"From {name}"), title=name)), folder=folder
        )
    ui = await open_window()
    ui.sidebar.feeds.expandAll()
    return ui


def outline(ui):
    """Where each feed is, as the sidebar shows it."""

    def path(each):
        return (*path(each.parent()), each.text(0)) if each else ()

    return {
        each.text(0): path(each.parent()) for key, each in ui.sidebar.feeds.items.items() if "feed" in key
    }


def middle_of(ui, title):
    tree, each = ui.row(title)
    return tree.viewport(), tree.visualItemRect(each).center()


def drop_on(ui, viewport, point):
    drag_and_drop(viewport, point, ui.sidebar.feeds.dragged(), Qt.DropAction.MoveAction)


def description(ui, title):
    return ui.row(title)[1].data(0, Qt.ItemDataRole.AccessibleDescriptionRole)


async def test_a_folder_shows_the_stories_of_everything_inside_it(ui):
    assert outline(ui) == FILED
    await ui.choose("Local")
    assert sorted(ui.titles) == ["From Ferries", "From Town Wire"]
    assert ui.window.header.title.text() == "Local"


async def test_the_view_and_the_open_folders_come_back(ui, open_window, open_library):
    viewport, point = middle_of(ui, "Water")
    ui.click(viewport, QPoint(38, point.y()))
    await ui.choose("Town Wire")
    await ui.quit()
    ui = await open_window(await open_library())
    assert ui.titles == ["From Town Wire"]
    assert [ui.row(name)[1].isExpanded() for name in ("Local", "Water")] == [True, False]
    assert ui.row("Town Wire")[1].isSelected()


async def test_dots_by_default_and_counts_when_asked(ui, library):
    def has_dot(title):
        viewport, point = middle_of(ui, title)
        return viewport.grab().toImage().pixelColor(viewport.width() - 24, point.y()).name() == "#17697f"

    await eventually(lambda: has_dot("Local") and has_dot("Slow Radio"))
    ui.command("View", "Unseen counts")
    await eventually(lambda: description(ui, "Local") == "2 unseen")
    ui.command("View", "Unseen counts")
    await ui.choose("Local")
    ui.pick(ui.menu_at(*middle_of(ui, "Local")), "Mark all seen")
    await eventually(lambda: not has_dot("Ferries") and has_dot("Slow Radio"))


async def test_dragging_several_feeds_and_a_folder(ui):
    await ui.choose("Query Plans")
    await ui.choose("Slow Radio", **CONTROL)
    drop_on(ui, *middle_of(ui, "Ferries"))
    await eventually(lambda: outline(ui)["Query Plans"] == outline(ui)["Slow Radio"] == ("Local", "Water"))
    await ui.choose("Water")
    drop_on(ui, ui.sidebar.feeds.viewport(), QPoint(50, 400))
    await eventually(lambda: outline(ui)["Ferries"] == ("Water",))


async def test_a_folder_cannot_be_dropped_inside_itself(ui):
    await ui.choose("Local")
    drop_on(ui, *middle_of(ui, "Water"))
    await eventually(lambda: ui.toast == "A folder cannot go inside itself.")
    assert outline(ui) == FILED


async def test_naming_and_moving_without_a_mouse(ui):
    ui.press("Ctrl+Shift+N")
    await ui.dialog()
    ui.type("R&D")
    ui.press("Return")
    await eventually(lambda: ui.row("R&D"))
    await ui.activate()
    ui.press("Ctrl+Shift+F")
    ui.type("query")
    ui.press("Return", "F2")
    await ui.dialog()
    ui.type("Query <b>notes</b>")
    ui.press("Return")
    await eventually(lambda: ui.window.header.title.text() == "Query <b>notes</b>")
    assert QTextDocumentFragment.fromHtml(ui.row("Query <b>notes</b>")[1].toolTip(0)).toPlainText() == (
        "Query <b>notes</b>"
    )
    ui.command("Feeds", "Move to", "R&D")
    await eventually(lambda: outline(ui) == {"Query <b>notes</b>": ("R&D",)})


async def test_rows_stay_in_order_and_selected_as_names_change(ui, library):
    await ui.choose("Query Plans")
    await library.subscriptions.rename(ui.river.view.feed_id, "Zebra")
    await library.folders.create(["Art"])
    tree = ui.sidebar.feeds
    await eventually(lambda: ui.row("Art") and ui.row("Zebra"))
    top_level = [tree.topLevelItem(row).text(0) for row in range(tree.topLevelItemCount())]
    assert top_level == ["Art", "Local", "Slow Radio", "Zebra"]
    assert [each.text(0) for each in tree.selectedItems()] == ["Zebra"]


async def test_arrow_keys_run_through_both_lists(ui):
    ui.press("F9", "F9", "Down", "Down", "Down")
    assert ui.window.header.title.text() == "Local"
    ui.press("Up", "Up", "Up", "Return")
    await ui.settle()
    assert (ui.window.header.title.text(), ui.cards.hasFocus()) == ("River", True)


async def test_the_filter_finds_feeds_in_closed_folders(ui):
    ui.sidebar.feeds.collapseAll()
    ui.press("Ctrl+Shift+F")
    ui.type("FERR")
    assert outline(ui) == {"Ferries": ("Local", "Water")}
    assert ui.row("Water")[1].isExpanded()
    ui.type("x")
    assert ui.sidebar.no_match.isVisible()
    ui.press("Esc")
    assert (outline(ui), ui.row("Local")[1].isExpanded()) == (FILED, False)


async def test_down_leads_from_the_filter_to_its_first_match(ui):
    ui.press("Ctrl+Shift+F")
    ui.type("ferr")
    ui.press("Down")
    assert (ui.window.header.title.text(), ui.sidebar.filter.hasFocus()) == ("Ferries", False)


async def test_unsubscribing_can_be_undone_and_a_starred_story_outlives_its_feed(ui, library):
    await ui.choose("Slow Radio")
    ui.press("S", "Del")
    await eventually(lambda: ui.toast == "Unsubscribed from “Slow Radio”." and len(ui.titles) == 3)
    assert ui.window.header.title.text() == "River"
    await ui.choose("Starred")
    assert ui.titles == ["From Slow Radio"]
    ui.click(ui.window.toast.undo_button)
    await eventually(lambda: outline(ui) == FILED)


async def test_deleting_a_folder_with_other_feeds_is_one_undo(ui, library):
    await ui.choose("Local")
    for title in ("Ferries", "Slow Radio"):
        await ui.choose(title, **CONTROL)
    ui.pick(ui.menu_at(*middle_of(ui, "Local")), "Delete and unsubscribe")
    await eventually(lambda: ui.toast == "Deleted the folder “Local”. Unsubscribed from 3 feeds.")
    await eventually(lambda: outline(ui) == {"Query Plans": ()})
    ui.command("Edit", "Undo")
    await eventually(lambda: outline(ui) == FILED)
    assert len(await stories(library)) == 4


async def test_delete_in_the_river_unsubscribes_from_nothing(ui):
    await ui.choose("Slow Radio")
    ui.press("J", "Del", "M")
    await eventually(lambda: ui.toast == "Marked as seen.")
    assert len(await ui.library.subscriptions.all()) == 4
