"""Reading a file or URL of any kind that can be imported. Nothing is stored until the user has seen it."""

import asyncio
from collections import Counter
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from towpath.formats.urls import for_display, split_credentials
from towpath.intake.imports import jobs
from towpath.intake.imports.counting import Counted, count_stories
from towpath.intake.services import Services
from towpath.library.imports.pending import PendingImport
from towpath.library.opml import Opml
from towpath.model import limits
from towpath.model.documents import OpmlList
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.imports import ImportPreview, OnProgress, Progress, Stage
from towpath.model.translation import _
from towpath.net.messages import Request
from towpath.net.status_errors import raise_for_status
from towpath.store.db.database import Connection
from towpath.store.imports.staging import BATCH_STORIES, Staging, unwritable
from towpath.store.imports.workspace import Workspace
from towpath.workers import WORKERS, Workers

PROGRESS_SECONDS = 0.2


class _Source(NamedTuple):
    path: Path
    url: str = ""
    content_type: str | None = None
    may_reach_private_network: bool = True


class Imports:
    def __init__(self, services: Services, opml: Opml) -> None:
        self._services = services
        self._opml = opml

    async def read(
        self, source: Path | str, on_progress: OnProgress = lambda progress: None
    ) -> PendingImport:
        """Read a file, a folder or a URL. The caller closes the result. Cancelling leaves nothing behind."""
        on_progress(Progress(Stage.READING, 0))
        await self._services.db.require_writable()
        try:
            workspace = Workspace(self._services.profile)
            try:
                preview = await self._preview(source, workspace, on_progress)
            except BaseException:
                workspace.remove()
                raise
        except OSError as error:
            raise unwritable(self._services.profile.run, error) from error
        return PendingImport(self._services, self._opml, workspace, preview)

    async def _preview(
        self, named: Path | str, workspace: Workspace, on_progress: OnProgress
    ) -> ImportPreview:
        await asyncio.to_thread(lambda: Staging(workspace.staging, create=True).close())
        source = await self._as_file(named, workspace)
        # A pool of its own allows longer jobs, and leaves the library's free for checks and pushes.
        with closing(Workers(job_seconds=limits.IMPORT_SECONDS)) as workers:
            contents = await _stage(workers, source, workspace, on_progress)
            await asyncio.to_thread(workspace.remove_sources)
            skipped = contents.skipped + await _prepare(workers, workspace, on_progress)
        listed = replace(
            contents.listed or OpmlList(), may_reach_private_network=source.may_reach_private_network
        )
        counted = await self._services.db.read(_count, workspace, listed)
        return ImportPreview(
            tuple(contents.kinds),
            listed,
            frozenset(await self._opml.already_there(listed)),
            counted.found,
            counted.already_there,
            counted.flags,
            dict(skipped),
        )

    async def _as_file(self, source: Path | str, workspace: Workspace) -> _Source:
        """Return a path that a worker can open. What comes from a URL or a pipe is saved first."""
        if not str(source).lower().startswith(("http://", "https://")):
            return _Source(await asyncio.to_thread(_local_path, source, workspace))
        url, credentials = split_credentials(str(source))
        response = await self._services.client.fetch(
            Request(url, allow_private=True, credentials=credentials)
        )
        raise_for_status(response)
        await asyncio.to_thread(workspace.download.write_bytes, response.body)
        head = response.head
        return _Source(workspace.download, head.url, head.content_type, head.on_private_network)


def _local_path(source: Path | str, workspace: Workspace) -> Path:
    path = Path(source)
    with suppress(OSError):  # reading it names the cause
        if path.is_file() or path.is_dir():
            return path.resolve()  # /dev/stdin would be another file in a worker
    workspace.download.write_bytes(_read_whole(source))
    return workspace.download


def _read_whole(path: Path | str) -> bytes:
    try:
        with Path(path).open("rb") as file:
            body = file.read(limits.DOCUMENT_BYTES + 1)
    except OSError as error:
        words = _("{file} cannot be read: {cause}.")
        shown = for_display(str(path)) if "@" in str(path) else path  # it may be a URL with a password
        raise TowpathError(ErrorKind.FILE, words.format(file=shown, cause=error.strerror)) from error
    if len(body) > limits.DOCUMENT_BYTES:
        words = _("{file} is larger than the limit of {size} MB.")
        raise TowpathError(
            ErrorKind.TOO_LARGE, words.format(file=path, size=limits.DOCUMENT_BYTES // limits.MEGABYTE)
        )
    return body


async def _stage(
    workers: Workers, source: _Source, workspace: Workspace, on_progress: OnProgress
) -> jobs.Contents:
    async def report() -> None:
        while True:
            await asyncio.sleep(PROGRESS_SECONDS)
            on_progress(Progress(Stage.READING, await asyncio.to_thread(_last_number, workspace)))

    reporting = asyncio.create_task(report())
    try:
        return await workers.run(
            jobs.stage_file,
            source.path,
            workspace.scratch,
            workspace.staging,
            source.url,
            source.content_type,
        )
    finally:
        reporting.cancel()
        await asyncio.gather(reporting, return_exceptions=True)


async def _prepare(workers: Workers, workspace: Workspace, on_progress: OnProgress) -> Counter[str]:
    total = await asyncio.to_thread(_last_number, workspace)
    numbers = range(1, total + 1)
    batches = (numbers[start : start + BATCH_STORIES] for start in range(0, total, BATCH_STORIES))
    skipped, done = Counter[str](), 0

    async def work() -> None:
        nonlocal done
        for batch in batches:
            skipped.update(await workers.run(jobs.prepare_stories, workspace.staging, batch))
            done += len(batch)
            on_progress(Progress(Stage.PREPARING, done, total))

    try:
        async with asyncio.TaskGroup() as group:
            for _worker in range(WORKERS):
                group.create_task(work())
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from failures.exceptions[0].__cause__
    return skipped


def _last_number(workspace: Workspace) -> int:
    with closing(Staging(workspace.staging)) as staging:
        return staging.last_number()


def _count(db: Connection, workspace: Workspace, listed: OpmlList) -> Counted:
    with closing(Staging(workspace.staging)) as staging:
        return count_stories(db, staging, {split_credentials(feed.url)[0] for feed in listed.feeds})
