import sys

import pytest

from tests.benchmarks import imports


@pytest.mark.skipif(sys.platform != "linux", reason="memory is read from /proc")
def test_the_benchmark_runs(capsys):
    imports.main(["--stories", "20", "--feeds", "2"])
    assert capsys.readouterr().out.count("20 stories") == 2
