"""The pictures of starred stories: a folder for each story, from which nothing is evicted.

The calls block.
"""

import json
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from towpath.model.clock import Clock
from towpath.profile.image_cache import ImageCache

_NOTE = "note"


class Note(NamedTuple):
    """How far the keeping of one edition of a story has come."""

    edition: str
    attempts: int = 0
    due: int | None = 0  # in milliseconds; None once there is no more to do


class KeptImages:
    def __init__(self, folder: Path, clock: Clock, cache: ImageCache) -> None:
        self._folder = folder
        self._clock = clock
        self._cache = cache

    def of(self, story_id: int) -> ImageCache:
        return ImageCache(self._folder / str(story_id), self._clock, most_bytes=sys.maxsize)

    def stories(self) -> set[int]:
        with suppress(OSError):
            return {int(each.name) for each in self._folder.iterdir() if each.name.isdecimal()}
        return set()

    def note(self, story_id: int) -> Note | None:
        kept = self.of(story_id).get(_NOTE)
        return Note(*json.loads(kept.body)) if kept else None

    def write_note(self, story_id: int, note: Note) -> None:
        self.of(story_id).put(_NOTE, json.dumps(note).encode())

    def release(self, story_id: int) -> None:
        """Its pictures go back to the cache, so that a star taken off by mistake costs nothing."""
        self.of(story_id).forget(_NOTE)
        self.of(story_id).copy_to(self._cache)
        shutil.rmtree(self._folder / str(story_id), ignore_errors=True)
