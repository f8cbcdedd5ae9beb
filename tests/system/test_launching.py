"""The launcher and starting at login, in a home folder of the test's own."""

import json
import os
import plistlib
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path

import pytest

from tests.support.programs import require
from towpath.profile.paths import Profile
from towpath.system import desktop_entry
from towpath.system.autostart import RUN_KEY, autostart_for
from towpath.system.program import restore_environment, window_command

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="for Linux desktops")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in ("XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "TOWPATH_PROFILE"):
        monkeypatch.delenv(name, raising=False)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    return tmp_path


def output(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def desktop_install(*options):
    command = [sys.executable, "-m", "towpath", "desktop-install", *options]
    return subprocess.run(command, capture_output=True, text=True)


@on_linux
def test_desktop_install_adds_the_launcher_and_associations_and_takes_them_away(home):
    def handlers():
        kinds = (desktop_entry.OPML_TYPE, "x-scheme-handler/feed")
        return ["org.example.Towpath.desktop" in output(require("gio"), "mime", kind) for kind in kinds]

    if Path("/usr/share/applications/org.example.Towpath.desktop").exists():
        pytest.skip("Towpath is installed for every user here")
    validate = require("desktop-file-validate")
    assert desktop_install().returncode == 0
    assert output(validate, home / ".local/share/applications/org.example.Towpath.desktop") == ""
    assert handlers() == [True, True]
    autostart_for(Profile.at(None)).set_enabled(True)

    assert "removed" in desktop_install("--remove").stderr
    assert handlers() == [False, False]
    assert not list(home.rglob("*[tT]owpath*"))
    assert "no launcher" in desktop_install("--remove").stderr


@on_linux
@pytest.mark.parametrize(("options", "left"), [([], [desktop_entry.LAUNCHER]), (["--remove"], [])])
def test_the_launcher_that_0_1_0_wrote_is_replaced_or_removed(home, options, left):
    (folder := home / ".local/share/applications").mkdir(parents=True)
    (folder / "towpath.desktop").write_text(desktop_entry.launcher(["towpath"]))
    assert "no launcher" not in desktop_install(*options).stderr
    assert [file.name for file in folder.glob("*.desktop")] == left


@on_linux
def test_starting_at_login_keeps_the_name_that_0_1_0_gave_it(home):
    (folder := home / ".config/autostart").mkdir(parents=True)
    (folder / "towpath.desktop").write_text(desktop_entry.at_login(["towpath", "--hidden"]))
    assert autostart_for(Profile.at(None)).is_enabled()


@on_linux
def test_a_folder_that_cannot_be_written_is_named(home):
    (home / ".local").touch()
    done = desktop_install()
    assert done.returncode == 1
    assert ".local" in done.stderr and "Traceback" not in done.stderr


@on_linux
def test_awkward_paths_reach_the_program_unchanged(home):
    words = ['a "b" c', "$HOME `x`", "100%u", "back\\slash", "it's; (ü)", "two\nlines"]
    entry = home / "try.desktop"
    program = [sys.executable, "-c", "import json, sys; print(json.dumps(sys.argv[1:]))"]
    entry.write_text(desktop_entry.launcher([*program, *words]), encoding="utf-8")
    assert output(require("desktop-file-validate"), entry) == ""
    assert json.loads(output(require("gio"), "launch", entry)) == words


@on_linux
def test_starting_at_login_is_kept_for_each_profile_and_follows_the_desktop(home):
    usual, other = autostart_for(Profile.at(None)), autostart_for(Profile.at(home / "other"))
    other.set_enabled(True)
    assert (usual.is_enabled(), other.is_enabled()) == (False, True)
    (file,) = (home / ".config/autostart").iterdir()
    assert output(require("desktop-file-validate"), file) == ""
    assert f"--profile {home / 'other'} --hidden\n" in file.read_text()
    file.write_text(file.read_text() + "Hidden=true\n")
    assert not other.is_enabled()
    other.set_enabled(False)
    assert not file.exists()


def test_macos_starts_it_by_a_launch_agent(home, monkeypatch):
    profile = Profile.at(None)
    monkeypatch.setattr(sys, "platform", "darwin")
    autostart_for(profile).set_enabled(True)
    agent = plistlib.loads((home / "Library/LaunchAgents/towpath.plist").read_bytes())
    assert agent["RunAtLoad"] and agent["ProgramArguments"] == [*window_command(profile), "--hidden"]


class Registry(dict):
    """As much of winreg as is used."""

    HKEY_CURRENT_USER, REG_SZ = "HKCU", 1

    def OpenKey(self, root, path):
        return nullcontext(path)

    CreateKey = OpenKey

    def SetValueEx(self, key, name, _reserved, kind, value):
        self[key, name] = value, kind

    def QueryValueEx(self, key, name):
        return self[key, name]

    def DeleteValue(self, key, name):
        self.QueryValueEx(key, name)
        del self[key, name]

    def __missing__(self, key):
        raise FileNotFoundError


def test_windows_starts_the_program_without_a_console_by_the_run_key(home, monkeypatch):
    profile, registry = Profile.at(None), Registry()
    monkeypatch.setitem(sys.modules, "winreg", registry)
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(sys, "executable", str(home / "My Programs/towpath.exe"))
    autostart = autostart_for(profile)
    autostart.set_enabled(False)
    assert not autostart.is_enabled()
    autostart.set_enabled(True)
    assert autostart.is_enabled()
    assert registry[RUN_KEY, "towpath"][0] == f'"{home}{os.sep}My Programs{os.sep}towpathw.exe" --hidden'
    autostart.set_enabled(False)
    assert not registry


@pytest.mark.parametrize("before", [{}, {"LD_LIBRARY_PATH": "/opt/mine"}])
def test_a_bundle_leaves_the_environment_as_it_found_it(before):
    environment = {"HOME": "/home/ann", "LD_LIBRARY_PATH": "/bundle", "_PYI_ARCHIVE_FILE": "/bundle/towpath"}
    environment |= {f"{name}_ORIG": value for name, value in before.items()}
    restore_environment(environment)
    assert environment == {"HOME": "/home/ann", **before}
