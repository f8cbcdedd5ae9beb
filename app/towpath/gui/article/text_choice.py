"""Chooses the text to show for a story: a version from its feed, or the full text, fetched if needed."""

import asyncio
from collections.abc import Coroutine
from typing import Any

from PySide6.QtCore import QObject, Signal

from towpath.gui.context import Context
from towpath.logic.identity.edits import reads_the_same
from towpath.model.errors import TowpathError
from towpath.model.stories import FullText
from towpath.model.translation import _
from towpath.model.versions import Version, Versions


class TextChoice(QObject):
    chosen = Signal(str)  # the HTML to show
    changed = Signal()  # `fetching` or `error` changed
    versions_changed = Signal()  # `versions` or `version` changed

    def __init__(self, context: Context, parent: QObject) -> None:
        super().__init__(parent)
        self.full_text: FullText | None = None  # set only while it is shown
        self.versions: Versions | None = None
        self.version: Version | None = None  # the version on screen
        self.fetching = False
        self.error = ""
        self._context = context
        self._full_texts = context.library.media.full_texts
        self._story_id = 0
        self._stored: FullText | None = None
        self._prefers_feed_text: set[int] = set()  # ids of stories that the user switched to the feed's text
        self._loading: asyncio.Task[None] | None = None
        self._work: asyncio.Task[None] | None = None

    @property
    def loading(self) -> bool:
        return self._loading is not None and not self._loading.done()

    def open(self, story_id: int) -> None:
        self.close()
        self._story_id = story_id
        self._loading = self._context.run(self._load(), self)

    def close(self) -> None:
        for task in filter(None, (self._loading, self._work)):
            task.cancel()
        self.full_text = self._stored = self._loading = self._work = self.versions = self.version = None
        self.versions_changed.emit()
        self._set_status()

    def switch(self, *, to_full_text: bool = False) -> None:
        """Toggle between the feed's text and the full text, or with `to_full_text` go only that way."""
        if self._loading:
            self._start(self._switch(self._loading, to_full_text))

    def read(self, version: Version) -> None:
        if self._work:
            self._work.cancel()
        self._select(version)
        is_current = self.versions is not None and self.version is self.versions.current
        self._show(self._stored if is_current and self._story_id not in self._prefers_feed_text else None)

    def prefer_feed_text(self) -> None:
        self._prefers_feed_text.add(self._story_id)

    async def follow_edits(self) -> None:
        """Reload the story's versions, without changing the text on screen."""
        if self._loading:
            await asyncio.wait([loading := self._loading])
            versions = await self._context.library.stories.versions(self._story_id)
            if loading is self._loading and versions and self.version and versions != self.versions:
                self.versions = versions
                self._select(self.version)
                self.versions_changed.emit()

    def fetch_again(self) -> None:
        self._start(self._fetch())

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        if self._work:
            self._work.cancel()  # the library's fetch carries on
        self._work = self._context.run(work, self)

    def _select(self, version: Version) -> None:
        """Select the stored version that matches, or `version` itself if an edit has replaced it."""
        stored = self.versions.all if self.versions else ()
        same = (each for each in stored if each == version or reads_the_same(each, version))
        self.version = next(same, version)

    async def _load(self) -> None:
        story_id = self._story_id
        wanted = story_id not in self._prefers_feed_text
        try:
            self.versions = await self._context.library.stories.versions(story_id)
            self.version = self.versions.current if self.versions else None
            self._stored = (await self._full_texts.of([story_id])).get(story_id)
        except TowpathError:
            self._show(None)  # otherwise the previous story's text would stay on screen
            raise
        self._show(self._stored if wanted else None)
        if wanted and self._stored is None and await self._full_texts.is_owed(story_id) and not self._work:
            self._start(self._fetch())

    async def _switch(self, loading: asyncio.Task[None], to_full_text: bool) -> None:
        await asyncio.wait([loading])
        if (self.full_text or self.fetching) and not to_full_text:
            self._prefers_feed_text.add(self._story_id)
            if self.full_text:
                self._show(None)
            self._set_status()
            return
        self._prefers_feed_text.discard(self._story_id)
        if self._stored is None:
            await self._fetch()
        elif self.full_text is None:
            self._show(self._stored)

    async def _fetch(self) -> None:
        self._set_status(fetching=True)
        try:
            self._stored = await self._full_texts.fetch(self._story_id)
        except TowpathError as error:
            words = (
                _("{cause} This is the text from before.")
                if self.full_text
                else _("{cause} This is the feed’s own text.")
            )
            self._set_status(error=words.format(cause=error))
        else:
            self._show(self._stored)

    def _show(self, full_text: FullText | None) -> None:
        self.full_text = full_text
        if full_text and self.versions:
            self.version = self.versions.current
        text = full_text or self.version
        self.chosen.emit(text.html if text else "")
        self.versions_changed.emit()
        self._set_status()

    def _set_status(self, *, fetching: bool = False, error: str = "") -> None:
        self.fetching, self.error = fetching, error
        self.changed.emit()
