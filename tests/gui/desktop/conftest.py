import asyncio

import pytest
from PySide6.QtGui import QWindow

from tests.support.waiting import eventually
from towpath.gui.desktop.integration import DesktopIntegration


def pytest_itemcollected(item):
    no_tray_offscreen = "No such signal QPlatformNativeInterface::systemTrayWindowChanged"
    item.add_marker(
        pytest.mark.qt_log_ignore(no_tray_offscreen, "^This plugin does not support", extend=True)
    )


class Home:
    """The real window and tray, with a stand-in for the desktop's notification service."""

    def __init__(self, ui, has_tray):
        self.ui, self.window, self.library = ui, ui.window, ui.library
        self.messages, self.ending, self.has_tray = [], asyncio.Event(), has_tray
        self.presence = DesktopIntegration(ui.actions, self.ending, lambda: self.has_tray, self)
        self.tray, self.notifier = self.presence.tray, self.presence.notifier

    async def show(self, message):
        self.messages.append(message)
        return True

    @property
    def said(self):
        return [(each.title, each.body) for each in self.messages]

    async def hide(self):
        self.window.hide()
        other_program = QWindow()  # offscreen, the keyboard stays with a hidden window until it is taken
        other_program.show()
        await eventually(other_program.isActive)
        other_program.destroy()

    async def noticed(self):
        last = await self.library.stories.last_stored()
        await eventually(lambda: self.notifier.read_up_to == last)

    async def let_pass(self, **span):
        """Until whatever is due by then has been told."""
        clock = self.library.clock
        await self.noticed()
        clock.advance(**span)
        due = self.notifier.batcher.due
        await eventually(lambda: (at := due(clock.now(), polling=False)) is None or at > clock.now())


@pytest.fixture
def move_in(open_window):
    async def move_in(has_tray=True):
        home = Home(await open_window(), has_tray)
        await home.notifier.start()
        return home

    return move_in
