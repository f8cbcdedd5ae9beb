"""What can be checked of the packages without building them, or running Windows or macOS."""

import importlib
import plistlib
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image, ImageChops

from tests.support.programs import require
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


def test_the_windows_installer_compiles_without_a_warning(script, tmp_path):
    require("makensis")
    (tmp_path / "towpath").mkdir()
    (tmp_path / "towpath/towpathw.exe").write_text("A stand-in for the frozen program.")
    (installer,) = script("windows.installer").build(tmp_path, tmp_path)
    assert installer.read_bytes().startswith(b"MZ")
    with Image.open(tmp_path / "towpath.ico") as icon:
        assert {(16, 16), (32, 32), (256, 256)} <= icon.info["sizes"]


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
