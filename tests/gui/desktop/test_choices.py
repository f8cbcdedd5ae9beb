import sys

import pytest

from tests.gui.dialogs.driving import closes, control, key, pick, press, says
from tests.support.waiting import eventually
from towpath.gui.dialogs.feeds.feed_settings import FeedSettingsDialog
from towpath.gui.dialogs.preferences.dialog import show_preferences
from towpath.model.feeds import Notify
from towpath.system.autostart import autostart_for


async def test_quiet_hours_are_set_in_preferences(context):
    dialog = show_preferences(context, None, "notifications")
    await press(dialog, "Quiet hours")
    await eventually(control(dialog, "From").isEnabled)
    control(dialog, "From").setFocus()
    key(dialog, "Up")
    await eventually(lambda: context.preferences.quiet_from == 23 * 60)
    await press(dialog, "Notify me of new stories")
    await eventually(lambda: context.preferences.notifications_paused)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere it would change the user's own settings")
async def test_starting_at_login_is_switched_on_or_says_why_not(context, told, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    (tmp_path / "config").touch()
    dialog = show_preferences(context, None, "notifications")
    await press(dialog, "Start at login")
    assert "cannot be changed" in told[0][0] and not control(dialog, "Start at login").isChecked()
    (tmp_path / "config").unlink()
    await press(dialog, "Start at login")
    assert autostart_for(context.library.profile).is_enabled()


async def test_a_feed_is_set_to_always_in_its_settings(context, library, site):
    await site.start(library, 1)
    dialog = FeedSettingsDialog(context, None, site.feed).present()
    await says(dialog, "Notifications")
    pick(dialog, "Notifications", "Always")
    await press(dialog, "Save")
    await closes(dialog)
    assert (await library.subscriptions.get(site.feed.id)).notify is Notify.ALWAYS
