"""Towpath in the user's own list of applications, for a copy that no package manager installed."""

import shutil
import subprocess
import sys
from gettext import gettext as _
from pathlib import Path

from towpath.model.errors import ErrorKind, TowpathError
from towpath.profile.paths import Profile
from towpath.system import desktop_entry
from towpath.system.autostart import autostart_for
from towpath.system.files import changing
from towpath.system.program import window_command
from towpath_resources import resource


def install(profile: Profile) -> Path:
    """Returns the launcher's file."""
    entry, icon = _files()
    with changing(entry):
        for file in (entry, icon):
            file.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(resource("icons", "towpath.svg"), icon)
        # By its path, since a running desktop does not look for new icons in a theme.
        entry.write_text(desktop_entry.launcher(window_command(profile), str(icon)), encoding="utf-8")
    _update_associations(entry.parent)
    return entry


def remove(profile: Profile) -> bool:
    """Also stops it starting at login. False if there was no launcher."""
    entry, icon = _files()
    was_there = entry.exists()
    with changing(entry):
        entry.unlink(missing_ok=True)
        icon.unlink(missing_ok=True)
    autostart_for(profile).set_enabled(False)
    if was_there:
        _update_associations(entry.parent)
    return was_there


def _files() -> tuple[Path, Path]:
    if sys.platform in ("win32", "darwin"):
        words = _("This command is for Linux desktops. On Windows and macOS, use Towpath’s installer.")
        raise TowpathError(ErrorKind.NOT_POSSIBLE, words)
    share, name = desktop_entry.user_folder("XDG_DATA_HOME", ".local/share"), desktop_entry.NAME
    return share / f"applications/{name}.desktop", share / f"icons/hicolor/scalable/apps/{name}.svg"


def _update_associations(folder: Path) -> None:
    """Desktops that read the cache come with its tool; the others read the entries themselves."""
    if tool := shutil.which("update-desktop-database"):
        subprocess.run([tool, "--quiet", folder], check=False)
