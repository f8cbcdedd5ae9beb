import asyncio

import pytest

from tests.benchmarks import backups, large_library


@pytest.mark.parametrize("removal_only", [False, True])
def test_it_runs(tmp_path, monkeypatch, removal_only):
    monkeypatch.setattr(large_library, "STORIES_A_DAY", 10)
    folder = large_library.build(tmp_path / "library", 100, 5)
    assert asyncio.run(backups.measure(folder, tmp_path, removal_only=removal_only)) > 0
