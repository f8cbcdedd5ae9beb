"""Which shared libraries a Linux bundle carries, and which it takes from the user's system."""

import re
import subprocess
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from towpath.gui.runtime.system_libraries import system_packages

Entry = tuple[str, str, str]  # PyInstaller's (destination, source, kind)

# Python's own needs, whose versions differ between distributions, and the small X helpers that desktops
# often lack. Graphics, fonts, D-Bus and the C++ runtime must match the user's drivers and settings.
_CARRIED = re.compile(
    r"lib(python3.*|ssl|crypto|sqlite3|ffi|bz2|lzma|uuid|expat|mpdec"
    r"|xcb-(cursor|icccm|image|keysyms|render-util|util))\.so"
)
_BASE_SYSTEM = re.compile(r"(ld-linux.*|lib(c|m|dl|rt|pthread|resolv|util))\.so")
_MORE_PACKAGES = {
    "libbrotlicommon.so.1": "libbrotli1",
    "libgcc_s.so.1": "libgcc-s1",
    "libgio-2.0.so.0": "libglib2.0-0",
    "libgobject-2.0.so.0": "libglib2.0-0",
    "libstdc++.so.6": "libstdc++6",
    "libxcb-glx.so.0": "libxcb-glx0",
    "libz.so.1": "zlib1g",
}
_OPTIONAL = "libqgtk3.so"  # Qt tries it on desktops that are made with GTK, and so have GTK
_SYSTEM_FOLDERS = ("/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/")


def choose(binaries: list[Entry], datas: list[Entry]) -> tuple[list[Entry], list[Entry]]:
    """Keep the modules and plugins, and of the libraries only those that they lead to."""

    def is_library(destination: str) -> bool:
        return Path(destination).name.startswith("lib") and "/plugins/" not in destination

    offered = {
        Path(entry[0]).name: entry
        for entry in binaries
        if is_library(entry[0]) and ("/" in entry[0] or _CARRIED.match(entry[0]))
    }
    kept = [entry for entry in binaries if not is_library(entry[0]) or entry[0].startswith("libpython")]
    for destination, source, _kind in kept:  # it grows
        names = [name for name in needed_by(Path(source)) if name in offered]
        if not destination.endswith(_OPTIONAL):
            kept += [entry for name in names if (entry := offered.pop(name)) not in kept]
    # Wheels find their own libraries. A link beside ours would offer them to the system's as well.
    return kept, [entry for entry in datas if entry[2] != "SYMLINK"]


def needed_by(file: Path) -> list[str]:
    return re.findall(r"NEEDED\s+(\S+)", _headers(file))


def shared_objects(bundle: Path) -> list[Path]:
    return [file for file in sorted(bundle.rglob("*.so*")) if re.search(r"\.so(\.\d+)*$", file.name)]


def debian_dependencies(bundle: Path) -> list[str]:
    carried = shared_objects(bundle)
    files = [bundle / "towpath", *(file for file in carried if file.name != _OPTIONAL)]
    needed = {name for file in files for name in needed_by(file)} - {file.name for file in carried}
    needed = {name for name in needed if not _BASE_SYSTEM.match(name)}
    known = system_packages("apt-get") | _MORE_PACKAGES
    if unknown := needed - known.keys():
        sys.exit(f"No Debian package is known for {', '.join(sorted(unknown))}: add it to {__file__}.")
    glibc = max(int(minor) for file in files for minor in re.findall(r"GLIBC_2\.(\d+)", _headers(file)))
    return [f"libc6 (>= 2.{glibc})", *sorted({known[name] for name in needed})]


def copyright_files(sources: Iterable[Path]) -> Iterator[tuple[str, Path]]:
    """For the libraries that came from this machine's own packages."""
    names = [
        each.name for each in sources if str(each).startswith(_SYSTEM_FOLDERS) and _CARRIED.match(each.name)
    ]
    search = ["dpkg-query", "--search", *(f"*/{name}" for name in names)]
    owners = subprocess.run(search, capture_output=True, text=True, check=True).stdout if names else ""
    for package in sorted({line.partition(":")[0] for line in owners.splitlines()}):
        yield package, Path("/usr/share/doc", package, "copyright")


def _headers(file: Path) -> str:
    return subprocess.run(["objdump", "-p", file], capture_output=True, text=True, check=True).stdout
