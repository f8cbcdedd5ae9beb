import sys

import pytest

if sys.platform != "linux":
    pytest.skip("needs a Linux desktop", allow_module_level=True)

from tests.benchmarks import window


def test_it_runs(tmp_path):
    sizes = (
        "--stories 150 --feeds 2 --launches 1 --repeats 1 --frames 5 --brisk-cards 2 --cards 20 --cycles 2"
        " --settle 0 --idle 0.1"
    )
    results = window.main([str(tmp_path / "library"), *sizes.split()])
    assert results.keys() == window.MEASURES.keys()
    assert results["launch"]["large library s"] > 0
    assert results["long_scroll"]["MB"] > 0
