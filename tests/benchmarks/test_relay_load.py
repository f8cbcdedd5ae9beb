import json
import sys

import pytest


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_the_benchmark_runs(capsys):
    from tests.benchmarks import relay_load

    relay_load.main(["--streams", "20", "--topics", "100", "--seconds", "0.2"])
    figures = json.loads(capsys.readouterr().out)
    assert 0 < figures["fan_out_median_ms"] <= figures["fan_out_slowest_ms"]
