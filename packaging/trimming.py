"""The modules and files that are left out of a bundle."""

import re
from pathlib import PurePath

from towpath_resources import resource

PACKAGES_WITH_DATA = ("towpath_resources", "trafilatura", "latex2mathml", "ziamath")

_QT_MODULES = "DBus OpenGL OpenGLWidgets PrintSupport Qml Quick Sql Test Xml"
UNUSED_MODULES = [
    *(f"PySide6.Qt{name}" for name in _QT_MODULES.split()),
    "towpath.relay",
    # What our dependencies import if it happens to be installed, or for commands of their own.
    *("_pytest", "pytest", "hypothesis", "mypy", "setuptools", "pkg_resources", "_distutils_hack"),
    *("uvloop", "trio", "html5lib", "requests", "cssselect", "attr", "numpy", "IPython"),
    *("httpx._main", "markdown_it", "lxml.objectify", "lxml.isoschematron"),
    *("PIL.ImageTk", "PIL.ImageQt", "PIL._imagingtk", "PIL._imagingft"),
    *("tkinter", "curses", "readline", "unittest", "doctest", "pdb", "pydoc", "pydoc_data", "lib2to3"),
]

# Images are decoded by Pillow, and nothing is drawn with OpenGL or fetched through Qt.
_USED_PLUGINS = re.compile(
    r"platforms/(lib)?q(xcb|wayland(-generic)?|windows|cocoa|offscreen)\."
    r"|platforminputcontexts/.*(compose|ibus)"
    r"|imageformats/(lib)?q(svg|ico)\."
    r"|(iconengines|platformthemes|styles|networkinformation|wayland-decoration-client)/"
    r"|wayland-shell-integration/libxdg-shell"
)
_UNUSED_FILES = re.compile(r"opengl32sw\.dll|Qt6?(Pdf|Qml|Quick|VirtualKeyboard)|/py\.typed$|\.pyi$")


def is_used(destination: str) -> bool:
    path = PurePath(destination).as_posix()
    if path.startswith("PySide6/") and "/plugins/" in path:
        return bool(_USED_PLUGINS.match(path.partition("/plugins/")[2]))
    if path.startswith("PySide6/") and "/translations/" in path:
        language = PurePath(path).stem.removeprefix("qtbase_")  # only Towpath's own languages
        return resource("locale", language).is_dir()
    return not _UNUSED_FILES.search(path)
