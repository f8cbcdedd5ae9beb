"""An LRU cache of images in a folder, bounded in bytes.

Errors are ignored: a file that cannot be read is a miss, and one that cannot be written is not stored.
The calls block, and are safe from several threads and processes.
"""

import os
import secrets
import threading
from contextlib import suppress
from datetime import datetime
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from towpath.model.clock import Clock
from towpath.model.limits import MEGABYTE
from towpath.model.stories import from_millis, to_millis

MOST_BYTES = 300 * MEGABYTE
_AFTER_TRIMMING = 0.8  # of the limit, so that not every write has to list the folder
_DISK_BLOCK = 4096


class CachedImage(NamedTuple):
    body: bytes
    since: datetime


class ImageCache:
    """A file holds a checksum, the time it was stored, and the body. Its mtime is its last use."""

    def __init__(self, folder: Path, clock: Clock, most_bytes: int = MOST_BYTES) -> None:
        self._folder = folder
        self._clock = clock
        self._most_bytes = most_bytes
        self._used: int | None = None
        self._lock = threading.Lock()

    def get(self, key: str) -> CachedImage | None:
        file = self._file(key)
        try:
            content = file.read_bytes()
        except OSError:
            return None
        with suppress(OSError):  # the folder may be read-only
            self._touch(file)
        if len(content) < 12 or crc32(content[4:]) != int.from_bytes(content[:4]):
            return None
        return CachedImage(content[12:], from_millis(int.from_bytes(content[4:12])))

    def put(self, key: str, body: bytes) -> bool:
        """Return whether it was stored."""
        content = to_millis(self._clock.now()).to_bytes(8) + body
        return self._store(self._file(key).name, crc32(content).to_bytes(4) + content)

    def forget(self, key: str) -> None:
        with suppress(OSError):
            self._file(key).unlink()

    def copy_to(self, other: "ImageCache") -> None:
        with suppress(OSError):
            for file in self._folder.iterdir():
                other._store(file.name, file.read_bytes())

    def _store(self, name: str, content: bytes) -> bool:
        unfinished = self._folder / f"{secrets.token_hex(8)}.part"
        with self._lock, suppress(OSError):
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            try:
                unfinished.write_bytes(content)
                self._touch(unfinished)
                unfinished.replace(self._folder / name)
            finally:
                unfinished.unlink(missing_ok=True)
            self._trim(len(content))
            return True
        return False

    def _trim(self, added: int) -> None:
        if self._used is not None:
            self._used += max(added, _DISK_BLOCK)
            if self._used <= self._most_bytes:
                return
        files = []
        for file in self._folder.iterdir():
            with suppress(FileNotFoundError):
                status = file.stat()
                files.append((status.st_mtime, max(status.st_size, _DISK_BLOCK), file))
        self._used = sum(size for _time, size, _file in files)
        if self._used <= self._most_bytes:
            return
        for _time, size, file in sorted(files):
            if self._used <= self._most_bytes * _AFTER_TRIMMING:
                break
            file.unlink(missing_ok=True)
            self._used -= size

    def _file(self, key: str) -> Path:
        return self._folder / sha256(key.encode()).hexdigest()[:40]

    def _touch(self, file: Path) -> None:
        now = self._clock.now().timestamp()
        os.utime(file, (now, now))
