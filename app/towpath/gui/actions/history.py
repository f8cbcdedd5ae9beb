"""Going back and forward through jumps, by key or by the mouse's side buttons."""

import asyncio
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QMouseEvent

from towpath.gui.actions.navigation import Navigation, ViewChoice
from towpath.gui.actions.story_actions import StoryActions
from towpath.gui.river.view_session import Position
from towpath.gui.window.main_window import MainWindow

MOST_REMEMBERED = 100
_SIDE_BUTTONS = (Qt.MouseButton.BackButton, Qt.MouseButton.ForwardButton)


class Visit(NamedTuple):
    """What the window showed just before a jump."""

    choice: ViewChoice
    position: Position | None
    open_story: int | None

    @property
    def key(self) -> object:
        """Equal for two visits that look the same."""
        return self.choice, self.position and self.position.anchor, self.open_story


class History(QObject):
    changed = Signal()

    def __init__(self, window: MainWindow, navigation: Navigation, stories: StoryActions) -> None:
        super().__init__(window)
        self._window = window
        self._navigation = navigation
        self._stories = stories
        self._earlier: deque[Visit] = deque(maxlen=MOST_REMEMBERED)
        self._later: deque[Visit] = deque()
        self._recording = True
        self._reopening: tuple[int, asyncio.Task[None]] | None = None  # a story's id, and its loading
        navigation.leaving.connect(self._record)
        window.river.jumping.connect(self._record)
        window.installEventFilter(self)
        self._watch_mouse()

    def can_go_back(self) -> bool:
        return bool(self._earlier)

    def can_go_forward(self) -> bool:
        return bool(self._later)

    def go_back(self) -> None:
        self._move(self._earlier, self._later)

    def go_forward(self) -> None:
        self._move(self._later, self._earlier)

    @contextmanager
    def one_jump(self) -> Iterator[None]:
        """Count all that happens inside as a single jump."""
        self._record()
        with self.not_recording():
            yield

    @contextmanager
    def not_recording(self) -> Iterator[None]:
        before, self._recording = self._recording, False
        try:
            yield
        finally:
            self._recording = before

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if watched is self._window:
            if event.type() == QEvent.Type.Show:
                self._watch_mouse()
        elif isinstance(event, QMouseEvent) and event.button() in _SIDE_BUTTONS:
            if event.type() == QEvent.Type.MouseButtonPress:
                (self.go_back if event.button() == Qt.MouseButton.BackButton else self.go_forward)()
            return True
        return False

    def _watch_mouse(self) -> None:
        # The native window gets each click before any of the widgets in it can take that click.
        if handle := self._window.windowHandle():
            handle.installEventFilter(self)

    def _record(self) -> None:
        if not self._recording:
            return
        visit = self._leave()
        if self._earlier and self._earlier[-1].key == visit.key:
            self._earlier.pop()
        self._earlier.append(visit)
        self._later.clear()
        self.changed.emit()

    def _leave(self) -> Visit:
        """Return the present visit, and stop opening its story if that is still loading."""
        story_id = self._stories.story.id if self._stories.story else None
        if self._reopening and self._reopening[1].cancel():
            story_id = self._reopening[0]
        self._reopening = None
        return Visit(self._navigation.choice, self._window.river.position(), story_id)

    def _move(self, source: deque[Visit], other: deque[Visit]) -> None:
        if not source:
            return
        here = self._leave()
        while source:
            visit = source.pop()
            if visit.key != here.key and self._window.catalogue.has(visit.choice.base):
                other.append(here)
                self._return_to(visit)
                break
        self.changed.emit()

    def _return_to(self, visit: Visit) -> None:
        async def reopen(story_id: int) -> None:
            for story in await context.library.stories.by_ids([story_id]):
                self._stories.open(story)

        context, story = self._window.context, self._stories.story
        with self.not_recording():
            if story and story.id != visit.open_story:
                self._stories.close()
            self._navigation.restore(visit.choice)
            if visit.position:
                self._window.river.go_to_position(visit.position)
        if visit.open_story is not None and self._stories.story is None:
            self._reopening = visit.open_story, context.run(reopen(visit.open_story), self)
