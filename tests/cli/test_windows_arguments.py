"""On Windows, click expands variables, ~ and wildcards in arguments unless it is told not to."""

import json
import os
import subprocess
import sys

import pytest

# click is shown Windows's `os`, and no command runs: its arguments are printed as they reach the parser.
AS_ON_WINDOWS = """
import json, ntpath, os, sys, types
import click, click.core, click.utils

click.core.os = click.utils.os = types.SimpleNamespace(**vars(os) | {"name": "nt", "path": ntpath})

def show(self, name, arguments, **_settings):
    print(json.dumps(arguments))
    sys.exit()

click.Command.make_context = show
"""
ARGUMENTS = ["--", "feed://news.test/?a=%SECRET%&b=$SECRET&c=${SECRET}&d=100%%", "~", "*.opml"]


def parsed(program, folder):
    (folder / "mine.opml").touch()
    environment = os.environ | {"SECRET": "hunter2", "USERPROFILE": "home"}
    command = [sys.executable, "-c", AS_ON_WINDOWS + program, *ARGUMENTS]
    return json.loads(subprocess.check_output(command, env=environment, cwd=folder))


def test_the_simulation_makes_click_expand(tmp_path):
    link = "feed://news.test/?a=hunter2&b=hunter2&c=hunter2&d=100%"
    assert parsed("click.Command('plain').main()", tmp_path) == ["--", link, "home", "mine.opml"]


@pytest.mark.parametrize("package", ["towpath", "towpath.relay"])
def test_arguments_arrive_as_they_were_given(package, tmp_path):
    assert parsed(f"from {package}.__main__ import main; main()", tmp_path) == ARGUMENTS
