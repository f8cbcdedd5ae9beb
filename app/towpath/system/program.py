"""The command that starts this installation, and the environment that it passes to other programs."""

import os
import sys
from collections.abc import MutableMapping
from pathlib import Path

from towpath.profile.paths import Profile


def window_command(profile: Profile) -> list[str]:
    """The command that opens the window on this profile, without a console."""
    program, frozen = Path(sys.executable), getattr(sys, "frozen", False)
    if sys.platform == "win32":
        program = program.with_name("towpathw.exe" if frozen else "pythonw.exe")
    # -P stops Python from importing modules from the launcher's working directory.
    command = [str(program)] if frozen else [str(program), "-P", "-m", "towpath"]
    return command if profile == Profile.at(None) else [*command, "--profile", str(profile.data)]


def restore_environment(environment: MutableMapping[str, str] = os.environ) -> None:
    """Undo what a Linux bundle's loader set, so that a browser or a player uses its own libraries.

    This process has already read the search path. Without PyInstaller's variables, a worker sets it again.
    """
    environment.pop("LD_LIBRARY_PATH", None)
    if "LD_LIBRARY_PATH_ORIG" in environment:
        environment["LD_LIBRARY_PATH"] = environment.pop("LD_LIBRARY_PATH_ORIG")
    for name in [name for name in environment if name.startswith("_PYI_")]:
        del environment[name]
