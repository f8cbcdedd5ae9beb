from datetime import date, timedelta

import pytest
from PySide6.QtWidgets import QLabel

from tests.gui.dialogs.driving import (
    closes,
    control,
    fill,
    key,
    press,
    says,
    showing,
    text_of,
)
from towpath import __version__
from towpath.gui.dialogs.go_to_date import DateDialog
from towpath.gui.dialogs.help.about import AboutDialog
from towpath.gui.dialogs.help.shortcuts import show_shortcuts
from towpath.gui.widgets import formatting
from towpath.gui.widgets.name_prompt import NameDialog


async def test_a_day_is_chosen_with_the_arrows_but_never_a_future_one(context, parent, clock):
    chosen = []
    dialog = DateDialog(context, parent, chosen.append).present()
    for name in ("Right", "Up", "Left", "Return"):
        key(dialog, name)
    await closes(dialog)
    assert chosen == [formatting.local_day(clock.now()) - timedelta(days=8)]


@pytest.mark.parametrize("typed", ["5/3/2019", " 05/03/2019 ", "2019-03-05"])
async def test_a_day_can_be_typed(context, parent, typed):
    chosen = []
    dialog = DateDialog(context, parent, chosen.append).present()
    fill(dialog, "Or type a date", "31/2/2019")
    key(dialog, "Return")
    await says(dialog, "Type a date such as")
    fill(dialog, "Or type a date", typed)
    key(dialog, "Return")
    await closes(dialog)
    assert chosen == [date(2019, 3, 5)]


async def test_months_turn_back_but_not_past_today(context, parent):
    dialog = DateDialog(context, parent, print).present()
    await press(dialog, "Next month")
    assert "June 2026" in text_of(dialog)
    await press(dialog, "Previous month")
    assert "May 2026" in text_of(dialog)


async def test_a_refused_name_can_be_corrected(context, parent, library):
    for name in ("Boats", "Trains"):
        await library.folders.create([name])
    boats = (await library.folders.all())[0]
    dialog = NameDialog(
        context, parent, "Rename folder", "Boats", lambda name: library.folders.rename(boats, name)
    ).present()
    fill(dialog, "Name", "  ")
    assert not control(dialog, "Rename").isEnabled()
    fill(dialog, "Name", "Trains")
    key(dialog, "Return")
    await says(dialog, "already a folder")
    fill(dialog, "Name", " Ferries ")
    key(dialog, "Return")
    await closes(dialog)
    assert [folder.name for folder in await library.folders.all()] == ["Ferries", "Trains"]


async def test_each_key_has_its_own_cap(context, parent):
    dialog = show_shortcuts(context, parent, [("Story", "O, V", "Open"), ("App", "Ctrl+,", "Preferences")])
    caps = [each.text() for each in showing(dialog, QLabel) if each.property("kind") == "key"]
    assert caps == ["O", "V", "Ctrl+,"]


async def test_about_gives_the_version_and_the_profile(context, parent, library):
    dialog = AboutDialog(context, parent).present()
    assert __version__ in text_of(dialog)
    assert control(dialog, "Your feeds and stories are kept in").text() == str(library.profile.data)
