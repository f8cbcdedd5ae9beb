"""From a frozen folder to a .tar.gz and a .deb."""

import platform
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import app_icons
import notices

from linux import libraries
from towpath import APP_ID, __version__
from towpath.system import desktop_entry

TOOLS = ("objdump", "strip", "tar", "dpkg-deb")
HERE = Path(__file__).resolve().parent
METAINFO = HERE / f"{APP_ID}.metainfo.xml"

# dpkg insists on a maintainer. example.org is reserved, so it is nobody's.
CONTROL = """\
Package: towpath
Version: {version}
Architecture: {architecture}
Maintainer: The Towpath contributors <towpath@example.org>
Installed-Size: {kilobytes}
Depends: {libraries}, ca-certificates
Recommends: xdg-utils
Section: net
Priority: optional
Description: river-of-news feed reader
 Towpath merges all your feeds into one column, newest first, read by
 scrolling. It keeps your place, and waits in the tray.
"""


def build(work: Path, into: Path) -> list[Path]:
    bundle = work / "towpath"
    _strip(bundle)
    (bundle / "_internal" / notices.FILE_NAME).rename(bundle / notices.FILE_NAME)
    shutil.copy(HERE / "README.txt", bundle)
    _write_desktop_files(bundle / "share")
    subprocess.run(["chmod", "-R", "u=rwX,go=rX", bundle], check=True)
    with ThreadPoolExecutor() as threads:
        making = [threads.submit(make, bundle, into) for make in (_archive, _debian_package)]
    return [each.result() for each in making]


def _strip(bundle: Path) -> None:
    # Libraries that a wheel's tools have patched come stripped, and a second stripping breaks them.
    patched = ("PySide6", "shiboken6", "pillow.libs", "PIL")
    inside = bundle / "_internal"
    files = [
        each for each in libraries.shared_objects(inside) if each.relative_to(inside).parts[0] not in patched
    ]
    subprocess.run(["strip", "--strip-unneeded", *files], check=True)


def _write_desktop_files(share: Path) -> None:
    def place(name: str) -> Path:
        (share / name).parent.mkdir(parents=True, exist_ok=True)
        return share / name

    launcher = place(f"applications/{desktop_entry.LAUNCHER}")
    launcher.write_text(desktop_entry.launcher(["towpath"]), encoding="utf-8")
    shutil.copy(METAINFO, place(f"metainfo/{METAINFO.name}"))
    shutil.copy(app_icons.DRAWING, place("icons/hicolor/scalable/apps/towpath.svg"))
    for size in app_icons.SIZES:
        app_icons.render(size).save(place(f"icons/hicolor/{size}x{size}/apps/towpath.png"))


def _archive(bundle: Path, into: Path) -> Path:
    file = into / f"towpath-{__version__}-linux-{platform.machine()}.tar.gz"
    owners = ["--owner=0", "--group=0", "--numeric-owner", "--sort=name"]
    subprocess.run(["tar", "-czf", file, *owners, "-C", bundle.parent, bundle.name], check=True)
    return file


def _debian_package(bundle: Path, into: Path) -> Path:
    """dpkg's triggers refresh the desktop's caches, so it needs no scripts."""
    root = bundle.with_name("deb")
    for folder in ("DEBIAN", "usr/bin", "usr/lib/towpath", "usr/share/doc/towpath"):
        (root / folder).mkdir(parents=True)
    shutil.copytree(bundle / "_internal", root / "usr/lib/towpath/_internal", symlinks=True)
    shutil.copytree(bundle / "share", root / "usr/share", dirs_exist_ok=True)
    shutil.copy(bundle / "towpath", root / "usr/lib/towpath")
    shutil.copy(bundle / notices.FILE_NAME, root / "usr/share/doc/towpath/copyright")
    (root / "usr/bin/towpath").symlink_to("../lib/towpath/towpath")
    architecture = subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip()
    control = CONTROL.format(
        version=__version__,
        architecture=architecture,
        kilobytes=sum(file.lstat().st_size for file in root.rglob("*")) // 1024,
        libraries=", ".join(libraries.debian_dependencies(bundle)),
    )
    (root / "DEBIAN/control").write_text(control)
    subprocess.run(["chmod", "-R", "u=rwX,go=rX", root], check=True)
    file = into / f"towpath_{__version__}_{architecture}.deb"
    command = ["dpkg-deb", "--root-owner-group", "-Zxz", "-z2", "--build", str(root), str(file)]
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return file
