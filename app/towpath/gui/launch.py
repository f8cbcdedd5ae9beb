"""The steps of a launch that come before Qt is imported."""

import os
import sys
from pathlib import Path

from towpath.gui.runtime.system_libraries import ready_to_start
from towpath.interpreter_tuning import importing_without_gc
from towpath.profile.paths import Profile
from towpath.system.instance import Instance, Launch, NotAnswering, absolute_if_file
from towpath.system.log import start_logging


def open_window(folder: Path | None, offered: str | None, hidden: bool) -> int:
    """Run the window, or forward the launch to the one that is open. Returns the exit status."""
    profile = Profile.at(folder)
    instance = Instance(profile)
    launch = Launch(offered and absolute_if_file(offered), hidden, os.environ.get("XDG_ACTIVATION_TOKEN"))
    try:
        if not instance.claim(launch):
            return 0
    except NotAnswering as error:
        print(error, file=sys.stderr)
        return 1
    # The library is imported before Qt's files are loaded. They bring in the system's libstdc++, which can be
    # too old for a conda Python's sqlite3. And PySide6 6.8 reads the source of each module imported later.
    with importing_without_gc():
        import towpath.library.library  # noqa: F401

    if not ready_to_start():
        return 1
    start_logging(profile)
    with importing_without_gc():
        from towpath.gui.app import run

    return run(folder, launch, instance)
