import asyncio
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.durability.killing import WORKS, kill_during
from tests.support.libraries import stories
from tests.support.programs import require
from tests.support.stores import furnish


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
@pytest.mark.parametrize("work", [*WORKS, "restore"])
async def test_a_kill_loses_nothing(tmp_path, work):
    await kill_during(work, 3 if work in WORKS else 1, tmp_path, seed=0)


LAST_MOMENTS = """
import asyncio, os, pathlib, sys
from towpath.library.library import Library
from towpath.model.rules import RuleKind

async def main():
    library = await Library.open(pathlib.Path(sys.argv[1]))
    await library.stories.mark_seen([1])  # the first write to a new log is synced in any case
    await eval(sys.argv[2])
    await library.stories.mark_seen([2])
    os._exit(0)

asyncio.run(main())
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the stand-in disk needs LD_PRELOAD and /proc")
async def test_the_users_changes_survive_a_power_cut(open_library, publisher, tmp_path):
    shim = tmp_path / "platter.so"
    compiling = [require("gcc"), "-shared", "-fPIC", "-o", shim, Path(__file__).with_name("platter.c")]
    await asyncio.to_thread(subprocess.run, compiling, check=True)
    library = await open_library()
    await furnish(library, publisher)
    await library.close()

    async def after_cut(name, change):
        (tmp_path / name).mkdir()
        (tmp_path / name / "library.sqlite").write_bytes(library.profile.database.read_bytes())
        (tmp_path / f"{name}-live").mkdir()
        (tmp_path / f"{name}-live/library.sqlite").write_bytes(library.profile.database.read_bytes())
        environment = os.environ | {"LD_PRELOAD": str(shim), "PLATTER": str(tmp_path / name)}
        command = [sys.executable, "-c", LAST_MOMENTS, tmp_path / f"{name}-live", change]
        await asyncio.to_thread(subprocess.run, command, env=environment, check=True)
        survivor = await open_library(name)
        # What was not synced is indeed lost.
        assert [story.id for story in await stories(survivor) if story.seen] == [1]
        return survivor

    starred, renamed, muted = await asyncio.gather(
        after_cut("star", "library.stories.star(5)"),
        after_cut("feed", "library.subscriptions.rename(1, 'Mine')"),
        after_cut("rule", "library.rules.add(RuleKind.MUTE, 'eels')"),
    )
    assert (await starred.stories.by_ids([5]))[0].starred
    assert (await renamed.subscriptions.get(1)).title == "Mine"
    assert (await muted.rules.all())[-1].query == "eels"
