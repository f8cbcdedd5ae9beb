"""The licences of everything in a bundle, gathered from what actually went into it."""

import platform
import re
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

from linux import libraries

from towpath_resources import resource

FILE_NAME = "LICENCES.txt"
HERE = Path(__file__).resolve().parent
_LICENCE_FILE = re.compile(r"\.dist-info/(licenses/|LICEN[CS]E|COPYING|NOTICE)", re.IGNORECASE)
_QT = ("pyside6", "shiboken6")

QT_NOTICE = """\
Towpath uses Qt and Qt for Python {version}, copyright The Qt Company Ltd and other contributors,
under version 3 of the GNU Lesser General Public License, which follows with the GPL that it extends.
They are unmodified shared libraries in the PySide6 and shiboken6 folders, and you may replace them.
Their source is at https://download.qt.io/official_releases/, and the notices of the code that Qt itself
includes are at https://doc.qt.io/qt-6/licenses-used-in-qt.html.
"""


def compose(contents: Iterable[tuple[str, str, str]]) -> str:
    """`contents` are PyInstaller's (name, source, kind), of modules and of libraries."""
    sections = _sections(list(contents))
    return "\n".join(f"{'=' * 79}\n{title}\n{'=' * 79}\n\n{text.strip()}\n" for title, text in sections)


def _sections(contents: list[tuple[str, str, str]]) -> Iterator[tuple[str, str]]:
    yield "Towpath", _read(HERE.parent / "LICENSE")
    yield "Qt and Qt for Python", QT_NOTICE.format(version=metadata.version("shiboken6"))
    for file in sorted((HERE / "licences").iterdir()):
        yield file.stem, _read(file)
    yield "Inter", _read(resource("fonts", "OFL.txt"))
    yield "PT Serif", _read(resource("fonts", "serif", "LICENCE.txt"))
    folder = sys.base_prefix if sys.platform == "win32" else sysconfig.get_path("stdlib")
    yield f"Python {platform.python_version()}", _read(Path(folder, "LICENSE.txt"))

    sources = {Path(source) for _name, source, _kind in contents if source}
    for package in sorted(metadata.distributions(), key=lambda each: each.name.lower()):
        files = package.files or []
        is_bundled = any(Path(str(file.locate())) in sources for file in files)
        if is_bundled and not package.name.lower().startswith((*_QT, "towpath")):
            texts = [
                _read(Path(str(file.locate()))) for file in files if _LICENCE_FILE.search(file.as_posix())
            ]
            yield f"{package.name} {package.version}", "\n\n".join(texts) or _stated_licence(package)
    if sys.platform == "linux":
        for name, file in libraries.copyright_files(sources):
            yield name, _read(file)


def _stated_licence(package: metadata.Distribution) -> str:
    stated = package.metadata.get_all("License-Expression") or package.metadata.get_all("License")
    if not stated:
        sys.exit(f"{package.name} states no licence, so it cannot go into a bundle.")
    return f"Licence: {stated[0]}"


def _read(file: Path) -> str:
    return file.read_text(encoding="utf-8", errors="replace")
