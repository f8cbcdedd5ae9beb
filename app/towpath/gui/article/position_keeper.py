"""Stores how far the open article has been read, and goes back there when it is opened again."""

import asyncio

from PySide6.QtCore import QObject

from towpath.gui.article.view import ArticleView
from towpath.gui.context import Context
from towpath.gui.runtime.timers import once
from towpath.model.reading_position import ReadingPosition

_SAVE_DELAY = 1000  # milliseconds


class PositionKeeper(QObject):
    def __init__(self, context: Context, view: ArticleView) -> None:
        super().__init__(view)
        self._context = context
        self._positions = context.library.media.reading_positions
        self._view = view
        self._text: tuple[int, bool] | None = None  # the story's id, and whether its full text is shown
        self._position: ReadingPosition | None = None
        self._saving: asyncio.Task[None] | None = None
        self._save_timer = once(self, _SAVE_DELAY, self._save)
        view.verticalScrollBar().valueChanged.connect(self._scrolled)

    async def stored(self, story_id: int, full_text: bool) -> ReadingPosition | None:
        if self._saving:
            await asyncio.wait([self._saving])
        return await self._positions.of(story_id, full_text)

    def start(self, story_id: int, full_text: bool, position: ReadingPosition | None) -> None:
        """Go to `position` in the text that has just been shown, and follow the reader from there."""
        if position:
            self._view.resume(position)
        self._text, self._position = (story_id, full_text), position

    def stop(self) -> None:
        """Call this before the text leaves the screen."""
        self.flush()
        self._text = None

    def flush(self) -> None:
        if self._save_timer.isActive():
            self._save_timer.stop()
            self._save()

    def _scrolled(self) -> None:
        if self._text:
            self._save_timer.start()

    def _save(self) -> None:
        if self._text is None or self._view.seeking:
            return
        # An article that was read to its end opens at the top again.
        position = None if self._view.at_end else self._view.reading_position()
        if position != self._position:
            self._position = position
            self._saving = self._context.save(self._positions.remember(*self._text, position))
