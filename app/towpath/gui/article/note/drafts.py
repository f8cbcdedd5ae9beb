"""Saves notes as they are typed, and holds on to any that could not be saved."""

import asyncio
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from towpath.gui.context import Context
from towpath.gui.runtime.timers import once
from towpath.model.errors import TowpathError
from towpath.model.stories import Story
from towpath.model.versions import Version

_SAVE_DELAY = 1000  # milliseconds


class _Draft(NamedTuple):
    text: str
    version: Version | None


class Drafts(QObject):
    settled = Signal(int)  # the id of a story whose note was saved, or failed to be

    def __init__(self, context: Context, parent: QObject) -> None:
        super().__init__(parent)
        self.errors: dict[int, str] = {}  # by story id, as are the next three
        self._unsaved: dict[int, _Draft] = {}
        self._latest: dict[int, str] = {}
        self._originals: dict[int, str] = {}  # the stored note that each draft is an edit of
        self._saving = asyncio.Lock()  # each save needs the original that the one before it leaves
        self._context = context
        self._timer = once(self, _SAVE_DELAY, self._save_while_typing)

    def text_of(self, story: Story) -> str:
        """The note as it was last seen here, since a card's copy of a story can be older than that."""
        return self._latest.get(story.id, story.note)

    def is_saved(self, story_id: int) -> bool:
        return story_id not in self._unsaved

    def edit(self, story: Story, text: str, version: Version | None) -> None:
        if self.is_saved(story.id):
            self._originals[story.id] = self.text_of(story)
        self._unsaved[story.id], self._latest[story.id] = _Draft(text, version), text
        if not self._timer.isActive():  # not restarted, so that steady typing is saved too
            self._timer.start()

    def flush(self) -> None:
        self._timer.stop()
        for story_id, draft in self._unsaved.items():
            self._context.save(self._save(story_id, draft))

    async def reload(self, story_id: int) -> bool:
        """Read a note that may have been changed elsewhere. Return whether it is now the latest text."""
        before = self._latest.get(story_id)
        if not self.is_saved(story_id):
            return False
        found = await self._context.library.stories.by_ids([story_id])
        if not found or not self.is_saved(story_id) or self._latest.get(story_id) != before:
            return False
        self._latest[story_id] = found[0].note
        return True

    def _save_while_typing(self) -> None:
        # An emptied note waits for `flush`. The user may be starting over, and without its note
        # the story could be deleted in the meantime.
        for story_id, draft in self._unsaved.items():
            if draft.text.strip():
                self._context.save(self._save(story_id, draft))

    async def _save(self, story_id: int, draft: _Draft) -> None:
        try:
            async with self._saving:
                if self._unsaved.get(story_id) is not draft:
                    return  # it is saved already, or a newer draft will be
                notes, original = self._context.library.notes, self._originals[story_id]
                await notes.save(story_id, draft.text, draft.version, original=original)
                self._originals[story_id] = draft.text
        except TowpathError as error:
            if self.errors.get(story_id) == str(error):
                return  # the user has been told
            self.errors[story_id] = str(error)
        else:
            self.errors.pop(story_id, None)
            if self._unsaved.get(story_id) is draft:
                del self._unsaved[story_id]
        self.settled.emit(story_id)
