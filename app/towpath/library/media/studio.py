"""Worker processes for pictures and pages, apart from those for feeds so that neither waits for the other.

The jobs import inside, so that Pillow and lxml load only in the workers.
"""

import asyncio
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from towpath.formats.pictures_values import Pixels
from towpath.intake.services import Tasks
from towpath.intake.workers import Workers
from towpath.library.media.queue import LatestFirst
from towpath.model.trouble import TowpathError
from towpath.net.messages import Response

P = ParamSpec("P")
T = TypeVar("T")

WORKERS = 2
JOB_SECONDS = 20.0


class Studio:
    def __init__(self, tasks: Tasks) -> None:
        self._tasks = tasks
        self._turns = LatestFirst(WORKERS, WORKERS)
        self._workers: Workers | None = None

    async def run(self, job: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        async def outcome() -> T | TowpathError:
            try:
                return await self._started().run(job, *args, **kwargs)
            except TowpathError as error:
                return error

        async with self._turns.turn():
            # Stopping a job that has begun would cost its process, so it runs on if its caller leaves.
            result = await asyncio.shield(self._tasks.start(outcome()))
        if isinstance(result, TowpathError):
            raise result
        return result

    def _started(self) -> Workers:
        if self._workers is None:
            workers = self._workers = Workers(WORKERS, JOB_SECONDS)
            until_the_library_closes = self._tasks.start(asyncio.Event().wait())
            until_the_library_closes.add_done_callback(lambda _task: workers.close())
        return self._workers


def fitted(body: bytes, width: int) -> Pixels:
    from towpath.formats import pictures

    return pictures.fitted(body, width)


def filled(body: bytes, width: int, height: int) -> Pixels:
    from towpath.formats import pictures

    return pictures.filled(body, width, height)


def thumbnail_file(body: bytes) -> bytes:
    from towpath.formats import pictures

    return pictures.thumbnail_file(body)


def icon_file(body: bytes) -> bytes:
    from towpath.formats import pictures

    return pictures.icon_file(body)


def icon_links(page: Response) -> list[str]:
    from towpath.formats import discovery

    return discovery.icon_links(page.body, page.head.url, page.head.content_type)


def summary_and_picture(page: Response) -> tuple[str, str | None]:
    from towpath.formats import opengraph

    preview = opengraph.read_preview(page.body, page.head.url, page.head.content_type)
    return preview.summary, preview.picture
