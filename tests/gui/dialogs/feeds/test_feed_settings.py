from datetime import timedelta

import pytest

from tests.gui.dialogs.driving import (
    closes,
    control,
    fill,
    key,
    opened_over,
    pick,
    press,
    says,
)
from tests.support.feeds import item, rss
from tests.support.libraries import follow, titles
from tests.support.waiting import eventually
from towpath.gui.dialogs.feeds.feed_settings import FeedSettingsDialog
from towpath.model.feeds import Credentials


@pytest.fixture
async def feed(library, publisher):
    return await follow(library, publisher.serve("/feed", rss(item("One"))), folder=("Local",))


async def settings_of(context, parent, feed):
    dialog = FeedSettingsDialog(context, parent, feed).present()
    await says(dialog, "The last check went well")
    return dialog


@pytest.mark.parametrize("button", ["Save", "Cancel"])
async def test_name_folder_and_interval_wait_for_save(context, parent, library, feed, button):
    dialog = await settings_of(context, parent, feed)
    assert control(dialog, "Folder").currentText() == "Local"
    fill(dialog, "Name", "Mine")
    pick(dialog, "Folder", "No folder")
    pick(dialog, "Check for stories", "Every day")
    await press(dialog, button)
    await closes(dialog)
    now = await library.subscriptions.get(feed.id)
    wanted = ("Mine", None, timedelta(days=1)) if button == "Save" else (feed.title, feed.folder_id, None)
    assert (now.title, now.folder_id, now.interval) == wanted


async def test_saving_changes_nothing_that_was_not_touched(context, parent, library, feed):
    await library.subscriptions.configure([feed.id], interval=timedelta(minutes=100))
    dialog = await settings_of(context, parent, await library.subscriptions.get(feed.id))
    await library.subscriptions.rename(feed.id, "Renamed elsewhere")
    await says(dialog, "interval that you chose")
    before = await library.subscriptions.get(feed.id)
    await library.subscriptions.set_credentials(feed.id, Credentials("ann", "secret"))
    await says(dialog, "A password is set")  # so the dialog has seen the new name too
    await press(dialog, "Save")
    await closes(dialog)
    after = await library.subscriptions.get(feed.id)
    assert (after.title, after.folder_id, after.interval) == (before.title, before.folder_id, before.interval)


async def test_saving_does_not_undo_a_change_made_elsewhere_meanwhile(context, parent, library, feed):
    dialog = await settings_of(context, parent, feed)
    await library.subscriptions.configure([feed.id], favourite=True, interval=timedelta(minutes=100))
    await says(dialog, "interval that you chose")
    fill(dialog, "Name", "Mine")
    await press(dialog, "Save")
    await closes(dialog)
    after = await library.subscriptions.get(feed.id)
    assert (after.title, after.favourite, after.interval) == ("Mine", True, timedelta(minutes=100))


async def test_the_address_changes_only_to_a_feed(context, parent, library, publisher, feed):
    dialog = await settings_of(context, parent, feed)
    await press(dialog, "Change the address")
    moving = await opened_over(dialog)
    fill(moving, "Address", publisher.url("/missing"))
    key(moving, "Return")
    await says(moving, "404")
    fill(moving, "Address", new := publisher.serve("/new", rss(item("Two"))))
    key(moving, "Return")
    await press(moving, "Use this feed")
    await closes(moving)
    await eventually(lambda: control(dialog, "Address").text() == new)
    assert sorted(await titles(library)) == ["One", "Two"]


async def test_a_password_is_set_and_forgotten(context, parent, library, feed):
    dialog = await settings_of(context, parent, feed)
    await press(dialog, "Set password…")
    asking = await opened_over(dialog)
    fill(asking, "Password", "secret")
    key(asking, "Return")
    await says(asking, "only until you quit")
    await press(asking, "Close")
    await press(dialog, "Forget the password")
    await says(dialog, "None is set")
    assert (await library.subscriptions.get(feed.id)).login is None


async def test_a_feed_that_goes_meanwhile_cannot_be_saved(context, parent, library, feed):
    dialog = await settings_of(context, parent, feed)
    await library.subscriptions.unsubscribe([feed.id])
    await says(dialog, "has been unsubscribed")
    assert control(dialog, "Save") is None
