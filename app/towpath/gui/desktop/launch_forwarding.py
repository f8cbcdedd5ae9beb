"""Answering later launches while a dialog stands in for the window."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from PySide6.QtWidgets import QWidget

from towpath.gui.desktop.activation import bring_to_front, permit_activation
from towpath.profile.change_bus import ChangeBus
from towpath.profile.paths import Profile
from towpath.system.instance import Instance, Launch


@asynccontextmanager
async def answering(
    dialog: QWidget, instance: Instance, profile: Profile, offers: list[Launch]
) -> AsyncIterator[None]:
    """The dialog comes to the front. Launches that want the window are added to `offers`."""

    def answer_all() -> None:
        for launch in instance.take_launches():
            if launch.activation_token:
                permit_activation(launch.activation_token)
            if launch.offered or not launch.hidden:
                offers.append(Launch(launch.offered))
                if dialog.isVisible():
                    bring_to_front(dialog)

    bell = ChangeBus(profile.run)
    bell.hear_others(lambda _change: answer_all())
    try:
        yield
    finally:
        await bell.close()
