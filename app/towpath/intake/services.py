"""The parts that every way in needs, made once by the library and passed down."""

import asyncio
import logging
from collections.abc import Coroutine
from dataclasses import dataclass, field
from typing import Any, TypeVar

from towpath.model.clock import Clock
from towpath.model.trouble import TowpathError, Trouble
from towpath.net.client import HttpClient
from towpath.store.changes import Changes
from towpath.store.database import Database
from towpath.store.profile import Profile
from towpath.store.vault import Vault
from towpath.workers import Workers

log = logging.getLogger(__name__)

T = TypeVar("T")


class Tasks:
    """Background work that ends when the library closes."""

    def __init__(self) -> None:
        self._running: set[asyncio.Task[Any]] = set()

    def start(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        self._running.add(task)
        task.add_done_callback(self._finished)
        return task

    async def close(self) -> None:
        while self._running:
            for task in self._running:
                task.cancel()
            await asyncio.wait(self._running)

    def _finished(self, task: asyncio.Task[Any]) -> None:
        self._running.discard(task)
        if not task.cancelled() and (error := task.exception()):
            if isinstance(error, TowpathError) and error.trouble in (Trouble.DAMAGED, Trouble.UNWRITABLE):
                log.info("Background work has stopped: %s", error)  # the library's fault is shown already
            else:
                log.error("Background work failed", exc_info=error)


@dataclass(frozen=True, slots=True)
class Services:
    profile: Profile
    clock: Clock
    db: Database
    client: HttpClient
    changes: Changes
    workers: Workers = field(default_factory=Workers)
    vault: Vault = field(default_factory=Vault)
    tasks: Tasks = field(default_factory=Tasks)
