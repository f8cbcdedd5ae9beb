"""Noticing that a Linux desktop's tray has gone, for which Qt has no signal."""

import asyncio
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress

from jeepney import DBusAddress, MatchRule, MessageFlag, message_bus, new_method_call
from jeepney.io.asyncio import DBusRouter, open_dbus_router
from jeepney.wrappers import unwrap_msg
from PySide6.QtWidgets import QApplication

from towpath.gui.desktop.dbus_notifications import ANSWER_SECONDS, BUS_ERRORS

RESTART_SECONDS = 5.0  # a panel that is restarting is back by then
WATCHER = "org.kde.StatusNotifierWatcher"
SCREEN_LOCK = DBusAddress("/org/gnome/ScreenSaver", "org.gnome.ScreenSaver", "org.gnome.ScreenSaver")


async def until_gone(has_tray: Callable[[], bool]) -> None:
    """Return when the tray has gone. This checks after D-Bus and X11 events, and does not poll."""
    events: asyncio.Queue[object] = asyncio.Queue()
    async with AsyncExitStack() as stack:
        router = None
        with suppress(*BUS_ERRORS):
            async with asyncio.timeout(ANSWER_SECONDS):
                router = await stack.enter_async_context(open_dbus_router())
                for rule in _signals():
                    stack.enter_context(router.filter(rule, queue=events))
                    await router.send_and_get_reply(message_bus.AddMatch(rule))
        # GNOME removes its tray while the screen is locked.
        while has_tray() or await _is_locked(router):
            _on_icon_lost(lambda: events.put_nowait(None))
            await events.get()
            await asyncio.sleep(RESTART_SECONDS)
            while not events.empty():
                events.get_nowait()


def _signals() -> list[MatchRule]:
    watcher_changed = MatchRule(type="signal", interface=message_bus.interface, member="NameOwnerChanged")
    watcher_changed.add_arg_condition(0, WATCHER)
    return [
        watcher_changed,
        MatchRule(type="signal", interface=WATCHER, member="StatusNotifierHostUnregistered"),
        MatchRule(type="signal", interface=SCREEN_LOCK.interface, member="ActiveChanged"),
    ]


def _on_icon_lost(lost: Callable[[], None]) -> None:
    """Call `lost` when an XEmbed tray goes. Qt 6.8 then destroys the icon's window, which has this name."""
    for widget in QApplication.topLevelWidgets():
        if widget.objectName() == "QSystemTrayIconSys":
            widget.destroyed.connect(lambda: lost())


async def _is_locked(router: DBusRouter | None) -> bool:
    question = new_method_call(SCREEN_LOCK, "GetActive")
    question.header.flags |= MessageFlag.no_auto_start
    with suppress(*BUS_ERRORS):
        async with asyncio.timeout(ANSWER_SECONDS):
            return bool(router and unwrap_msg(await router.send_and_get_reply(question))[0])
    return False
