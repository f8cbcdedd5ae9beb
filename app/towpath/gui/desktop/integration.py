"""Connects the window to the tray, to notifications and to later launches."""

import asyncio
import sys
from collections.abc import Callable
from contextlib import suppress

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QDialog, QSystemTrayIcon

from towpath.gui.actions.window_actions import WindowActions
from towpath.gui.desktop.activation import bring_to_front, is_in_front, permit_activation
from towpath.gui.desktop.macos_launches import MacLaunches
from towpath.gui.desktop.notification_text import Message, Service
from towpath.gui.desktop.notifier import Notifier
from towpath.gui.desktop.tray import Tray
from towpath.gui.view_names import RIVER
from towpath.model.status import Change
from towpath.model.stories import Story
from towpath.model.translation import _
from towpath.system.instance import Instance, Launch

if sys.platform != "win32" and sys.platform != "darwin":
    from towpath.gui.desktop.dbus_notifications import DBusNotifications
    from towpath.gui.desktop.tray_watch import until_gone

PANEL_SECONDS = 10.0  # at login, the panel may come up after Towpath does


class DesktopIntegration(QObject):
    def __init__(
        self,
        actions: WindowActions,
        ending: asyncio.Event,
        has_tray: Callable[[], bool] = QSystemTrayIcon.isSystemTrayAvailable,
        service: Service | None = None,
    ) -> None:
        super().__init__(actions.window)
        self._actions = actions
        self._window = window = actions.window
        self._context = window.context
        self._ending = ending
        self._has_tray = has_tray
        self._service = service
        self._watching: asyncio.Task[None] | None = None
        self.tray = Tray(window.context, self, self._in_front)
        self.notifier = Notifier(window.context, self, self._in_front, self._open)
        self.tray.show_wanted.connect(lambda: bring_to_front(window))
        self.tray.story_chosen.connect(self._open)
        self.tray.quit_wanted.connect(ending.set)
        window.closed.connect(self._closed)
        window.installEventFilter(self)
        self.tray.show()

    async def show(self, message: Message) -> bool:
        if sys.platform != "win32" and sys.platform != "darwin":
            self._service = self._service or DBusNotifications(self._context)
        if self._service is None:
            self.tray.show_message(message)  # Qt hands it to the system's own notification centre
            return True
        return await self._service.show(message)

    async def stay_hidden(self, seconds: float = PANEL_SECONDS) -> None:
        """Leave the window hidden if a tray appears within `seconds`, and otherwise show it."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not self._has_tray():  # noqa: ASYNC110 (Qt has no signal for it)
                    await asyncio.sleep(0.25)
                self.tray.hide()  # some trays ignore an icon that was shown before they started
                self.tray.show()
                self._watch_tray()
                return
        self._window.show()

    def follow(self, instance: Instance, system: MacLaunches | None = None) -> None:
        """Handle later launches. Those that come while Towpath is quitting open a window of their own."""

        def answer_all() -> None:
            if not self._ending.is_set():
                for launch in instance.take_launches() + (system.take_launches() if system else []):
                    self.answer(launch)

        self._context.changed.connect(lambda change: answer_all() if change is Change.LAUNCHED else None)
        if system:
            watch = system.arrived.connect(answer_all)
            self.destroyed.connect(lambda: QObject.disconnect(watch))  # a restore makes a new window
        answer_all()

    def answer(self, launch: Launch) -> None:
        if launch.activation_token:
            permit_activation(launch.activation_token)
        if launch.offered or not launch.hidden:
            bring_to_front(self._window)
        if launch.offered:
            self._actions.offer(launch.offered)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.WindowActivate:
            self.notifier.forget()
            self.tray.reloader.request()
            self._context.library.sync.schedule.soon()
        return False

    def _in_front(self) -> bool:
        return is_in_front(self._window)

    def _open(self, story: Story | None) -> None:
        """Bring the window to the front, at `story` or else at the river's newest stories."""
        with self._actions.history.one_jump():
            if story:
                self._actions.story_actions.open_by_id(story.id)
            else:
                self._actions.story_actions.close()
                self._actions.navigation.show_view(RIVER)
                self._window.river.go_to_newest()
        bring_to_front(self._window)

    def _closed(self) -> None:
        if not self._has_tray():
            self._ending.set()
            return
        for child in self._window.children():
            if isinstance(child, QDialog):
                child.close()
        self._context.run(self._explain_tray_once(), self)
        self._watch_tray()

    def _watch_tray(self) -> None:
        if self._watching is None or self._watching.done():
            self._watching = self._context.run(self._show_when_tray_goes(), self)

    async def _show_when_tray_goes(self) -> None:
        if sys.platform != "win32" and sys.platform != "darwin":  # there the tray always comes back
            if not self._ending.is_set():
                await until_gone(self._has_tray)
            if not self._ending.is_set():
                self._window.setVisible(True)

    async def _explain_tray_once(self) -> None:
        settings = self._context.library.settings
        # Qt also closes the window at logout, and then `_ending` is already set.
        if self._ending.is_set() or settings.remembered("told-of-tray"):
            return
        self._context.save(settings.remember("told-of-tray", True))
        message = Message(
            _("Towpath is still running"),
            _("It carries on in the tray. To end it, choose Quit from its menu there."),
            lambda: bring_to_front(self._window),
        )
        if not await self.show(message):
            self.tray.show_message(message)
