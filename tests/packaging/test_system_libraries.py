"""The check before Qt starts, against the real loader and a stand-in Qt that needs libraries nobody has."""

import os
import socket
import subprocess
import sys

import pytest

from tests.support.programs import require, skip_or_fail
from towpath.gui.runtime import system_libraries

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux is checked")

START = """
import os, sys
from towpath.gui.runtime import system_libraries as libraries
names = {"apt-get": "one-deb", "dnf": "one-fedora", "pacman": "one-arch", "zypper": "one-suse"}
real = libraries.system_packages
libraries.system_packages = lambda installer: real(installer) | {"libone.so.1": names[installer]}
os.geteuid = lambda: int(os.environ.get("USER_ID", 0))
assert "PySide6" not in sys.modules
sys.exit(0 if libraries.ready_to_start() else 1)
"""
OF_THE_DESKTOP = ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET", "XDG_SESSION_TYPE")


def start(code=START, stdin=subprocess.DEVNULL, **variables):
    environment = {name: value for name, value in os.environ.items() if name not in OF_THE_DESKTOP}
    paths = [each["PYTHONPATH"] for each in (variables, environment) if "PYTHONPATH" in each]
    environment |= variables | {"PYTHONPATH": os.pathsep.join(paths)}
    return subprocess.run(
        [sys.executable, "-c", code], stdin=stdin, capture_output=True, text=True, env=environment
    )


@pytest.fixture
def lacking(tmp_path):
    """Variables for a system where Qt's plugin lacks two libraries, given the installer that it has."""
    plugins = tmp_path / "PySide6" / "Qt" / "plugins" / "platforms"
    for folder in (plugins, tmp_path / "bin", tmp_path / "lib", tmp_path / "shop"):
        folder.mkdir(parents=True)
    (tmp_path / "PySide6" / "__init__.py").touch()
    link = [require("gcc"), "-shared", "-Wl,--no-as-needed", "-x", "c", "/dev/null", "-x", "none", "-o"]
    needed = [tmp_path / "shop" / name for name in ("libone.so.1", "libtwo.so.2")]
    for library in needed:
        subprocess.run([*link, library, f"-Wl,-soname,{library.name}"], check=True)
    subprocess.run([*link, plugins / "libqoffscreen.so", *needed], check=True)
    (tmp_path / "bin" / "ldd").symlink_to(require("ldd"))

    def variables(installer):
        program = tmp_path / "bin" / installer
        program.write_text(f'#!/bin/sh\necho "$@"\n/bin/cp "{tmp_path}"/shop/* "{tmp_path}/lib"\n')
        program.chmod(0o755)
        return {
            "PATH": str(tmp_path / "bin"),
            "PYTHONPATH": str(tmp_path),
            "LD_LIBRARY_PATH": str(tmp_path / "lib"),
            "QT_QPA_PLATFORM": "offscreen",
        }

    return variables


@pytest.mark.parametrize(
    ("installer", "advice"),
    [
        ("apt-get", "sudo apt-get install one-deb"),
        ("dnf", "sudo dnf install one-fedora"),
        ("pacman", "sudo pacman -S --needed one-arch"),
        ("zypper", "sudo zypper install one-suse"),
        ("emerge", "your system’s package manager"),
    ],
)
def test_every_missing_library_is_named_and_nothing_is_installed_unasked(lacking, installer, advice):
    result = start(**lacking(installer), USER_ID="1000")
    assert (result.returncode, result.stdout) == (1, "")
    assert "libone.so.1, libtwo.so.2" in result.stderr
    assert advice in result.stderr


@pytest.mark.parametrize(
    ("answer", "status", "asked_for"), [(b"y\n", 0, "install one-deb\n"), (b"\n", 1, "")]
)
def test_the_offer_on_a_terminal(lacking, answer, status, asked_for):
    keyboard, terminal = os.openpty()
    os.write(keyboard, answer)
    result = start(stdin=terminal, **lacking("apt-get"))
    os.close(keyboard)
    os.close(terminal)
    assert (result.returncode, result.stdout) == (status, asked_for), result.stderr


def test_no_display(tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        dead_x = {"DISPLAY": f"127.0.0.1:{deaf.getsockname()[1] - 6000}"}
        # An empty stand-in, so that the answer does not depend on which libraries this machine has.
        (tmp_path / "PySide6.py").touch()
        for variables in ({}, dead_x, {"WAYLAND_DISPLAY": str(tmp_path / "none")}):
            result = start(**variables, PYTHONPATH=str(tmp_path))
            assert result.returncode == 1
            assert "no display" in result.stderr


def test_qt_starts_after_the_check_on_a_real_display(tmp_path):
    command = [require("Xvfb"), "-displayfd", "1", "-nolisten", "tcp"]
    code = (
        "from towpath.gui.runtime.system_libraries import ready_to_start; assert ready_to_start();"
        "from PySide6.QtWidgets import QApplication; print(QApplication([]).platformName())"
    )
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            display = f":{server.stdout.readline().strip()}"
            result = start(code, DISPLAY=display, WAYLAND_DISPLAY=str(tmp_path / "none"))
        finally:
            server.terminate()
    if "are missing" in result.stderr:
        skip_or_fail("the libraries that Qt needs for X11 are not installed")
    assert result.stdout == "xcb\n", result.stderr


def test_offscreen_needs_no_display(monkeypatch):
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    assert system_libraries.ready_to_start()
