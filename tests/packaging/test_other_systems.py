"""What can be checked of the packages without building them, or running Windows or macOS."""

import importlib
import plistlib
import subprocess
import sys
import tomllib
from pathlib import Path
from types import ModuleType
from xml.etree import ElementTree

import pytest
from packaging.requirements import Requirement
from PIL import Image, ImageChops

from tests.support.programs import require
from towpath import APP_ID, __version__
from towpath.system import desktop_entry
from towpath_resources import resource

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "packaging")
    return importlib.import_module


def test_the_workflow_is_valid():
    check = [sys.executable, "-m", "check_jsonschema", "--builtin-schema", "vendor.github-workflows"]
    done = subprocess.run([*check, ROOT / ".github/workflows/build.yml"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("platform", ["win32", "darwin"])
def test_every_test_can_be_collected_on(platform):
    options = ["--collect-only", "--quiet", "--quiet", "--assert=plain", "-p", "no:cacheprovider"]
    command = [sys.executable, "-m", "tests.support.other_system", platform, *options]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert "needs a Linux desktop" in done.stdout


def test_the_windows_installer_compiles_without_a_warning(script, tmp_path):
    require("makensis")
    (tmp_path / "towpath").mkdir()
    (tmp_path / "towpath/towpathw.exe").write_text("A stand-in for the frozen program.")
    (installer,) = script("windows.installer").build(tmp_path, tmp_path)
    assert installer.read_bytes().startswith(b"MZ")
    assert f"ProductVersion\0{__version__}\0".encode("utf-16-le") in installer.read_bytes()
    with Image.open(tmp_path / "towpath.ico") as icon:
        assert {(16, 16), (32, 32), (256, 256)} <= icon.info["sizes"]


@pytest.mark.parametrize(
    ("version", "numbers"), [("0.1.0", (0, 1, 0, 0)), ("2.10", (2, 10, 0, 0)), ("1.2.3rc4", (1, 2, 3, 0))]
)
def test_windows_gets_a_version_of_four_numbers(script, version, numbers):
    assert script("windows.version_resource").numbers(version) == numbers


def test_pyinstaller_can_compile_the_version_resource(script, tmp_path, monkeypatch):
    if sys.platform != "win32":  # the module imports these, but needs them only to change a program
        monkeypatch.setitem(sys.modules, "pefile", ModuleType("pefile"))
        monkeypatch.setattr("PyInstaller.compat.win32api", None, raising=False)
    from PyInstaller.utils.win32.versioninfo import load_version_info_from_text_file

    file = script("windows.version_resource").write(tmp_path, "towpathw")
    strings = load_version_info_from_text_file(file).toRaw().decode("utf-16-le", "replace").split("\0")
    assert {"Towpath", "towpathw.exe", __version__} <= set(strings)


def test_the_appstream_id_is_the_name_of_the_launcher(script):
    component = ElementTree.parse(script("linux.packages").METAINFO)
    assert component.findtext("id") == APP_ID
    assert component.findtext("launchable") == desktop_entry.LAUNCHER == f"{APP_ID}.desktop"


@pytest.mark.parametrize(
    ("platform", "qt", "allowed"),
    [("darwin", "6.8.2", False), ("darwin", "6.8.3", True), ("linux", "6.8.0.2", True)],
)
def test_macos_gets_a_qt_that_passes_on_feed_links(platform, qt, allowed):
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["dependencies"]
    needs = [Requirement(each) for each in listed if each.startswith("PySide6")]
    applying = [each for each in needs if not each.marker or each.marker.evaluate({"sys_platform": platform})]
    assert all(qt in each.specifier for each in applying) == allowed


def test_the_macos_app_has_an_icon_and_declares_the_type_that_it_opens(script, tmp_path):
    info = plistlib.loads(plistlib.dumps(script("macos.disk_image").INFO))
    (opened,), (declared,) = info["CFBundleDocumentTypes"], info["UTImportedTypeDeclarations"]
    assert opened["LSItemContentTypes"] == [declared["UTTypeIdentifier"]]
    with Image.open(script("app_icons").write_icns(tmp_path / "towpath.icns")) as icon:
        assert icon.size == (1024, 1024)


def test_the_picture_for_notifications_is_the_icon(script):
    with Image.open(resource("icons", "towpath.png")) as kept:
        pair = (kept.convert("RGBA"), script("app_icons").render(kept.width))
    on_white = [Image.alpha_composite(Image.new("RGBA", kept.size, "white"), each) for each in pair]
    assert max(most for _least, most in ImageChops.difference(*on_white).getextrema()) < 32


@pytest.mark.parametrize(
    ("file", "used"),
    [
        ("PySide6/plugins/platforms/qwindows.dll", True),
        ("PySide6/plugins/styles/qmodernwindowsstyle.dll", True),
        ("PySide6/plugins/imageformats/qsvg.dll", True),
        ("PySide6/Qt/plugins/platforms/libqcocoa.dylib", True),
        ("PySide6/Qt/plugins/platforms/libqwayland.so", True),
        ("PySide6/Qt/lib/QtWidgets.framework/Versions/A/QtWidgets", True),
        ("PySide6/opengl32sw.dll", False),
        ("PySide6/Qt/lib/QtPdf.framework/Versions/A/QtPdf", False),
        ("PySide6/Qt/plugins/platforms/libqvnc.so", False),
    ],
)
def test_trimming_keeps_what_each_system_needs(script, file, used):
    assert script("trimming").is_used(file) == used
