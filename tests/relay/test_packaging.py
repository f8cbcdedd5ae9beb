"""The container installs a short list of packages, which must stay enough for the relay."""

import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
EXTRAS = PROJECT["optional-dependencies"]
DECLARED = {*PROJECT["dependencies"], *EXTRAS["relay"], *EXTRAS["postgresql"]} - {"towpath[relay]"}
LISTED = set((ROOT / "packaging/relay/requirements.txt").read_text().splitlines()[1:])


def test_the_list_repeats_the_projects_own_requirements():
    assert LISTED < DECLARED


def test_the_relay_imports_nothing_that_the_list_leaves_out():
    left_out = {Requirement(line).name.lower() for line in DECLARED - LISTED}
    blocked = [
        name for name, owners in packages_distributions().items() if {*map(str.lower, owners)} & left_out
    ]
    assert "keyring" in blocked
    program = (
        f"import sys; sys.modules.update(dict.fromkeys({blocked!r}));"
        "import towpath.relay.cli, towpath.relay.db.postgres, towpath.net.exchange,"
        "towpath.formats.feeds.parse, towpath.formats.month_names as names;"
        "assert names.month_named('février', '', None) == 2"  # which imports dateparser
    )
    subprocess.run([sys.executable, "-c", program], check=True)
