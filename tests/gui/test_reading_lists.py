from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTreeWidget

from tests.gui.dialogs.driving import closes, control, fill, key, press, says
from tests.support.libraries import follow
from tests.support.lists import Curator, include
from tests.support.waiting import eventually


async def test_from_an_address_in_the_add_dialog_to_a_folder_that_follows(
    open_window, library, publisher, clock
):
    curator, part = Curator(publisher, "/blogroll"), Curator(publisher, "/part")
    curator.lists("Tides", "Unwanted", include(part.lists("Ferries")))
    ui = await open_window()
    library.start()
    ui.command("File", "Add a feed")
    adding = await ui.dialog()
    fill(adding, "Address", curator.url)
    key(adding, "Return")
    await closes(adding)
    dialog = await ui.dialog()
    await says(dialog, "2 new feeds")
    [unwanted] = dialog.findChild(QTreeWidget).findItems("Unwanted", Qt.MatchFlag.MatchExactly)
    unwanted.setCheckState(0, Qt.CheckState.Unchecked)
    await press(dialog, "Follow this list, so that a folder keeps up with it as it changes")
    await says(dialog, "3 new feeds")
    await press(dialog, "Follow the list")
    await says(dialog, "“Blogroll” follows it now")
    await press(dialog, "Done")
    await eventually(lambda: ui.row("Tides") and ui.row("Ferries"))

    curator.lists("Locks", "Unwanted", include(part.url))
    clock.advance(hours=1)
    _tree, locks = await eventually(lambda: ui.row("Locks"))
    assert (locks.parent().text(0), ui.row("Unwanted")) == ("Blogroll", None)


async def test_seeing_its_error_and_stopping(open_window, library, publisher):
    curator = Curator(publisher)
    await library.reading_lists.follow(curator.lists("Tides"))
    ui = await open_window()
    assert "Follows a reading list" in ui.row("Blogroll")[1].toolTip(0)
    publisher.serve("/list.opml", status=503)
    ui.command("Feeds", "Refresh")
    await eventually(lambda: "503" in ui.row("Blogroll")[1].toolTip(0))
    await ui.choose("Blogroll")
    ui.command("Feeds", "Reading list")
    dialog = await ui.dialog()
    await says(dialog, "(503). Nothing has been removed.")
    assert control(dialog, "Address").text() == curator.url
    curator.lists("Tides", "Locks")
    await press(dialog, "Check now")
    await says(dialog, "1 feed has joined the list.")
    await says(dialog, "went well")
    await press(dialog, "Stop following")
    await closes(dialog)
    await eventually(lambda: not ui.actions.commands.actions["list"].isEnabled())
    assert ui.row("Locks")
    ui.command("Edit", "Undo")
    await eventually(ui.actions.commands.actions["list"].isEnabled)


async def test_a_feed_that_has_left_is_still_read_and_can_be_kept(open_window, library, publisher):
    curator = Curator(publisher)
    await library.reading_lists.follow(curator.lists("Alpha", "Tides"))
    feed = await follow(library, curator.feed("Alpha"))
    curator.lists("Tides")
    await library.reading_lists.check(force=True)
    ui = await open_window()
    assert "Alpha story" in ui.titles
    ui.command("Feeds", "Feed health")
    dialog = await ui.dialog()
    await says(dialog, "It has left its reading list.")
    await press(dialog, "Keep checking it")
    await says(dialog, "The last check went well.")
    await library.reading_lists.check(force=True)
    assert (await library.subscriptions.get(feed.id)).next_check
