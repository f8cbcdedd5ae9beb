"""What happens around an upgrade: progress, quitting, other processes and a full disk."""

import asyncio
import subprocess
import sys
import threading

import pytest

from tests.support.disks import files_limited_to
from tests.support.errors import raises
from tests.support.stores import look
from tests.support.waiting import eventually
from towpath.cli.output import upgrade_progress
from towpath.model.backups import BackupKind
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.upgrades import Stage
from towpath.store import upgrade
from towpath.store.backup import write_backups
from towpath.store.db import locks
from towpath.store.opening import open_database
from towpath.store.schema import MIGRATIONS

ENDLESS = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n;"


@pytest.fixture
def reports(monkeypatch):
    monkeypatch.setattr(upgrade, "QUIET_SECONDS", 0)
    return []


def contents(profile):
    return [look(profile.database, query) for query in ("PRAGMA user_version", "SELECT * FROM stories")]


def with_last_step(step):
    return (*MIGRATIONS[:-1], (*MIGRATIONS[-1], step))


def upgrade_backups(profile):
    return [each for each in write_backups.find_all(profile) if each.kind is BackupKind.BEFORE_UPGRADE]


async def test_progress_goes_through_the_backup_and_then_the_steps(profile, open_library, reports):
    await open_library(on_upgrade=reports.append)
    assert list(dict.fromkeys(each.stage for each in reports)) == [Stage.BACKING_UP, Stage.CONVERTING]
    percents = [each.percent for each in reports]
    assert percents == sorted(percents)
    assert percents[0] == 0 and 90 < percents[-1] <= 100
    assert any(25 < each < 70 for each in percents)  # the check of the backup, which is the longest part


async def test_a_new_or_current_library_or_a_quick_upgrade_reports_nothing(
    profile, open_library, reports, monkeypatch
):
    for _ in range(2):
        await open_library("new", on_upgrade=reports.append)
    monkeypatch.setattr(upgrade, "QUIET_SECONDS", 600)
    await open_library(on_upgrade=reports.append)
    assert reports == []


async def test_the_command_line_names_each_stage_once_on_standard_error(
    profile, open_library, reports, capsys
):
    with upgrade_progress() as show:
        await open_library(on_upgrade=show)
    assert capsys.readouterr() == (
        "",
        "Backing up the library before its upgrade…\nConverting the library to the new format…\n",
    )


async def test_a_second_process_waits_and_either_can_quit(profile, clock, reports):
    before, converting = contents(profile), threading.Event()

    def endless(db):
        converting.set()
        db.execute(ENDLESS)

    first = asyncio.create_task(open_database(profile, clock, with_last_step(endless)))
    await eventually(converting.is_set)
    second = asyncio.create_task(open_database(profile, clock, on_upgrade=reports.append))
    await eventually(lambda: reports)
    assert [each.stage for each in reports] == [Stage.WAITING]
    for task in (second, first):
        task.cancel()
        await asyncio.wait([task])
    assert contents(profile) == before
    assert not upgrade_backups(profile)
    await (await open_database(profile, clock)).close()


async def test_a_running_release_is_not_upgraded_under(release, profile, open_library, monkeypatch):
    monkeypatch.setattr(locks, "PATIENCE_SECONDS", 0)
    before = contents(profile)
    hold = (
        "import asyncio, pathlib, sys; from towpath.library import Library;"
        "library = asyncio.run(Library.open(pathlib.Path(sys.argv[1]))); print('open', flush=True); input()"
    )
    command, pipes = [sys.executable, "-c", hold, profile.data], subprocess.PIPE
    old = await asyncio.create_subprocess_exec(*command, env=release.environment, stdin=pipes, stdout=pipes)
    try:
        assert (await old.stdout.readline()).strip() == b"open"
        with raises(ErrorKind.NOT_POSSIBLE, "An older Towpath has this library open"):
            await open_library()
        assert contents(profile) == before
    finally:
        old.kill()
        await old.wait()
    await open_library()


@pytest.mark.parametrize("room", [0.5, 3], ids=["during the backup", "during the steps"])
async def test_a_full_disk_leaves_the_old_format_whole(profile, clock, room):
    before, size = contents(profile), profile.database.stat().st_size
    growing = with_last_step(f"CREATE TABLE large AS SELECT zeroblob({size * 4});")
    with (
        files_limited_to(int(size * room)),
        pytest.raises(TowpathError, match=r"must be upgraded.* MB of free"),
    ):
        await open_database(profile, clock, growing)
    assert contents(profile) == before
    assert look(profile.database, "PRAGMA integrity_check") == [("ok",)]
    assert not upgrade_backups(profile)
    await (await open_database(profile, clock, growing)).close()
    assert len(upgrade_backups(profile)) == 1
