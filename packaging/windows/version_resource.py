"""The name and version that Explorer and Task Manager show for a program."""

import re
from pathlib import Path

from towpath import __version__

COPYRIGHT = "Copyright The Towpath contributors. MIT licence."

# PyInstaller's notation. 0409 (1033) is US English, and 04B0 (1200) is UTF-16.
_RESOURCE = """\
VSVersionInfo(
    ffi=FixedFileInfo(filevers={numbers}, prodvers={numbers}),
    kids=[
        StringFileInfo([StringTable("040904B0", [{strings}])]),
        VarFileInfo([VarStruct("Translation", [1033, 1200])]),
    ],
)
"""


def numbers(version: str) -> tuple[int, ...]:
    """The four numbers that Windows wants, without any suffix such as "rc1"."""
    release = re.split(r"\.?[^\d.]", version)[0]
    return (*map(int, release.split(".")), 0, 0, 0)[:4]


def write(folder: Path, program: str) -> Path:
    fields = {
        "CompanyName": "The Towpath contributors",
        "FileDescription": "Towpath",
        "FileVersion": __version__,
        "InternalName": program,
        "LegalCopyright": COPYRIGHT,
        "OriginalFilename": f"{program}.exe",
        "ProductName": "Towpath",
        "ProductVersion": __version__,
    }
    strings = ", ".join(f"StringStruct{field!r}" for field in fields.items())
    file = folder / f"{program}-version.txt"
    file.write_text(_RESOURCE.format(numbers=numbers(__version__), strings=strings), encoding="utf-8")
    return file
