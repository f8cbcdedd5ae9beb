"""Nothing is cut off in the narrowest window."""

from tests.support.waiting import eventually
from towpath.gui.river.welcome import Welcome


async def test_every_menu_and_the_welcome_page_fit(open_window):
    ui = await open_window(width=360)
    bar = ui.window.menuBar()
    assert bar.sizeHint().width() <= ui.window.minimumWidth()
    welcome = await eventually(lambda: ui.window.findChild(Welcome))
    room = ui.window.minimumWidth() - welcome.verticalScrollBar().sizeHint().width()
    assert welcome.widget().minimumSizeHint().width() <= room
