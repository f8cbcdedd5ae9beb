"""The images of kept stories: a folder for each story, from which nothing is evicted.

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

_PROGRESS_KEY = "note"


class ImageProgress(NamedTuple):
    """How far the storing of a story's images has got."""

    fingerprint: str  # of the story at the time; a new one starts the work again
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

    def progress(self, story_id: int) -> ImageProgress | None:
        stored = self.of(story_id).get(_PROGRESS_KEY)
        return ImageProgress(*json.loads(stored.body)) if stored else None

    def write_progress(self, story_id: int, progress: ImageProgress) -> None:
        self.of(story_id).put(_PROGRESS_KEY, json.dumps(progress).encode())

    def release(self, story_id: int) -> None:
        """Move a story's images back to the cache, so that unstarring by mistake loses nothing."""
        self.of(story_id).forget(_PROGRESS_KEY)
        self.of(story_id).copy_to(self._cache)
        shutil.rmtree(self._folder / str(story_id), ignore_errors=True)
