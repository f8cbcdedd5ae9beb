"""Adding Towpath to the user's application menu, where no package manager has done so."""

import shutil
import subprocess
import sys
from pathlib import Path

from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.translation import _
from towpath.profile.paths import Profile
from towpath.system import desktop_entry
from towpath.system.autostart import autostart_for
from towpath.system.os_errors import reporting_os_errors
from towpath.system.program import window_command
from towpath_resources import resource

_FORMER_LAUNCHER = "towpath.desktop"  # written by 0.1.0


def install(profile: Profile) -> Path:
    """Write the launcher and its icon, and return the launcher's path."""
    entry, icon = _files()
    with reporting_os_errors(entry):
        for file in (entry, icon):
            file.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(resource("icons", "towpath.svg"), icon)
        # The icon is given by path, because a running desktop does not rescan its icon theme.
        entry.write_text(desktop_entry.launcher(window_command(profile), str(icon)), encoding="utf-8")
        entry.with_name(_FORMER_LAUNCHER).unlink(missing_ok=True)
    _update_associations(entry.parent)
    return entry


def remove(profile: Profile) -> bool:
    """Remove the launcher and the autostart entry. Returns False if there was no launcher."""
    entry, icon = _files()
    launchers = (entry, entry.with_name(_FORMER_LAUNCHER))
    was_there = any(file.exists() for file in launchers)
    with reporting_os_errors(entry):
        for file in (*launchers, icon):
            file.unlink(missing_ok=True)
    autostart_for(profile).set_enabled(False)
    if was_there:
        _update_associations(entry.parent)
    return was_there


def _files() -> tuple[Path, Path]:
    if sys.platform in ("win32", "darwin"):
        words = _("This command is for Linux desktops. On Windows and macOS, use Towpath’s installer.")
        raise TowpathError(ErrorKind.NOT_POSSIBLE, words)
    share, name = desktop_entry.user_folder("XDG_DATA_HOME", ".local/share"), desktop_entry.NAME
    return share / "applications" / desktop_entry.LAUNCHER, share / f"icons/hicolor/scalable/apps/{name}.svg"


def _update_associations(folder: Path) -> None:
    """Update the MIME cache. A desktop that lacks the tool does not use that cache."""
    if tool := shutil.which("update-desktop-database"):
        subprocess.run([tool, "--quiet", folder], check=False)
