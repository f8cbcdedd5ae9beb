import asyncio

from filelock import FileLock

from towpath.intake.services import Tasks
from towpath.library.media.worker_pool import WORKERS, MediaWorkers


def touch_when_unlocked(file, lock):
    with FileLock(lock):
        file.touch()


async def test_callers_that_leave_do_not_pile_up_jobs(tmp_path):
    tasks, lock = Tasks(), tmp_path / "lock"
    workers = MediaWorkers(tasks)
    try:
        with FileLock(lock):
            for number in range(20):
                job = workers.run(touch_when_unlocked, tmp_path / f"{number}.done", lock)
                caller = asyncio.create_task(job)
                for _turn in range(3):
                    await asyncio.sleep(0)
                caller.cancel()
                await asyncio.wait([caller])
        assert await workers.run(abs, -1) == 1
        assert 1 <= len(list(tmp_path.glob("*.done"))) <= WORKERS
    finally:
        await tasks.close()
