import asyncio
from datetime import timedelta

from tests.support.clock import START, ManualClock
from towpath.model.background import backoff, repeat
from towpath.model.errors import ErrorKind, TowpathError

MINUTE = timedelta(minutes=1)


async def settle():
    for _ in range(20):
        await asyncio.sleep(0)


def test_backoff_doubles_up_to_its_limit():
    waits = [backoff(MINUTE, 5 * MINUTE, doublings) / MINUTE for doublings in (0, 1, 2, 3, 10**6)]
    assert waits == [1, 2, 4, 5, 5]


async def test_a_job_runs_at_once_when_due_and_when_woken_even_during_a_run():
    clock, wake, runs = ManualClock(), asyncio.Event(), []

    async def job():
        runs.append(clock.now())
        if len(runs) == 2:
            wake.set()
        return START + MINUTE if len(runs) == 1 else None

    running = asyncio.create_task(repeat(job, clock, wake))
    await settle()
    assert runs == [START]
    clock.advance(minutes=1)
    await settle()
    assert (runs, clock.alarms) == ([START, START + MINUTE, START + MINUTE], [])
    running.cancel()


async def test_a_failing_job_backs_off_until_it_succeeds():
    clock, waits = ManualClock(), []
    succeeds = iter([False, False, False, True, False])

    async def job():
        if not next(succeeds, True):
            raise TowpathError(ErrorKind.STORE, "Busy.")
        return clock.now() + 30 * MINUTE

    running = asyncio.create_task(repeat(job, clock, asyncio.Event(), retry=MINUTE))
    for _ in range(5):
        await settle()
        (alarm,) = clock.alarms
        waits.append((alarm - clock.now()) / MINUTE)
        clock.set(alarm)
    assert waits == [1, 2, 4, 30, 1]
    running.cancel()
