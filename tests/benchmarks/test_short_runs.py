"""These show only that the benchmarks run."""

import sys

import pytest

from tests.benchmarks import mutes, refresh, sync, views
from tests.support.programs import require


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has all of 127.0.0.0/8 and /proc")
def test_refresh(capsys):
    require("sfeed_update")
    require("curl")
    refresh.main(["--feeds", "3", "--repeats", "1", "--programs", "towpath", "sfeed", "--memory"])
    assert capsys.readouterr().out.count("one new") == 2


def test_mutes(capsys):
    mutes.main(["--feeds", "1", "--mutes", "10"])
    assert capsys.readouterr().out.count("x)") == 4


def test_sync(capsys):
    sync.main(["--feeds", "2", "--items", "200"])
    last = capsys.readouterr().out.splitlines()[-1]
    assert last.startswith("Nothing to do") and " 0 requests for contents" in last


def test_views(capsys, tmp_path):
    views.main([str(tmp_path / "library"), "--stories", "200", "--feeds", "10", "--repeats", "1"])
    assert "100 rows" in capsys.readouterr().out.splitlines()[0]
