"""What some tests need from the system. Without it they skip, except in CI, where they fail."""

import os
import shutil

import pytest

TEST_EVERYTHING = bool(os.environ.get("TOWPATH_TEST_EVERYTHING"))


def skip_or_fail(reason):
    (pytest.fail if TEST_EVERYTHING else pytest.skip)(reason)


def require(name):
    """The program's path."""
    path = shutil.which(name) or shutil.which(name, path="/usr/sbin:/usr/libexec")
    return path or skip_or_fail(f"{name} is not installed")
