import asyncio
import multiprocessing
import os
import signal

import pytest

from tests.support.errors import raises
from tests.support.waiting import eventually
from towpath import workers
from towpath.intake import jobs
from towpath.model.errors import ErrorKind

START_METHOD = workers.START_METHOD


@pytest.fixture(autouse=True)
def started_as_in_the_program(monkeypatch):
    monkeypatch.setattr(workers, "START_METHOD", START_METHOD)


@pytest.fixture
async def pool():
    pool = workers.Workers(2)
    yield pool
    pool.close()


async def test_jobs_run_in_another_process_which_is_used_again(pool):
    assert await pool.run(os.getpid) == await pool.run(os.getpid) != os.getpid()


async def test_a_refusal_comes_back_as_it_is(pool):
    with raises(ErrorKind.EMPTY):
        await pool.run(jobs.parse_feed, b"", "http://a.test/", None)


@pytest.mark.parametrize("fault", [(os._exit, 1), (int, "not a number")])
async def test_a_crash_or_a_bug_costs_that_job_alone(pool, fault):
    failed, beside = await asyncio.gather(pool.run(*fault), pool.run(abs, -1), return_exceptions=True)
    assert (failed.kind, beside, await pool.run(abs, -2)) == (ErrorKind.INTERNAL, 1, 2)


async def test_a_job_that_hangs_is_ended():
    pool = workers.Workers(1, job_seconds=0.2)
    with raises(ErrorKind.TOO_LARGE, "too long"):
        await pool.run(signal.pause)
    pool.close()


async def test_one_worker_can_be_kept_warm(pool, monkeypatch):
    monkeypatch.setattr(workers, "IDLE_SECONDS", 0)
    with pool.kept_warm():
        pids = set(await asyncio.gather(pool.run(os.getpid), pool.run(os.getpid)))
        await eventually(lambda: len(pids & {child.pid for child in multiprocessing.active_children()}) == 1)
        assert await pool.run(os.getpid) in pids


async def test_idle_workers_end(pool, monkeypatch):
    monkeypatch.setattr(workers, "IDLE_SECONDS", 0)
    pid = await pool.run(os.getpid)
    await eventually(lambda: pid not in [child.pid for child in multiprocessing.active_children()])
    assert await pool.run(os.getpid) != pid
