"""Builds this system's packages, which need no Python, into dist/."""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path

from linux import packages
from macos import disk_image
from windows import installer

HERE = Path(__file__).resolve().parent


def main() -> None:
    parser = argparse.ArgumentParser(prog="dev.py bundle", description=__doc__)
    parser.add_argument("--into", type=Path, default=HERE.parent / "dist", metavar="FOLDER")
    into = parser.parse_args().into.resolve()
    system = {"win32": installer, "darwin": disk_image}.get(sys.platform, packages)
    if missing := [tool for tool in system.TOOLS if not shutil.which(tool)]:
        sys.exit(f"Building needs these programs, which are not on the PATH: {', '.join(missing)}.")

    work = HERE.parent / "build" / "bundle"
    shutil.rmtree(work, ignore_errors=True)
    into.mkdir(parents=True, exist_ok=True)
    options = ["--log-level", "WARN", "--workpath", work / "freezing", "--distpath", work]
    subprocess.run(
        [sys.executable, "-m", "PyInstaller", *map(str, options), HERE / "towpath.spec"], check=True
    )
    for package in system.build(work, into):
        print(f"{package}  {package.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
