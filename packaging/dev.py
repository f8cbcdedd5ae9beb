"""Runs Towpath from a checkout, in a virtual environment that it makes and keeps up to date.

usage: python3 packaging/dev.py COMMAND [ARGUMENTS]

  run [ARGUMENTS]    start Towpath; the arguments are its own
  test [ARGUMENTS]   run the tests; the arguments are pytest's
  check              run the linter, the formatter's check, the type checker and the import rules
  bundle             build this system's packages, which need no Python, into dist/
"""

# An old Python has to get as far as the message about its age, so this file avoids new syntax.
from __future__ import annotations

import hashlib
import os
import signal
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

OLDEST_PYTHON = (3, 11)
ROOT = Path(__file__).resolve().parents[1]
CHECKS = (["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"])


class SetUpError(Exception):
    pass


class Environment:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.folder = root / ".venv"
        self.constraints = root / "packaging" / "constraints.txt"
        self.stamp = self.folder / "installed.txt"

    def program(self, name: str) -> str:
        return str(self.folder / "Scripts" / f"{name}.exe" if os.name == "nt" else self.folder / "bin" / name)

    def prepare(self, *, with_tools: bool) -> None:
        """Installs only if what is asked for, the pins or the checkout's path have changed."""
        installed = self.stamp.read_text() if self.stamp.exists() else ""
        is_current = installed in (self._fingerprint(with_tools), self._fingerprint(True))
        if is_current and Path(self.program("python")).exists():
            return
        if not self._is_usable():
            self._create()
        self._install(with_tools)

    def _fingerprint(self, with_tools: bool) -> str:
        inputs = (self.root / "pyproject.toml").read_bytes() + self.constraints.read_bytes()
        return hashlib.sha256(inputs + os.fsencode(self.root) + bytes([with_tools])).hexdigest()

    def _is_usable(self) -> bool:
        """False if its Python was removed or upgraded, its creation was interrupted, or it was moved."""
        try:
            answer = subprocess.run([self.program("pip"), "--version"], capture_output=True, check=False)
        except OSError:
            return False
        return answer.returncode == 0 and self._was_made_here()

    def _was_made_here(self) -> bool:
        """A copied environment's programs would run, and install into, the original."""
        return os.fsencode(self.folder) in Path(self.program("pip")).read_bytes()

    def _create(self) -> None:
        if find_spec("ensurepip") is None:
            package = f"python{sys.version_info[0]}.{sys.version_info[1]}-venv"
            raise SetUpError(
                "This Python cannot make virtual environments. On Debian and Ubuntu, this command adds "
                f"what it lacks:\n\n    sudo apt-get install {package}\n"
            )
        say(f"Making a virtual environment in {self.folder}")
        if subprocess.call([sys.executable, "-m", "venv", "--clear", str(self.folder)], stdout=sys.stderr):
            raise SetUpError("The virtual environment could not be made; the reason is above.")

    def _install(self, with_tools: bool) -> None:
        say("Installing what Towpath needs. The first time, this can take a few minutes.")
        self.stamp.unlink(missing_ok=True)
        pip = [self.program("python"), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        wanted = ["--constraint", str(self.constraints), "--editable", ".[dev]" if with_tools else "."]
        # Standard output is left to the command, which may be `run export`.
        if subprocess.call(pip + wanted, cwd=self.root, stdout=sys.stderr):
            raise SetUpError("The installation failed; the reason is above. Run this command again to retry.")
        self.stamp.write_text(self._fingerprint(with_tools))


def run(environment: Environment, arguments: list[str]) -> int:
    environment.prepare(with_tools=False)
    return exec_command([environment.program("towpath"), *arguments])


def test(environment: Environment, arguments: list[str]) -> int:
    environment.prepare(with_tools=True)
    python = environment.program("python")
    offscreen = {**os.environ, "QT_QPA_PLATFORM": "offscreen"}
    if subprocess.call([python, "-m", "towpath.gui.runtime.system_libraries"], env=offscreen):
        return 1
    # A later -n among the arguments wins.
    parallel = ["-n", "auto", "--maxprocesses", "4"]
    return exec_command([python, "-m", "pytest", *parallel, *arguments], environment.root)


def check(environment: Environment, arguments: list[str]) -> int:
    if arguments:
        return usage()
    environment.prepare(with_tools=True)
    failed = []
    for name, *options in CHECKS:
        title = " ".join([name, *options])
        say(f"== {title}")
        if subprocess.call([environment.program(name), *options], cwd=environment.root):
            failed.append(title)
    say("Failed: " + ", ".join(failed) if failed else "All checks passed.")
    return 1 if failed else 0


def bundle(environment: Environment, arguments: list[str]) -> int:
    environment.prepare(with_tools=True)
    script = environment.root / "packaging" / "bundle.py"
    return exec_command([environment.program("python"), str(script), *arguments])


def exec_command(command: list[str], folder: Path | None = None) -> int:
    """Replace this process with the command where possible, so that it gets signals and sets the status."""
    if folder:
        os.chdir(folder)
    if os.name != "nt":
        os.execv(command[0], command)
    # Ctrl+C reaches the command too, and it decides when to end.
    signal.signal(signal.SIGINT, lambda *_: None)
    return subprocess.call(command)


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def usage() -> int:
    say(__doc__)
    return 2


def main(arguments: list[str]) -> int:
    if sys.version_info < OLDEST_PYTHON:
        oldest, this = (".".join(map(str, version[:2])) for version in (OLDEST_PYTHON, sys.version_info))
        say(f"Towpath needs Python {oldest} or newer, and this is Python {this}.")
        say("Install a newer one from your system's packages or python.org, and run this command with it.")
        return 1
    if arguments in (["-h"], ["--help"]):
        print(__doc__)
        return 0
    commands = {"run": run, "test": test, "check": check, "bundle": bundle}
    command = commands.get(arguments[0]) if arguments else None
    try:
        return command(Environment(ROOT), arguments[1:]) if command else usage()
    except (SetUpError, OSError) as error:
        say(str(error))
        return 1
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
