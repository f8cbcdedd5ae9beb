"""From a frozen folder to an installer."""

import subprocess
from pathlib import Path

import app_icons

from towpath import APP_ID, __version__
from windows import version_resource

TOOLS = ("makensis",)
SCRIPT = Path(__file__).resolve().with_name("towpath.nsi")


def build(work: Path, into: Path) -> list[Path]:
    file = into / f"Towpath-{__version__}-windows-setup.exe"
    icon = app_icons.write_ico(work / "towpath.ico")
    given = {
        "APP_ID": APP_ID,
        "VERSION": __version__,
        "NUMBERS": ".".join(map(str, version_resource.numbers(__version__))),
        "COPYRIGHT": version_resource.COPYRIGHT,
        "BUNDLE": work / "towpath",
        "ICON": icon,
        "OUTPUT": file,
    }
    definitions = [f"-D{name}={value}" for name, value in given.items()]
    subprocess.run(["makensis", "-V2", "-WX", *definitions, SCRIPT], check=True)
    return [file]
