import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QTextDocumentFragment
from PySide6.QtWidgets import QApplication

from tests.support.feeds import item, rss
from tests.support.libraries import follow, stories
from tests.support.waiting import eventually

CONTROL = {"keys": Qt.KeyboardModifier.ControlModifier}
FILED = {"Ferries": ("Local", "Water"), "Town Wire": ("Local",), "Query Plans": (), "Slow Radio": ()}


@pytest.fixture
async def desk(sit, library, publisher):
    for name, folder in FILED.items():
        await follow(
            library, publisher.serve(f"/{name[:4]}", rss(item(f"From {name}"), title=name)), folder=folder
        )
    desk = await sit()
    desk.sidebar.feeds.expandAll()
    return desk


def outline(desk):
    """Where each feed is, as the sidebar shows it."""

    def path(each):
        return (*path(each.parent()), each.text(0)) if each else ()

    return {
        each.text(0): path(each.parent()) for key, each in desk.sidebar.feeds.items.items() if "feed" in key
    }


def middle_of(desk, title):
    tree, each = desk.row(title)
    return tree.viewport(), tree.visualItemRect(each).center()


def drop_on(desk, viewport, point):
    data = desk.sidebar.feeds.dragged()
    for kind in (QDragEnterEvent, QDropEvent):
        event = kind(
            point, Qt.DropAction.MoveAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
        )
        QApplication.sendEvent(viewport, event)


def description(desk, title):
    return desk.row(title)[1].data(0, Qt.ItemDataRole.AccessibleDescriptionRole)


async def test_a_folder_shows_the_stories_of_everything_inside_it(desk):
    assert outline(desk) == FILED
    await desk.choose("Local")
    assert sorted(desk.titles) == ["From Ferries", "From Town Wire"]
    assert desk.window.header.title.text() == "Local"


async def test_the_view_and_the_open_folders_come_back(desk, sit, open_library):
    viewport, point = middle_of(desk, "Water")
    desk.click(viewport, QPoint(38, point.y()))
    await desk.choose("Town Wire")
    await desk.quit()
    desk = await sit(await open_library())
    assert desk.titles == ["From Town Wire"]
    assert [desk.row(name)[1].isExpanded() for name in ("Local", "Water")] == [True, False]
    assert desk.row("Town Wire")[1].isSelected()


async def test_dots_by_default_and_counts_when_asked(desk, library):
    def has_dot(title):
        viewport, point = middle_of(desk, title)
        return viewport.grab().toImage().pixelColor(viewport.width() - 24, point.y()).name() == "#17697f"

    await eventually(lambda: has_dot("Local") and has_dot("Slow Radio"))
    desk.command("View", "Unseen counts")
    await eventually(lambda: description(desk, "Local") == "2 unseen")
    desk.command("View", "Unseen counts")
    await desk.choose("Local")
    desk.pick(desk.menu_at(*middle_of(desk, "Local")), "Mark all seen")
    await eventually(lambda: not has_dot("Ferries") and has_dot("Slow Radio"))


async def test_dragging_several_feeds_and_a_folder(desk):
    await desk.choose("Query Plans")
    await desk.choose("Slow Radio", **CONTROL)
    drop_on(desk, *middle_of(desk, "Ferries"))
    await eventually(
        lambda: outline(desk)["Query Plans"] == outline(desk)["Slow Radio"] == ("Local", "Water")
    )
    await desk.choose("Water")
    drop_on(desk, desk.sidebar.feeds.viewport(), QPoint(50, 400))
    await eventually(lambda: outline(desk)["Ferries"] == ("Water",))


async def test_a_folder_cannot_be_dropped_inside_itself(desk):
    await desk.choose("Local")
    drop_on(desk, *middle_of(desk, "Water"))
    await eventually(lambda: desk.toast == "A folder cannot go inside itself.")
    assert outline(desk) == FILED


