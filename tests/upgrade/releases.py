"""The released commits, whose data every later version must open, and a way to run their code."""

import io
import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from tests.support.programs import require, skip_or_fail

# Each has a `written_by_COMMIT.py` beside this file.
RELEASES = ("f07c75c",)

HERE = Path(__file__).parent


class Release:
    """One commit's source, taken from git into `folder`."""

    def __init__(self, commit, folder):
        command = [require("git"), "archive", "--format=zip", "-0", commit, "app", "tests"]
        archive = subprocess.run(command, cwd=HERE.parents[1], capture_output=True)
        if archive.returncode:
            skip_or_fail(f"the released commit {commit} is not in this clone: run `git fetch --unshallow`")
        zipfile.ZipFile(io.BytesIO(archive.stdout)).extractall(folder)
        self._writer = shutil.copy(HERE / f"written_by_{commit}.py", folder)
        self.environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(folder / "app"), str(folder)])}
        self.folder = folder

    def write(self, what, folder, *arguments):
        """Write a "library" or a "relay" under `folder`. Returns the release's own description of it."""
        return json.loads(self.python(self._writer, what, folder, *arguments).stdout)

    def python(self, *arguments, status=0):
        done = subprocess.run(
            [sys.executable, *arguments],
            cwd=self.folder,
            env=self.environment,
            capture_output=True,
            text=True,
        )
        assert done.returncode == status, done.stderr
        return done
