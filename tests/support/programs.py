"""System programs that some tests need."""

import os
import shutil

import pytest


def require(name):
    """The program's path. Without it the test skips, or fails where CI has promised to install everything."""
    path = shutil.which(name) or shutil.which(name, path="/usr/sbin:/usr/libexec")
    if path is None:
        stop = pytest.fail if os.environ.get("TOWPATH_TEST_EVERYTHING") else pytest.skip
        stop(f"{name} is not installed")
    return path
