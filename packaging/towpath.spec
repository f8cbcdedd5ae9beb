# PyInstaller's recipe, for all three systems. Build with `python3 packaging/dev.py bundle`.
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules

sys.path.insert(0, SPECPATH)
import app_icons
import notices
import trimming
from linux import libraries
from macos import disk_image
from windows import version_resource

from towpath import APP_ID

here, work = Path(SPECPATH), Path(workpath)
own_modules = collect_submodules("towpath", lambda name: not name.startswith("towpath.relay"))

found = Analysis(
    [here / "frozen_main.py"],
    pathex=[here.parent / "app", here.parent / "resources"],
    hiddenimports=[*own_modules, "ziamath.fonts"],  # ziamath names it in a string
    datas=[file for package in trimming.PACKAGES_WITH_DATA for file in collect_data_files(package)],
    excludes=trimming.UNUSED_MODULES,
)
binaries = [entry for entry in found.binaries if trimming.is_used(entry[0])]
datas = [entry for entry in found.datas if trimming.is_used(entry[0])]
scripts = found.scripts
if sys.platform == "linux":
    binaries, datas = libraries.choose(binaries, datas)
    # This hook would load Qt into every command and worker, and point the browser at our plugins.
    scripts = [entry for entry in scripts if entry[0] != "pyi_rth_pyside6"]

notice_file = work / notices.FILE_NAME
notice_file.write_text(notices.compose([*found.pure, *binaries]), encoding="utf-8")
datas.append((notices.FILE_NAME, str(notice_file), "DATA"))

modules = PYZ(found.pure)
if sys.platform == "win32":
    # File names there ignore case, so the pair is named as Python's own is.
    icon = str(app_icons.write_ico(work / "towpath.ico"))
    programs = [
        EXE(
            modules,
            scripts,
            exclude_binaries=True,
            name=name,
            console=console,
            icon=icon,
            version=str(version_resource.write(work, name)),
            upx=False,
        )
        for name, console in (("towpath", True), ("towpathw", False))
    ]
else:
    console = sys.platform != "darwin"
    programs = [EXE(modules, scripts, exclude_binaries=True, name="towpath", console=console, upx=False)]
folder = COLLECT(*programs, binaries, datas, name="towpath", upx=False)

if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="Towpath.app",
        icon=str(app_icons.write_icns(work / "towpath.icns")),
        bundle_identifier=APP_ID,
        info_plist=disk_image.INFO,
    )
