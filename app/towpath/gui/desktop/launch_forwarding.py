"""Handling later launches while a dialog is shown and there is no main window."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from PySide6.QtWidgets import QWidget

from towpath.gui.desktop.activation import bring_to_front, permit_activation
from towpath.profile.change_bus import ChangeBus
from towpath.profile.paths import Profile
from towpath.system.instance import Instance, Launch


@asynccontextmanager
async def forwarding_launches(
    dialog: QWidget, instance: Instance, profile: Profile, pending: list[Launch]
) -> AsyncIterator[None]:
    """Bring `dialog` to the front on each launch, and add the launch to `pending` for the main window."""

    def answer_all() -> None:
        for launch in instance.take_launches():
            if launch.activation_token:
                permit_activation(launch.activation_token)
            if launch.offered or not launch.hidden:
                pending.append(Launch(launch.offered))
                if dialog.isVisible():
                    bring_to_front(dialog)

    bus = ChangeBus(profile.run)
    bus.hear_others(lambda _change, _ids: answer_all())
    try:
        yield
    finally:
        await bus.close()
