import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QLineEdit, QTreeWidgetItemIterator

from tests.gui.dialogs.driving import (
    closes,
    control,
    key,
    locked,
    opened_over,
    plain,
    press,
    says,
    showing,
    text_of,
)
from tests.support.feeds import opml
from tests.support.imports import import_file
from tests.support.libraries import subscribe
from tests.support.shared import corpus_files
from tests.support.waiting import eventually
from towpath.gui.dialogs.file_choosers import export_opml
from towpath.gui.dialogs.imports.import_dialog import start_import

LIST = """<opml version="2.0"><body>
<outline text="Local">
  <outline text="Harbour" xmlUrl="https://harbour.test/feed"/>
  <outline text="Town"><outline text="Wire" xmlUrl="https://wire.test/feed"/></outline>
</outline>
<outline text="Code">
  <outline text="Plans" xmlUrl="https://plans.test/feed"/>
  <outline text="Harbour again" xmlUrl="https://harbour.test/feed"/>
</outline>
<outline text="Empty"/>
<outline text="Known" xmlUrl="https://known.test/feed"/>
<outline text="Broken" xmlUrl="gopher://old.test/"/>
</body></opml>"""


@pytest.fixture
def listed(tmp_path):
    def write(content=LIST):
        path = tmp_path / "feeds.opml"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


def items(dialog):
    walk, found = QTreeWidgetItemIterator(control(dialog, "Feeds in the list")), {}
    while item := walk.value():
        found[item.text(0)] = item
        walk += 1
    return found


def figures(dialog):
    return [label.accessibleName() for label in showing(dialog, QLabel) if label.accessibleName()]


def toggle(dialog, name, column=0):
    control(dialog, "Feeds in the list").setCurrentItem(items(dialog)[name], column)
    key(dialog, "Space")


async def test_the_preview_and_the_result_account_for_every_feed(context, parent, library, listed):
    await subscribe(library, "https://known.test/feed")
    dialog = start_import(context, parent, listed())
    await says(dialog, "feeds.opml has 3 new feeds")
    shown = items(dialog)
    assert shown["Wire"].parent().parent().text(0) == "Local"
    assert shown["Known"].parent().text(0) == "Already there (2)"
    assert shown["Harbour again"].text(1) == "It is listed twice."
    assert len(await library.subscriptions.all()) == 1
    key(dialog, "Return")
    await says(dialog, "Feeds imported")
    assert figures(dialog) == ["Added: 3", "Already there: 2", "Skipped: 1"]
    assert "is not a web address" in items(dialog)["Broken"].text(1)
    key(dialog, "Return")
    await closes(dialog)


async def test_an_unticked_folder_is_left_out_whole(context, parent, library, listed):
    dialog = start_import(context, parent, listed())
    await says(dialog, "4 new feeds")
    toggle(dialog, "Local", column=1)
    await press(dialog, "Import 2 feeds")
    await says(dialog, "Feeds imported")
    assert [feed.title for feed in await library.subscriptions.all()] == ["Known", "Plans"]
    assert [folder.path for folder in await library.folders.all()] == [("Code",), ("Empty",)]


async def test_none_and_then_one_can_be_ticked(context, parent, library, listed):
    dialog = start_import(context, parent, listed())
    await press(dialog, "Tick none")
    assert not (await eventually(lambda: control(dialog, "Import"))).isEnabled()
    control(dialog, "Feeds in the list").setFocus()
    toggle(dialog, "Wire")
    assert items(dialog)["Local"].checkState(0) == Qt.CheckState.PartiallyChecked
    await press(dialog, "Import 1 feed")
    await says(dialog, "Feeds imported")
    assert [feed.title for feed in await library.subscriptions.all()] == ["Wire"]


async def test_no_password_is_shown(context, parent, publisher):
    body = (
        '<opml><body><outline xmlUrl="https://ann:hunter2@a.test/feed"/>'
        '<outline text="https://ann:hunter2@b.test/" xmlUrl="https://ann:hunter2@b.test/feed"/>'
        '<outline xmlUrl="ftp://ann:hunter2@c.test/feed"/></body></opml>'
    )
    url = publisher.serve("/list", locked(body, "ann:hunter2")).replace("//", "//ann:hunter2@")
    dialog = start_import(context, parent, url)
    assert "hunter2" not in text_of(dialog)
    await says(dialog, "2 new feeds")
    cells = [each.text(0) + each.text(1) + each.toolTip(1) for each in items(dialog).values()]
    assert len(cells) == 4 and "hunter2" not in text_of(dialog) + "".join(cells)
    key(dialog, "Return")
    await says(dialog, "2 passwords are kept only until you quit")


async def test_a_list_from_a_public_server_stays_untrusted(context, parent, library, publisher):
    url = publisher.serve("/list", opml(publisher.url("/feed")), host="lists.test")
    dialog = start_import(context, parent, url)
    await press(dialog, "Import 1 feed")
    await says(dialog, "Feeds imported")
    assert [feed.may_reach_private_network for feed in await library.subscriptions.all()] == [False]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "empty"),
        (b"<!doctype html><html></html>", "web page"),
        (opml(), "lists no feeds"),
        (opml("https://known.test/feed"), "already subscribed to every feed"),
    ],
)
async def test_with_nothing_to_import_another_file_is_offered(
    context, parent, library, listed, content, words
):
    await subscribe(library, "https://known.test/feed")
    dialog = start_import(context, parent, listed(content))
    await says(dialog, words)
    assert not control(dialog, "Import").isEnabled()
    await press(dialog, "Choose another file…")
    choose(await opened_over(dialog), listed())
    await says(dialog, "3 new feeds")


@pytest.mark.parametrize(("path", "_expected"), corpus_files("opml"))
async def test_real_lists_come_out_as_they_do_without_the_dialog(
    context, parent, library, open_library, path, _expected
):
    direct = await open_library("direct")
    await import_file(direct, path)
    dialog = start_import(context, parent, path)
    await says(dialog, "new feed")
    key(dialog, "Return")
    await says(dialog, "Feeds imported")
    assert await library.opml.export() == await direct.opml.export()


def choose(chooser, path):
    chooser.findChild(QLineEdit, "fileNameEdit").setText(str(path))
    chooser.accept()


async def test_an_export_can_be_chosen_for_import(context, parent, library, tmp_path, told):
    feed = await subscribe(library, "https://harbour.test/feed")
    choose(export_opml(context, parent), tmp_path / "mine")
    await eventually(lambda: told)
    assert plain(told[0][0]) == "Exported 1 feed to mine.opml."
    await library.subscriptions.unsubscribe([feed.id])
    choose(start_import(context, parent), tmp_path / "mine.opml")
    await says(await opened_over(parent), "mine.opml has 1 new feed.")
