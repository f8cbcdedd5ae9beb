"""Whether Qt can start on this Linux system. Qt itself aborts when it cannot, so this runs first.

What Qt needs differs between its releases and processors, so the system's loader is asked, not a list.
Only the standard library is used here.
"""

import ctypes
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress
from gettext import gettext as _
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

_INSTALLERS = {
    "apt-get": ("install",),
    "dnf": ("install",),
    "pacman": ("-S", "--needed"),
    "zypper": ("install",),
}
# The package that holds each library, for each of those installers in turn.
PACKAGES = {
    "libEGL.so.1": ("libegl1", "libglvnd-egl", "libglvnd", "libglvnd"),
    "libGL.so.1": ("libgl1", "libglvnd-glx", "libglvnd", "libglvnd"),
    "libOpenGL.so.0": ("libopengl0", "libglvnd-opengl", "libglvnd", "libglvnd"),
    "libICE.so.6": ("libice6", "libICE", "libice", "libICE6"),
    "libSM.so.6": ("libsm6", "libSM", "libsm", "libSM6"),
    "libX11.so.6": ("libx11-6", "libX11", "libx11", "libX11-6"),
    "libX11-xcb.so.1": ("libx11-xcb1", "libX11-xcb", "libx11", "libX11-xcb1"),
    "libbrotlidec.so.1": ("libbrotli1", "libbrotli", "brotli", "libbrotlidec1"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus-libs", "dbus", "libdbus-1-3"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig", "fontconfig", "fontconfig"),
    "libfreetype.so.6": ("libfreetype6", "freetype", "freetype2", "libfreetype6"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2", "glib2", "libglib-2_0-0"),
    "libgthread-2.0.so.0": ("libglib2.0-0", "glib2", "glib2", "libgthread-2_0-0"),
    "libgssapi_krb5.so.2": ("libgssapi-krb5-2", "krb5-libs", "krb5", "krb5"),
    "libwayland-client.so.0": ("libwayland-client0", "libwayland-client", "wayland", "libwayland-client0"),
    "libwayland-cursor.so.0": ("libwayland-cursor0", "libwayland-cursor", "wayland", "libwayland-cursor0"),
    "libxcb.so.1": ("libxcb1", "libxcb", "libxcb", "libxcb1"),
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor", "xcb-util-cursor", "libxcb-cursor0"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm", "xcb-util-wm", "libxcb-icccm4"),
    "libxcb-image.so.0": ("libxcb-image0", "xcb-util-image", "xcb-util-image", "libxcb-image0"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms", "xcb-util-keysyms", "libxcb-keysyms1"),
    "libxcb-randr.so.0": ("libxcb-randr0", "libxcb", "libxcb", "libxcb-randr0"),
    "libxcb-render.so.0": ("libxcb-render0", "libxcb", "libxcb", "libxcb-render0"),
    "libxcb-render-util.so.0": (
        "libxcb-render-util0",
        "xcb-util-renderutil",
        "xcb-util-renderutil",
        "libxcb-render-util0",
    ),
    "libxcb-shape.so.0": ("libxcb-shape0", "libxcb", "libxcb", "libxcb-shape0"),
    "libxcb-shm.so.0": ("libxcb-shm0", "libxcb", "libxcb", "libxcb-shm0"),
    "libxcb-sync.so.1": ("libxcb-sync1", "libxcb", "libxcb", "libxcb-sync1"),
    "libxcb-util.so.1": ("libxcb-util1", "xcb-util", "xcb-util", "libxcb-util1"),
    "libxcb-xfixes.so.0": ("libxcb-xfixes0", "libxcb", "libxcb", "libxcb-xfixes0"),
    "libxcb-xkb.so.1": ("libxcb-xkb1", "libxcb", "libxcb", "libxcb-xkb1"),
    "libxkbcommon.so.0": ("libxkbcommon0", "libxkbcommon", "libxkbcommon", "libxkbcommon0"),
    "libxkbcommon-x11.so.0": (
        "libxkbcommon-x11-0",
        "libxkbcommon-x11",
        "libxkbcommon-x11",
        "libxkbcommon-x11-0",
    ),
    "libzstd.so.1": ("libzstd1", "libzstd", "zstd", "libzstd1"),
}
_QT_LIBRARIES = ("Widgets", "Network", "Svg")
_NOT_FOUND = ": cannot open shared object file: No such file or directory"


class _Obstacle(NamedTuple):
    message: str
    remedy: tuple[str, ...] = ()  # a command


def missing_libraries_message() -> str | None:
    """Why no window can open and what to do about it, or None if one can."""
    obstacle = _obstacle()
    return obstacle.message if obstacle else None


def ready_to_start() -> bool:
    """Explains any obstacle on standard error and, on a terminal, offers to install what is missing."""
    obstacle = _obstacle()
    if obstacle is None:
        return True
    print(obstacle.message, file=sys.stderr)
    if not obstacle.remedy or not _agreed():
        return False
    subprocess.run(obstacle.remedy, check=False)
    if message := missing_libraries_message():
        print(message, file=sys.stderr)
    return message is None


def index_fonts() -> None:
    """Qt would have fontconfig do this later, and hold up every other thread meanwhile."""
    if sys.platform == "linux":
        with suppress(OSError):
            ctypes.CDLL("libfontconfig.so.1").FcInit()


def _obstacle() -> _Obstacle | None:
    if sys.platform != "linux":
        return None
    no_display = _Obstacle(
        _(
            "Towpath cannot open a window, because there is no display that it can reach. "
            "Start it from a desktop, or see “towpath --help” for the commands that need none."
        )
    )
    lacking = None
    for platform in _platforms():
        if missing := _missing(_qt_files(platform)):
            lacking = lacking or _lack_of(missing)
        elif _display_answers(platform):
            return None
    return lacking or no_display


def _platforms() -> list[str]:
    """The platform plugins that Qt would try, in its order."""
    if chosen := os.environ.get("QT_QPA_PLATFORM"):
        return [entry.partition(":")[0].lower() for entry in chosen.split(";") if entry]
    on_wayland = os.environ.get("WAYLAND_DISPLAY") or os.environ.get("XDG_SESSION_TYPE") == "wayland"
    return ["wayland"] * bool(on_wayland) + ["xcb"] * bool(os.environ.get("DISPLAY"))


def _qt_files(platform: str) -> list[Path]:
    """Empty for a distribution's own PySide6, whose package brings what it needs."""
    package = find_spec("PySide6")
    if package is None or package.origin is None:
        return []
    qt = Path(package.origin).parent / "Qt"
    files = [qt / "lib" / f"libQt6{name}.so.6" for name in _QT_LIBRARIES]
    files += [qt / "plugins" / "platforms" / f"libq{platform}{ending}.so" for ending in ("", "-generic")]
    return [file for file in files if file.exists()]


def _missing(files: list[Path]) -> list[str]:
    """Loading costs a launch nothing, since Qt is about to load the same files."""
    missing = set()
    for file in files:
        ctypes.CDLL(None).dlopen(bytes(file), os.RTLD_LAZY)  # unlike CDLL itself, it lets other threads run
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
    if bundle := getattr(sys, "_MEIPASS", None):  # what a bundle carries is not missing
        environment["LD_LIBRARY_PATH"] = bundle
    listing = subprocess.run(["ldd", file], capture_output=True, text=True, env=environment, check=False)
    return set(re.findall(r"(\S+) => not found", listing.stdout))


def _display_answers(platform: str) -> bool:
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


def _lack_of(libraries: list[str]) -> _Obstacle:
    message = _("Towpath’s window needs system libraries that are missing: {libraries}.")
    message = message.format(libraries=", ".join(libraries))
    for column, (installer, options) in enumerate(_INSTALLERS.items()):
        packages = sorted({PACKAGES[library][column] for library in libraries if library in PACKAGES})
        if packages and shutil.which(installer):
            command = (*(("sudo",) if os.geteuid() else ()), installer, *options, *packages)
            advice = _("This command installs them:")
            runnable = command if shutil.which(command[0]) else ()
            return _Obstacle(f"{message}\n{advice}\n\n    {shlex.join(command)}\n", runnable)
    return _Obstacle(message + "\n" + _("Install them with your system’s package manager."))


def _agreed() -> bool:
    if not (sys.stdin and sys.stdin.isatty()):
        return False
    print(_("Run it now? [y/N]"), end=" ", file=sys.stderr, flush=True)
    try:
        return sys.stdin.readline().strip().lower() in ("y", "yes")
    except KeyboardInterrupt:
        return False


if __name__ == "__main__":
    sys.exit(0 if ready_to_start() else 1)
