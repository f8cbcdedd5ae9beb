"""Starting hidden at login. The setting is stored only by the system, so changes made there are seen too."""

import hashlib
import os
import plistlib
import re
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from towpath.profile.paths import Profile
from towpath.system import desktop_entry
from towpath.system.os_errors import reporting_os_errors
from towpath.system.program import window_command

RUN_KEY = r"Software\Microsoft\Windows\CurrentVersion\Run"
_SWITCHED_OFF = re.compile(rb"^(Hidden=true|X-GNOME-Autostart-enabled=false)", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class LoginFile:
    file: Path
    contents: bytes

    def is_enabled(self) -> bool:
        try:
            return not _SWITCHED_OFF.search(self.file.read_bytes())
        except OSError:
            return False

    def set_enabled(self, enabled: bool) -> None:
        with reporting_os_errors(self.file):
            if enabled:
                self.file.parent.mkdir(parents=True, exist_ok=True)
                self.file.write_bytes(self.contents)
            else:
                self.file.unlink(missing_ok=True)


@dataclass(frozen=True, slots=True)
class RunKey:
    registry: Any  # the winreg module
    name: str
    command_line: str

    def is_enabled(self) -> bool:
        try:
            with self.registry.OpenKey(self.registry.HKEY_CURRENT_USER, RUN_KEY) as key:
                return bool(self.registry.QueryValueEx(key, self.name)[0])
        except OSError:
            return False

    def set_enabled(self, enabled: bool) -> None:
        with (
            reporting_os_errors(RUN_KEY),
            self.registry.CreateKey(self.registry.HKEY_CURRENT_USER, RUN_KEY) as key,
        ):
            if enabled:
                self.registry.SetValueEx(key, self.name, 0, self.registry.REG_SZ, self.command_line)
            else:
                with suppress(FileNotFoundError):
                    self.registry.DeleteValue(key, self.name)


def autostart_for(profile: Profile) -> LoginFile | RunKey:
    command, name = [*window_command(profile), "--hidden"], desktop_entry.NAME
    if profile != Profile.at(None):
        name += "-" + hashlib.sha256(os.fsencode(profile.data)).hexdigest()[:8]
    if sys.platform == "win32":
        import winreg

        return RunKey(winreg, name, subprocess.list2cmdline(command))
    if sys.platform == "darwin":
        agent = {"Label": name, "ProgramArguments": command, "RunAtLoad": True, "ProcessType": "Interactive"}
        return LoginFile(Path.home() / f"Library/LaunchAgents/{name}.plist", plistlib.dumps(agent))
    folder = desktop_entry.user_folder("XDG_CONFIG_HOME", ".config")
    return LoginFile(folder / f"autostart/{name}.desktop", os.fsencode(desktop_entry.at_login(command)))
