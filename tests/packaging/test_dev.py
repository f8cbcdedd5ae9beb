"""packaging/dev.py, run for real on a tiny stand-in project that needs no package index."""

import os
import runpy
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).resolve().parents[2]
DEV = ROOT / "packaging" / "dev.py"

PYPROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
BACKEND = """
import shutil

def build_editable(folder, config_settings=None, metadata_directory=None):
    name = "towpath-1-py3-none-any.whl"
    shutil.move(shutil.make_archive(folder + "/wheel", "zip", "contents"), f"{folder}/{name}")
    return name
"""
PROGRAM = """
import os, sys

def main():
    name = os.path.basename(sys.argv[0])
    print(*sys.argv[1:] or [name])
    return 3 if name == os.environ.get("FAILING") else 0
"""
SCRIPTS = "".join(f"{name} = program:main\n" for name in ("towpath", "ruff", "mypy", "lint-imports"))
CONTENTS = {
    "program.py": PROGRAM,
    "pytest.py": "import program; raise SystemExit(program.main())",
    "towpath/gui/runtime/system_libraries.py": "import os; exit(os.environ.get('FAILING') == 'Qt')",
    "towpath-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: towpath\nVersion: 1\nProvides-Extra: dev\n",
    "towpath-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    "towpath-1.dist-info/RECORD": "",
    "towpath-1.dist-info/entry_points.txt": f"[console_scripts]\n{SCRIPTS}",
}

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the stand-in programs go by their POSIX names")


@pytest.fixture
def checkout(tmp_path):
    root = tmp_path / "a checkout"
    files = {"pyproject.toml": PYPROJECT, "backend.py": BACKEND, "packaging/constraints.txt": ""}
    for name, text in (files | {f"contents/{name}": text for name, text in CONTENTS.items()}).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    shutil.copy(DEV, root / "packaging")
    return root


def dev(checkout, *arguments, failing="", before=""):
    code = f"import runpy, sys\n{before}\nrunpy.run_path(sys.argv.pop(1), None, '__main__')"
    return subprocess.run(
        [sys.executable, "-c", code, checkout / "packaging" / "dev.py", *arguments],
        capture_output=True,
        text=True,
        cwd=checkout.parent,
        env={**os.environ, "PIP_NO_INDEX": "1", "PYTHONPATH": "", "FAILING": failing},
    )


def test_the_life_of_a_checkout(checkout):
    first = dev(checkout, "run", "export", "--help")
    assert (first.returncode, first.stdout) == (0, "export --help\n"), first.stderr
    assert "Making" in first.stderr

    second = dev(checkout, "run", failing="towpath")
    assert (second.returncode, second.stderr) == (3, "")

    tests = dev(checkout, "test", "-k", "locks")
    assert tests.stdout == "-n auto --maxprocesses 4 -k locks\n"
    assert "Installing" in tests.stderr
    assert "Making" not in tests.stderr
    assert dev(checkout, "run").stderr == ""
    without_qt = dev(checkout, "test", failing="Qt")
    assert (without_qt.returncode, without_qt.stdout) == (1, "")

    assert dev(checkout, "check").returncode == 0
    checks = dev(checkout, "check", failing="mypy")
    assert (checks.returncode, checks.stdout) == (1, "check\nformat --check\nmypy\nlint-imports\n")
    assert "Failed: mypy\n" in checks.stderr

    (checkout / "packaging" / "constraints.txt").write_text("no such === pin !")
    for _attempt in range(2):
        broken = dev(checkout, "run")
        assert (broken.returncode, broken.stdout) == (1, "")
        assert "The installation failed" in broken.stderr

    (checkout / "packaging" / "constraints.txt").write_text("")
    copied = dev(shutil.copytree(checkout, checkout.with_name("copy"), symlinks=True), "run")
    assert (copied.returncode, copied.stdout) == (0, "towpath\n")
    assert "Making" in copied.stderr


@pytest.mark.parametrize(
    ("before", "words"),
    [
        ("sys.version_info = (3, 10, 2)", "needs Python 3.11 or newer, and this is Python 3.10"),
        ("sys.modules['ensurepip'] = None", f"apt-get install python3.{sys.version_info.minor}-venv"),
    ],
)
def test_an_unfit_python(checkout, before, words):
    result = dev(checkout, "run", before=before)
    assert result.returncode == 1
    assert words in result.stderr
    assert not (checkout / ".venv").exists()


@pytest.mark.parametrize("arguments", [(), ("fly",), ("check", "more")])
def test_a_wrong_call(checkout, arguments):
    result = dev(checkout, *arguments)
    assert result.returncode == 2
    assert "usage:" in result.stderr


def test_the_oldest_python_is_the_projects():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert project["requires-python"] == ">={}.{}".format(*runpy.run_path(str(DEV))["OLDEST_PYTHON"])


def test_bundle_runs_the_build_in_the_environment(checkout):
    (checkout / "packaging" / "bundle.py").write_text("import program; program.main()")
    assert dev(checkout, "bundle", "--into", "here").stdout == "--into here\n"


def test_every_dependency_but_qt_has_a_pin_that_fits():
    lines = (ROOT / "packaging" / "constraints.txt").read_text().splitlines()
    pairs = (line.split("==") for line in lines if not line.startswith("#"))
    pins = {canonicalize_name(name): version for name, version in pairs}
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    wanted = project["dependencies"] + [
        line for extra in project["optional-dependencies"].values() for line in extra
    ]
    for requirement in map(Requirement, wanted):
        name = canonicalize_name(requirement.name)
        if name in ("pyside6-essentials", "towpath"):
            assert name not in pins
        else:
            assert pins[name] in requirement.specifier
