"""Checks that Qt can start on this Linux system, because Qt itself aborts when it cannot.

The libraries that Qt needs vary by release and processor, so this loads Qt's files to find out.
"""

import csv
import ctypes
import os
import re
import shlex
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from towpath.model.translation import _
from towpath_resources import resource

_INSTALLERS = {
    "apt-get": ("install",),
    "dnf": ("install",),
    "pacman": ("-S", "--needed"),
    "zypper": ("install",),
}
_QT_LIBRARIES = ("Widgets", "Network", "Svg")
_NOT_FOUND = ": cannot open shared object file: No such file or directory"


class _Problem(NamedTuple):
    message: str
    install_command: tuple[str, ...] = ()


def ready_to_start() -> bool:
    """Explain any problem on standard error and, on a terminal, offer to install what is missing."""
    problem = _find_problem()
    if problem is None:
        return True
    print(problem.message, file=sys.stderr)
    if not problem.install_command or not _user_agrees():
        return False
    subprocess.run(problem.install_command, check=False)
    if problem := _find_problem():
        print(problem.message, file=sys.stderr)
    return problem is None


def system_packages(installer: str) -> dict[str, str]:
    """The package that provides each library, on the distributions that use `installer`."""
    table = resource("system_packages.csv").read_text(encoding="utf-8").splitlines()
    return {row["library"]: row[installer] for row in csv.DictReader(table)}


def _find_problem() -> _Problem | None:
    if sys.platform != "linux":
        return None
    no_display = _Problem(
        _(
            "Towpath cannot open a window, because there is no display that it can reach. "
            "Start it from a desktop, or see “towpath --help” for the commands that need none."
        )
    )
    problem = None
    for platform in _platforms():
        if missing := _missing(_qt_files(platform)):
            problem = problem or _installation_advice(missing)
        elif _can_reach_display(platform):
            return None
    return problem or no_display


def _platforms() -> list[str]:
    """The platform plugins that Qt would try, in its order."""
    if chosen := os.environ.get("QT_QPA_PLATFORM"):
        return [entry.partition(":")[0].lower() for entry in chosen.split(";") if entry]
    on_wayland = os.environ.get("WAYLAND_DISPLAY") or os.environ.get("XDG_SESSION_TYPE") == "wayland"
    return ["wayland"] * bool(on_wayland) + ["xcb"] * bool(os.environ.get("DISPLAY"))


def _qt_files(platform: str) -> list[Path]:
    """Qt's files to load. There are none in a distribution's PySide6, which declares its dependencies."""
    package = find_spec("PySide6")
    if package is None or package.origin is None:
        return []
    qt = Path(package.origin).parent / "Qt"
    files = [qt / "lib" / f"libQt6{name}.so.6" for name in _QT_LIBRARIES]
    files += [qt / "plugins" / "platforms" / f"libq{platform}{ending}.so" for ending in ("", "-generic")]
    return [file for file in files if file.exists()]


def _missing(files: list[Path]) -> list[str]:
    """The libraries that `files` need and cannot find. Loading is cheap, as Qt is about to do it anyway."""
    if sys.platform != "linux":
        return []
    missing = set()
    for file in files:
        try:
            ctypes.CDLL(str(file), os.RTLD_LAZY)
        except OSError as error:
            # The loader names only the first library that it misses.
            missing |= _not_found_by_ldd(file) or {str(error).removesuffix(_NOT_FOUND)}
    return sorted(missing)


def _not_found_by_ldd(file: Path) -> set[str]:
    if shutil.which("ldd") is None:
        return set()
    environment = {**os.environ, "LC_ALL": "C"}
    if bundle := getattr(sys, "_MEIPASS", None):  # PyInstaller's folder of bundled libraries
        environment["LD_LIBRARY_PATH"] = bundle
    listing = subprocess.run(["ldd", file], capture_output=True, text=True, env=environment, check=False)
    return set(re.findall(r"(\S+) => not found", listing.stdout))


def _can_reach_display(platform: str) -> bool:
    try:
        if platform.startswith("wayland"):
            connect = ctypes.CDLL("libwayland-client.so.0").wl_display_connect
            connect.restype = ctypes.c_void_p
            return bool(connect(None))
        if platform == "xcb":
            # The connection stays open: an X server whose last client leaves restarts, and would refuse Qt.
            xcb = ctypes.CDLL("libxcb.so.1")
            xcb.xcb_connect.restype = ctypes.c_void_p
            return not xcb.xcb_connection_has_error(ctypes.c_void_p(xcb.xcb_connect(None, None)))
    except OSError:
        return False
    return True


def _installation_advice(libraries: list[str]) -> _Problem:
    message = _("Towpath’s window needs system libraries that are missing: {libraries}.")
    message = message.format(libraries=", ".join(libraries))
    for installer, options in _INSTALLERS.items():
        packages = sorted(
            {name for library, name in system_packages(installer).items() if library in libraries}
        )
        if packages and shutil.which(installer):
            needs_sudo = sys.platform == "linux" and os.geteuid() != 0
            command = (*(("sudo",) if needs_sudo else ()), installer, *options, *packages)
            advice = _("This command installs them:")
            runnable = command if shutil.which(command[0]) else ()
            return _Problem(f"{message}\n{advice}\n\n    {shlex.join(command)}\n", runnable)
    return _Problem(message + "\n" + _("Install them with your system’s package manager."))


def _user_agrees() -> bool:
    if not (sys.stdin and sys.stdin.isatty()):
        return False
    print(_("Run it now? [y/N]"), end=" ", file=sys.stderr, flush=True)
    try:
        return sys.stdin.readline().strip().lower() in ("y", "yes")
    except KeyboardInterrupt:
        return False


if __name__ == "__main__":
    sys.exit(0 if ready_to_start() else 1)
