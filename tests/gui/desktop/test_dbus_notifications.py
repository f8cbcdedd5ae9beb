"""Against dunst, on a bus of the test's own."""

import sys

import pytest

from tests.support.waiting import eventually
from towpath.gui.desktop.notification_text import Message

if sys.platform != "linux":
    pytest.skip("for Linux desktops", allow_module_level=True)

from tests.support.desktop_session import desktop_session
from towpath.gui.desktop.dbus_notifications import DBusNotifications


@pytest.fixture
def session(tmp_path, monkeypatch):
    with desktop_session(tmp_path) as session:
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", session.environment["DBUS_SESSION_BUS_ADDRESS"])
        yield session


@pytest.mark.parametrize(("markup", "sent"), [("full", "&lt;b&gt;R&amp;D&lt;/b&gt;"), ("no", "<b>R&D</b>")])
async def test_markup_is_shown_as_text(session, context, markup, sent):
    session.start_dunst(markup)
    assert await DBusNotifications(context).show(Message("<i>Lab</i>", "<b>R&D</b>", print))
    assert session.history() == [("<i>Lab</i>", sent)]


async def test_a_summary_grows_in_place_and_a_click_is_for_the_latest(session, context):
    session.start_dunst()
    daemon, clicks = DBusNotifications(context), []
    await daemon.show(Message("2 new stories", "", lambda: clicks.append(2)))
    await daemon.show(Message("5 new stories", "", lambda: clicks.append(5), replaces=True))
    await eventually(session.notifications_showing)
    session.click_notification()
    assert await eventually(lambda: clicks) == [5]
    assert session.history() == [("5 new stories", "")]


async def test_a_daemon_may_come_late_or_be_restarted(session, context):
    daemon, clicks = DBusNotifications(context), []
    assert not await daemon.show(Message("Nobody hears", "", print))
    for turn in (1, 2):
        dunst = session.start_dunst()
        assert await daemon.show(Message("Heard", "", lambda turn=turn: clicks.append(turn)))
        await eventually(session.notifications_showing)
        session.click_notification()
        await eventually(lambda turn=turn: turn in clicks)
        dunst.kill()
        await eventually(lambda: not session.has_daemon())
    assert clicks == [1, 2]


@pytest.mark.parametrize("address", [None, "unix:path={folder}/gone", "autolaunch:", ""])
async def test_no_bus_is_no_error(context, monkeypatch, tmp_path, address):
    monkeypatch.delenv("DBUS_SESSION_BUS_ADDRESS", raising=False)
    if address is not None:
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", address.format(folder=tmp_path))
    assert not await DBusNotifications(context).show(Message("Nobody hears", "", print))
