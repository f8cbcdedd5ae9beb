"""A file that has been read, and can now be stored."""

import asyncio
from collections.abc import Callable
from contextlib import closing
from typing import Self

from towpath.intake.imports.storing import store_stories
from towpath.intake.services import Services
from towpath.library.opml import Opml
from towpath.model.documents import OpmlList
from towpath.model.imports import ImportOutcome, ImportPreview, OnProgress, Progress, Stage
from towpath.model.status import Change
from towpath.store.db.database import Connection
from towpath.store.imports.staging import Staging
from towpath.store.imports.workspace import Workspace


class PendingImport:
    def __init__(self, services: Services, opml: Opml, workspace: Workspace, preview: ImportPreview) -> None:
        self.preview = preview
        self._services = services
        self._opml = opml
        self._workspace = workspace

    async def store(
        self,
        *,
        feeds: OpmlList | None = None,
        star_flags: str = "",
        on_progress: OnProgress = lambda progress: None,
    ) -> ImportOutcome:
        """Subscribe to `feeds`, by default all that are listed, and store the stories, in one transaction.

        Newsboat's flags become labels, except for the letters in `star_flags`. Cancelling stores nothing,
        unless the commit has begun: then this returns as usual. After a failure it can be called again.
        """
        services, loop = self._services, asyncio.get_running_loop()
        total, storing = self.preview.found.stories, True

        def show(done: int) -> None:
            if storing:
                on_progress(Progress(Stage.STORING, done, total))

        def write(db: Connection, stop_if_cancelled: Callable[[], None]) -> ImportOutcome:
            def report(done: int) -> None:
                stop_if_cancelled()
                loop.call_soon_threadsafe(show, done)

            subscribed = add_feeds(db)
            with closing(Staging(self._workspace.staging)) as staging:
                stored = store_stories(db, staging, star_flags, services.clock.now(), report)
            return ImportOutcome(subscribed, stored.added, stored.already_there, stored.left_out)

        show(0)
        try:
            async with self._opml.subscribing(self.preview.listed if feeds is None else feeds) as add_feeds:
                outcome = await services.db.write_cancellably(write)
        finally:
            storing = False
        marks = (Change.SEEN, Change.STARS, Change.LABELS) if total else ()
        services.changes.announce(Change.FEEDS, Change.STORIES, *marks)
        return outcome

    def close(self) -> None:
        """Delete the temporary files."""
        self._workspace.remove()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
