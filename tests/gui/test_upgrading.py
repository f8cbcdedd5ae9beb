"""The window that stands in for the river while the library is upgraded."""

import asyncio

import pytest
from PySide6.QtWidgets import QApplication

from tests.support.waiting import eventually
from towpath.gui.app import _open_library
from towpath.gui.startup.upgrade_window import UpgradeWindow
from towpath.gui.theme.theme import Theme
from towpath.profile.paths import Profile
from towpath.store import upgrade
from towpath.store.db import locks
from towpath.system.instance import Instance, Launch


def on_screen():
    windows = QApplication.topLevelWidgets()
    return next((each for each in windows if isinstance(each, UpgradeWindow) and each.isVisible()), None)


@pytest.mark.parametrize("quits", [False, True])
async def test_it_answers_a_second_launch_and_goes_when_done_or_told(qapp, tmp_path, monkeypatch, quits):
    monkeypatch.setattr(upgrade, "QUIET_SECONDS", 0)
    profile, offers, ending = Profile.at(tmp_path), [], asyncio.Event()
    instance, second = Instance(profile), Launch("https://site.invalid/feed")
    assert instance.claim(Launch())
    with locks.open_lock(profile):  # as another process holds it during its upgrade
        opened = asyncio.create_task(_open_library(tmp_path, Theme(qapp), instance, offers, ending))
        window = await eventually(on_screen)
        assert window.notice.text().startswith("Waiting for another Towpath")
        assert not await asyncio.to_thread(Instance(profile).claim, second)
        assert offers == [second]
        if quits:
            window.close()
            assert await opened is None
    if not quits:
        await (await opened).close()
    assert not on_screen()
