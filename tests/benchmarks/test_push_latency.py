import json

from tests.benchmarks import push_latency


def test_the_benchmark_runs(capsys):
    push_latency.main(["--pushes", "3", "--entries", "2"])
    figures = json.loads(capsys.readouterr().out)
    assert 0 < figures["median_ms"] <= figures["p99_ms"] <= figures["slowest_ms"]
