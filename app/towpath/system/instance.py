"""One window a profile.

The first launch holds a lock, which the system frees however that process ends. A later launch leaves a
note in the profile, rings the bell that every process on it listens to, and waits for the note to be taken.
"""

import json
import os
import time
from contextlib import suppress
from gettext import gettext as _
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from towpath.model.status import Change
from towpath.profile.change_bus import ChangeBus
from towpath.profile.paths import Profile

PATIENCE_SECONDS = 30.0


class Launch(NamedTuple):
    offered: str | None = None  # a file or an address
    hidden: bool = False
    activation_token: str | None = None  # on Wayland, the permission to come to the front


class NotAnswering(Exception):
    def __str__(self) -> str:
        return _("Towpath is already running on this profile, but it does not answer.")


class Instance:
    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self._lock = FileLock(profile.run / "window.lock", blocking=False, thread_local=False)

    def claim(self, launch: Launch, patience: float = PATIENCE_SECONDS) -> bool:
        """True if this process is to open the window. Otherwise the one that has it has taken `launch`."""
        try:
            self._profile.create()
            if self._try_lock():
                return True
        except OSError:
            return True  # a read-only profile, which any number of windows can look at
        try:
            return self._hand_over(launch, time.monotonic() + patience)
        except OSError as error:  # such as a full disk
            raise NotAnswering from error

    def take_launches(self) -> list[Launch]:
        """Call this once the window is ready, and on every Change.LAUNCHED."""
        launches = []
        for note in sorted(self._profile.run.glob("*.launch")):
            with suppress(OSError, ValueError, TypeError):  # withdrawn, or cut short by a power failure
                written = note.read_bytes()
                note.unlink()
                launches.append(Launch(**json.loads(written)))
        return launches

    def _try_lock(self) -> bool:
        try:
            self._lock.acquire()
        except Timeout:
            return False
        return True

    def _hand_over(self, launch: Launch, deadline: float) -> bool:
        draft = self._profile.run / f"{time.time_ns()}-{os.getpid()}.draft"
        draft.write_text(json.dumps(launch._asdict()), encoding="ascii")
        note, bell = draft.replace(draft.with_suffix(".launch")), ChangeBus(self._profile.run)
        try:
            while note.exists():
                if self._try_lock():  # it has quit or crashed meanwhile
                    return True
                if time.monotonic() > deadline:
                    raise NotAnswering
                bell.announce(Change.LAUNCHED)
                time.sleep(0.03)
            return False
        finally:
            note.unlink(missing_ok=True)


def from_anywhere(offered: str) -> str:
    """The running window has another working folder, so a file is given by its whole path."""
    path = Path(offered)
    named_as_file = offered.startswith(".") or (":" not in offered and path.suffix.lower() == ".opml")
    is_file = named_as_file or os.path.exists(offered)  # noqa: PTH110 (never raises)
    return str(path.absolute()) if is_file else offered
