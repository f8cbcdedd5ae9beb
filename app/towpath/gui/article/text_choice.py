"""Which of a story's texts is shown: a version from its feed, or the whole article, which it fetches."""

import asyncio
from collections.abc import Coroutine
from gettext import gettext as _
from typing import Any

from PySide6.QtCore import QObject, Signal

from towpath.gui.context import Context
from towpath.logic.identity.edits import reads_the_same
from towpath.model.errors import TowpathError
from towpath.model.stories import FullText
from towpath.model.versions import Version, Versions


class TextChoice(QObject):
    chosen = Signal(str)  # the HTML to show
    changed = Signal()  # in `fetching` or `setback`
    versions_changed = Signal()  # or in which of them is `version`

    def __init__(self, context: Context, parent: QObject) -> None:
        super().__init__(parent)
        self.whole: FullText | None = None  # while that is the one shown
        self.versions: Versions | None = None
        self.version: Version | None = None  # the one that is being read
        self.fetching = False
        self.setback = ""
        self._context = context
        self._full_texts = context.library.media.full_texts
        self._story_id = 0
        self._stored: FullText | None = None
        self._turned_back: set[int] = set()  # the stories whose feed text the reader has preferred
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
        self.whole = self._stored = self._loading = self._work = self.versions = self.version = None
        self.versions_changed.emit()
        self._tell()

    def switch(self, *, to_whole: bool = False) -> None:
        """To the other text, or with `to_whole` never away from the whole article."""
        if self._loading:
            self._start(self._switch(self._loading, to_whole))

    def read(self, version: Version) -> None:
        if self._work:
            self._work.cancel()
        self._point_at(version)
        is_current = self.versions is not None and self.version is self.versions.current
        self._show(self._stored if is_current and self._story_id not in self._turned_back else None)

    def prefer_feed_text(self) -> None:
        self._turned_back.add(self._story_id)

    async def follow_edits(self) -> None:
        """Learn of new versions. The text that is being read stays on the page."""
        if self._loading:
            await asyncio.wait([loading := self._loading])
            versions = await self._context.library.stories.versions(self._story_id)
            if loading is self._loading and versions and self.version and versions != self.versions:
                self.versions = versions
                self._point_at(self.version)
                self.versions_changed.emit()

    def fetch_again(self) -> None:
        self._start(self._fetch())

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        if self._work:
            self._work.cancel()  # which leaves the fetch itself running
        self._work = self._context.run(work, self)

    def _point_at(self, version: Version) -> None:
        """Take the stored version that matches. There is none if an ordinary edit has replaced it."""
        stored = self.versions.all if self.versions else ()
        same = (each for each in stored if each == version or reads_the_same(each, version))
        self.version = next(same, version)

    async def _load(self) -> None:
        story_id = self._story_id
        wanted = story_id not in self._turned_back
        try:
            self.versions = await self._context.library.stories.versions(story_id)
            self.version = self.versions.current if self.versions else None
            self._stored = (await self._full_texts.of([story_id])).get(story_id)
        except TowpathError:
            self._show(None)  # or the last story's words would stand under this one's buttons
            raise
        self._show(self._stored if wanted else None)
        if wanted and self._stored is None and await self._full_texts.is_owed(story_id) and not self._work:
            self._start(self._fetch())

    async def _switch(self, loading: asyncio.Task[None], to_whole: bool) -> None:
        await asyncio.wait([loading])
        if (self.whole or self.fetching) and not to_whole:
            self._turned_back.add(self._story_id)
            if self.whole:
                self._show(None)
            self._tell()
            return
        self._turned_back.discard(self._story_id)
        if self._stored is None:
            await self._fetch()
        elif self.whole is None:
            self._show(self._stored)

    async def _fetch(self) -> None:
        self._tell(fetching=True)
        try:
            self._stored = await self._full_texts.fetch(self._story_id)
        except TowpathError as error:
            words = (
                _("{cause} This is the text from before.")
                if self.whole
                else _("{cause} This is the feed’s own text.")
            )
            self._tell(setback=words.format(cause=error))
        else:
            self._show(self._stored)

    def _show(self, whole: FullText | None) -> None:
        self.whole = whole
        if whole and self.versions:
            self.version = self.versions.current
        text = whole or self.version
        self.chosen.emit(text.html if text else "")
        self.versions_changed.emit()
        self._tell()

    def _tell(self, *, fetching: bool = False, setback: str = "") -> None:
        self.fetching, self.setback = fetching, setback
        self.changed.emit()
