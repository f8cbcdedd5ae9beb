"""Labels, notes on cards, and the order of Starred, in the real window."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextLayout, QTextOption

from tests.support.editing import TEXT, Edited
from tests.support.libraries import read_stored, stories, titles
from tests.support.waiting import eventually
from towpath.gui.river.layouts.choice import LayoutKind
from towpath.gui.widgets.text import comma_separated
from towpath.model.stories import View
from towpath.store.views import marks


@pytest.fixture
async def ids(site, library):
    """Three stories, of which the second has the labels "Boats" and "Steamboats"."""
    await site.start(library, 3)
    ids = [story.id for story in await stories(library)]
    for name in ("Boats", "Steamboats"):
        await library.labels.add(ids[1], name)
    return ids


async def labels_dialog(ui):
    ui.press("L")
    dialog = await ui.dialog()
    await eventually(dialog.list.count)
    return dialog


def rows(dialog):
    items = (dialog.list.item(row) for row in range(dialog.list.count()))
    return [
        "✓" * (each.checkState() == Qt.CheckState.Checked)
        + each.text().replace("\u2068", "").replace("\u2069", "")
        for each in items
    ]


async def test_l_completes_creates_and_removes_labels(open_window, ids):
    ui = await open_window()
    ui.press("J")
    dialog = await labels_dialog(ui)
    ui.type("bo")
    assert rows(dialog) == ["Boats", "Create “bo”", "Steamboats"]
    ui.press("Return")
    await eventually(
        lambda: ui.cards.stories[0].labels == ("Boats",) and not ui.window.findChildren(type(dialog))
    )

    await ui.activate()
    dialog = await labels_dialog(ui)
    assert rows(dialog) == ["✓Boats", "Steamboats"]
    ui.type("Steam")
    ui.press("Down")
    ui.click(dialog.list.viewport(), dialog.list.visualItemRect(dialog.list.currentItem()).center())
    await eventually(lambda: rows(dialog) == ["✓Boats", "✓Steam", "Steamboats"])
    ui.press("Down")
    assert dialog.primary.text() == "Remove"
    ui.press("Return")
    await eventually(lambda: ui.cards.stories[0].labels == ("Steam",) and ui.row("Steam"))
    ui.window.toast.undo()
    await eventually(lambda: ui.cards.stories[0].labels == ("Boats", "Steam"))


async def test_a_label_keeps_the_text_on_screen_and_shows_in_the_article(open_window, library, publisher):
    post = await Edited.follow(library, publisher)
    ui = await open_window()
    ui.click_card(0)
    article = ui.actions.story_actions.article
    await eventually(lambda: article.texts.version)
    await post.edit("[removed]")
    ui.click(article.toolbar.labels)
    await ui.dialog()
    ui.type("<b>Bridges")
    ui.press("Return")
    await eventually(
        lambda: article.label_line.isVisible() and "since you kept it" in article.version_bar.words.text()
    )
    assert article.label_line.names.accessibleName() == "Labels: <b>Bridges"
    assert (await post.texts())[1:] == (TEXT, "[removed]")


async def test_a_label_is_a_view_that_can_be_renamed_merged_and_deleted(open_window, library, ids):
    await library.labels.add(ids[0], "Boats")
    await library.stories.mark_seen(ids)
    await library.stories.star(ids[1])
    ui = await open_window()
    ui.press("U")
    await ui.choose("Steamboats")
    assert (ui.titles, ui.window.header.title.text()) == (["Story 2"], "Steamboats")
    ui.press("F2")
    dialog = await ui.dialog()
    ui.type("boats")
    assert dialog.primary.text() == "Merge"
    ui.press("Return")
    await eventually(lambda: ui.titles == ["Story 3", "Story 2"] and not ui.row("Steamboats"))
    assert ui.window.header.title.text() == "Boats"

    await ui.activate()
    await ui.choose("Boats")
    ui.press("Del")
    await eventually(lambda: "1 story has no star" in (ui.toast or "") and not ui.row("Boats"))
    assert ui.window.header.title.text() == "River"
    ui.window.toast.undo()
    await ui.choose("Boats")
    assert ui.titles == ["Story 3", "Story 2"]


@pytest.mark.parametrize("layout", LayoutKind)
async def test_every_layout_shows_and_speaks_labels_and_the_note(open_window, library, ids, layout):
    ui = await open_window()
    ui.river.choose_layout(layout)

    async def redrawn_after(change, spoken):
        await eventually(lambda: layout is not LayoutKind.WHOLE or ui.rows[1].card.body)
        before = ui.cards.viewport().grab(ui.cards.card_rect(1)).toImage()
        await change
        await eventually(lambda: spoken in ui.spoken(1))
        return ui.cards.viewport().grab(ui.cards.card_rect(1)).toImage() != before

    assert await redrawn_after(library.notes.save(ids[1], "Ask\nJo"), "Note: Ask Jo")
    assert await redrawn_after(library.notes.save(ids[1], "> A\n> cog\n\nWhy?"), "Note: “A cog” · Why?")
    assert await redrawn_after(library.labels.remove(ids[1], "Boats"), "Labels: Steamboats")


async def test_starred_has_the_latest_star_first_and_no_card_moves(open_window, library, ids, clock):
    for at in (1, 0, 2):
        clock.advance(days=1)
        await library.stories.star(ids[at])
    order = ["Story 1", "Story 3", "Story 2"]
    ui = await open_window()
    await ui.choose("Starred")
    assert (ui.titles, [row.heading for row in ui.rows]) == (order, [True] * 3)

    clock.advance(hours=1)
    ui.river.setFocus()
    ui.cards.select(2)
    ui.press("S")
    await eventually(lambda: ui.toast == "Unstarred." and not ui.cards.stories[2].starred)
    ui.window.toast.undo()
    await eventually(lambda: ui.cards.stories[2].starred)
    assert await titles(library, View(starred=True)) == order

    ui.press("S", "S")
    await eventually(lambda: ui.cards.stories[2].starred_at == clock.now())
    assert ui.titles == order
    assert await titles(library, View(starred=True)) == ["Story 2", "Story 1", "Story 3"]

    # Late arrivals go above the newest place shown, which must be one in the river.
    await ui.context.saved()
    assert await read_stored(library, marks.newest_shown) == (await stories(library))[0].place


async def test_exporting_markdown_from_the_file_menu(open_window, ids, tmp_path):
    (folder := tmp_path / "notes").mkdir()
    ui = await open_window()
    ui.command("File", "Export kept stories", "As Markdown files")
    chooser = await ui.dialog()
    chooser.focusWidget().setText(str(folder))
    chooser.accept()
    await eventually(lambda: ui.toast == "Exported 1 kept story.")
    assert [file.name[11:] for file in folder.iterdir()] == ["Story 2.md"]


async def test_labels_take_the_sidebar_s_spare_room_and_have_tooltips(open_window, library, ids):
    for number in range(8):
        await library.labels.add(ids[0], f"<b>Label {number}")
    ui = await open_window()
    tree, row = await eventually(lambda: ui.row("<b>Label 7"))
    await eventually(lambda: tree.viewport().rect().contains(tree.visualItemRect(row).center()))
    assert "&lt;b&gt;Label" in row.toolTip(0)
    await ui.resize(1200, 420)
    await eventually(lambda: tree.height() <= 5 * tree.visualItemRect(row).height())


async def test_a_label_reads_forwards_beside_a_right_to_left_one(open_window):
    text = comma_separated(["C++", "לקריאה"])
    layout = QTextLayout(text)
    option = QTextOption()
    option.setTextDirection(Qt.LayoutDirection.RightToLeft)
    layout.setTextOption(option)
    layout.beginLayout()
    line = layout.createLine()
    layout.endLayout()
    assert line.cursorToX(text.index("+"))[0] < line.cursorToX(text.rindex("+"))[0]
