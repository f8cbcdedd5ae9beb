import asyncio

from tests.benchmarks import backups, large_library


def test_it_runs(tmp_path, monkeypatch):
    monkeypatch.setattr(large_library, "STORIES_A_DAY", 10)
    assert asyncio.run(backups.measure(large_library.build(tmp_path / "library", 100, 5), tmp_path)) > 0