async def test_naming_and_moving_without_a_mouse(desk):
    desk.press("Ctrl+Shift+N")
    await desk.dialog()
    desk.type("R&D")
    desk.press("Return")
    await eventually(lambda: desk.row("R&D"))
    await desk.activate()
    desk.press("Ctrl+Shift+F")
    desk.type("query")
    desk.press("Return", "F2")
    await desk.dialog()
    desk.type("Query <b>notes</b>")
    desk.press("Return")
    await eventually(lambda: desk.window.header.title.text() == "Query <b>notes</b>")
    assert QTextDocumentFragment.fromHtml(desk.row("Query <b>notes</b>")[1].toolTip(0)).toPlainText() == (
        "Query <b>notes</b>"
    )
    desk.command("Feeds", "Move to", "R&D")
    await eventually(lambda: outline(desk) == {"Query <b>notes</b>": ("R&D",)})


async def test_rows_stay_in_order_and_selected_as_names_change(desk, library):
    await desk.choose("Query Plans")
    await library.subscriptions.rename(desk.river.view.feed_id, "Zebra")
    await library.folders.create(["Art"])
    tree = desk.sidebar.feeds
    await eventually(lambda: desk.row("Art") and desk.row("Zebra"))
    top_level = [tree.topLevelItem(row).text(0) for row in range(tree.topLevelItemCount())]
    assert top_level == ["Art", "Local", "Slow Radio", "Zebra"]
    assert [each.text(0) for each in tree.selectedItems()] == ["Zebra"]


async def test_arrow_keys_run_through_both_lists(desk):
    desk.press("F9", "F9", "Down", "Down", "Down")
    assert desk.window.header.title.text() == "Local"
    desk.press("Up", "Up", "Up", "Return")
    await desk.still()
    assert (desk.window.header.title.text(), desk.cards.hasFocus()) == ("River", True)


async def test_the_filter_finds_feeds_in_closed_folders(desk):
    desk.sidebar.feeds.collapseAll()
    desk.press("Ctrl+Shift+F")
    desk.type("FERR")
    assert outline(desk) == {"Ferries": ("Local", "Water")}
    assert desk.row("Water")[1].isExpanded()
    desk.type("x")
    assert desk.sidebar.no_match.isVisible()
    desk.press("Esc")
    assert (outline(desk), desk.row("Local")[1].isExpanded()) == (FILED, False)


async def test_down_leads_from_the_filter_to_its_first_match(desk):
    desk.press("Ctrl+Shift+F")
    desk.type("ferr")
    desk.press("Down")
    assert (desk.window.header.title.text(), desk.sidebar.filter.hasFocus()) == ("Ferries", False)


async def test_unsubscribing_can_be_undone_and_a_starred_story_outlives_its_feed(desk, library):
    await desk.choose("Slow Radio")
    desk.press("S", "Del")
    await eventually(lambda: desk.toast == "Unsubscribed from “Slow Radio”." and len(desk.titles) == 3)
    assert desk.window.header.title.text() == "River"
    await desk.choose("Starred")
    assert desk.titles == ["From Slow Radio"]
    desk.click(desk.window.toast.undo_button)
    await eventually(lambda: outline(desk) == FILED)


async def test_deleting_a_folder_with_other_feeds_is_one_undo(desk, library):
    await desk.choose("Local")
    for title in ("Ferries", "Slow Radio"):
        await desk.choose(title, **CONTROL)
    desk.pick(desk.menu_at(*middle_of(desk, "Local")), "Delete and unsubscribe")
    await eventually(lambda: desk.toast == "Deleted the folder “Local”. Unsubscribed from 3 feeds.")
    await eventually(lambda: outline(desk) == {"Query Plans": ()})
    desk.command("Edit", "Undo")
    await eventually(lambda: outline(desk) == FILED)
    assert len(await stories(library)) == 4


async def test_delete_in_the_river_unsubscribes_from_nothing(desk):
    await desk.choose("Slow Radio")
    desk.press("J", "Del", "M")
    await eventually(lambda: desk.toast == "Marked as seen.")
    assert len(await desk.library.subscriptions.all()) == 4
