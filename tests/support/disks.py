"""A real, small disk that can be filled or made read-only."""

import errno
import shutil
import subprocess
from contextlib import contextmanager

import pytest

from tests.support.programs import skip_or_fail


class Disk:
    def __init__(self, folder):
        self.folder = folder

    def fill(self, leaving=0):
        with (self.folder / "filler").open("ab", buffering=0) as filler:
            try:
                while True:
                    filler.write(bytes(65536))
            except OSError as error:
                assert error.errno == errno.ENOSPC
            filler.truncate(filler.tell() - leaving)

    def protect(self):
        subprocess.run(["mount", "-o", "remount,ro", self.folder], check=True)

    def mend(self):
        subprocess.run(["mount", "-o", "remount,rw", self.folder], check=True)
        (self.folder / "filler").unlink(missing_ok=True)


@contextmanager
def small_disk(folder):
    folder.mkdir()
    mounting = ["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", folder]
    if not shutil.which("mount") or subprocess.run(mounting, capture_output=True).returncode:
        skip_or_fail("a tmpfs cannot be mounted here")
    try:
        yield Disk(folder)
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def files_limited_to(size):
    """As a quota does. It needs no privilege, but it binds every file of this process."""
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
