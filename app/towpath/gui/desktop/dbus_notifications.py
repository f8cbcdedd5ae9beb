"""Showing notifications on a Linux desktop, over D-Bus."""

import asyncio
import html
import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from jeepney import DBusAddress, DBusErrorResponse, HeaderFields, MatchRule, message_bus, new_method_call
from jeepney.io.asyncio import DBusRouter, open_dbus_router
from jeepney.io.common import RouterClosed
from jeepney.wrappers import unwrap_msg

from towpath import APP_ID
from towpath.gui.context import Context
from towpath.gui.desktop.activation import permit_activation
from towpath.gui.desktop.notification_text import Message
from towpath.model.translation import _
from towpath_resources import resource

log = logging.getLogger(__name__)

NAME = "org.freedesktop.Notifications"
DAEMON = DBusAddress("/org/freedesktop/Notifications", NAME, NAME)
ANSWER_SECONDS = 5.0
MOST_REMEMBERED = 100  # click handlers; not every daemon reports that a notification has closed
# jeepney raises KeyError if the session has no bus, and RuntimeError if it cannot use the bus's transport.
BUS_ERRORS = (OSError, EOFError, KeyError, ValueError, RuntimeError, DBusErrorResponse, RouterClosed)


class DBusNotifications:
    """Connects when the first message is shown, and stays connected to receive clicks."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._router: asyncio.Future[DBusRouter | None] | None = None
        # The key has the daemon's bus name as well as the message's id, as a restarted daemon reuses ids.
        self._clicks: dict[tuple[str, int], Callable[[], object]] = {}
        self._last_id = 0

    async def show(self, message: Message) -> bool:
        if self._router is None:
            self._router = asyncio.get_running_loop().create_future()
            self._context.run(self._listen(self._router))
        try:
            async with asyncio.timeout(ANSWER_SECONDS):
                if router := await asyncio.shield(self._router):
                    await self._notify(router, message)
                return router is not None
        except BUS_ERRORS as error:
            log.info("The notification service did not answer: %r", error)
            return False

    async def _notify(self, router: DBusRouter, message: Message) -> None:
        _sender, capabilities = await _call(router, "GetCapabilities")
        title, body = message.title, message.body
        if "body" not in capabilities:
            title, body = _("{feed}: {title}").format(feed=title, title=body.partition("\n")[0]), ""
        elif "body-markup" in capabilities:
            body = html.escape(body, quote=False)
        icon = str(resource("icons", "towpath.png"))
        hints = {"desktop-entry": ("s", APP_ID), "urgency": ("y", 1)}
        replaced = self._last_id if message.replaces else 0
        arguments = ("Towpath", replaced, icon, title, body, ["default", _("Open")], hints, -1)
        sender, self._last_id = await _call(router, "Notify", "susssasa{sv}i", arguments)
        self._clicks[sender, self._last_id] = message.clicked
        if len(self._clicks) > MOST_REMEMBERED:
            del self._clicks[next(iter(self._clicks))]

    async def _listen(self, connected: "asyncio.Future[DBusRouter | None]") -> None:
        signals = MatchRule(type="signal", interface=NAME, path=DAEMON.object_path)
        try:
            with suppress(*BUS_ERRORS):
                async with open_dbus_router() as router:
                    with router.filter(signals, bufsize=0) as received:
                        await router.send_and_get_reply(message_bus.AddMatch(signals))
                        connected.set_result(router)
                        while True:
                            self._on_signal(await received.get())
        finally:
            self._router = None
            if not connected.done():
                connected.set_result(None)

    def _on_signal(self, signal: Any) -> None:
        fields = signal.header.fields
        match fields[HeaderFields.member], signal.body:
            case member, (int(number), detail) if (fields[HeaderFields.sender], number) in self._clicks:
                if member == "ActivationToken":
                    permit_activation(detail)
                elif member == "ActionInvoked":
                    self._clicks[fields[HeaderFields.sender], number]()


async def _call(router: DBusRouter, method: str, *signature_and_arguments: object) -> tuple[str, Any]:
    """Call the daemon, and return its bus name and its answer."""
    reply = await router.send_and_get_reply(new_method_call(DAEMON, method, *signature_and_arguments))
    (answer,) = unwrap_msg(reply)
    return reply.header.fields[HeaderFields.sender], answer
