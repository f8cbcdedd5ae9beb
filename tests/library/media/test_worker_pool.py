import asyncio
from pathlib import Path

from towpath.intake.services import Tasks
from towpath.library.media.worker_pool import WORKERS, MediaWorkers


async def test_callers_that_leave_do_not_pile_up_jobs(tmp_path):
    tasks = Tasks()
    studio = MediaWorkers(tasks)
    try:
        for number in range(20):
            caller = asyncio.create_task(studio.run(Path.touch, tmp_path / str(number)))
            for _turn in range(3):
                await asyncio.sleep(0)
            caller.cancel()
        assert await studio.run(abs, -1) == 1
        assert len(list(tmp_path.iterdir())) <= WORKERS
    finally:
        await tasks.close()
