"""Allows one window for each profile.

The first launch holds a lock, which the system releases however that process ends. A later launch writes its
request to a file in the profile, announces it on the change bus, and waits for the window to delete the file.
"""

import json
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from towpath.model.status import Change
from towpath.model.translation import _
from towpath.profile.change_bus import ChangeBus
from towpath.profile.paths import Profile
from towpath.system import windows_shell

TIMEOUT_SECONDS = 30.0


class Launch(NamedTuple):
    offered: str | None = None  # a file or a URL
    hidden: bool = False
    activation_token: str | None = None  # on Wayland, the permission to come to the front


class NotAnswering(Exception):
    def __str__(self) -> str:
        return _("Towpath is already running on this profile, but it does not answer.")


class Instance:
    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self._lock = FileLock(profile.run / "window.lock", blocking=False, thread_local=False)

    def claim(self, launch: Launch, timeout: float = TIMEOUT_SECONDS) -> bool:
        """True if this process is to open the window. False once the open window has taken `launch`."""
        try:
            self._profile.create()
            if self._try_lock():
                return True
        except OSError:
            return True  # the profile is read-only, so any number of windows may open it
        try:
            return self._forward(launch, time.monotonic() + timeout)
        except OSError as error:  # such as a full disk
            raise NotAnswering from error

    def take_launches(self) -> list[Launch]:
        """Call this once the window is ready, and on every Change.LAUNCHED."""
        launches = []
        for request in sorted(self._profile.run.glob("*.launch")):
            with suppress(OSError, ValueError, TypeError):  # deleted by its sender, or truncated
                written = request.read_bytes()
                request.unlink()
                launches.append(Launch(**json.loads(written)))
        return launches

    def _try_lock(self) -> bool:
        try:
            self._lock.acquire()
        except Timeout:
            return False
        return True

    def _forward(self, launch: Launch, deadline: float) -> bool:
        windows_shell.allow_foreground()
        draft = self._profile.run / f"{time.time_ns()}-{os.getpid()}.draft"
        draft.write_text(json.dumps(launch._asdict()), encoding="ascii")
        request, bus = draft.replace(draft.with_suffix(".launch")), ChangeBus(self._profile.run)
        try:
            while request.exists():
                if self._try_lock():  # the other process has quit or crashed
                    return True
                if time.monotonic() > deadline:
                    raise NotAnswering
                bus.announce(Change.LAUNCHED)
                time.sleep(0.03)
            return False
        finally:
            request.unlink(missing_ok=True)


def absolute_if_file(offered: str) -> str:
    """Make a file's path absolute, because the open window has a different working directory."""
    path = Path(offered)
    named_as_file = offered.startswith(".") or (":" not in offered and path.suffix.lower() == ".opml")
    is_file = named_as_file or os.path.exists(offered)  # noqa: PTH110 (never raises)
    return str(path.absolute()) if is_file else offered
