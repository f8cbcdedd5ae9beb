"""Telling listeners that something changed, in this process and in others on the same profile.

A long-running process listens on a loopback UDP port and holds a lock file named after it. A writer sends
each of them one byte. Nothing polls, and the byte says only "look again".
"""

import asyncio
import logging
import socket
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from weakref import WeakKeyDictionary

from filelock import BaseFileLock, FileLock, Timeout

from towpath.model.status import Change

log = logging.getLogger(__name__)

_BY_BYTE = {change.value: change for change in Change}


def is_held(lock_file: Path) -> bool:
    try:
        with FileLock(lock_file, blocking=False):
            return False
    except Timeout:
        return True


class ChangeBus:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._listeners: list[Callable[[Change], None]] = []
        self._watches: WeakKeyDictionary[asyncio.Event, tuple[Change, ...]] = WeakKeyDictionary()
        self._door: tuple[socket.socket, BaseFileLock, asyncio.Task[None]] | None = None

    def listen(self, listener: Callable[[Change], None]) -> Callable[[], None]:
        """Returns the function that stops it. Changes come in bursts, so a listener should coalesce them."""
        self._listeners.append(listener)
        return lambda: self._listeners.remove(listener)

    def watch(self, *changes: Change) -> asyncio.Event:
        """Return an event that each of these changes sets, for as long as the caller holds on to it."""
        event = asyncio.Event()
        self._watches[event] = changes
        return event

    def announce(self, *changes: Change) -> None:
        self.announce_here(*changes)
        with suppress(OSError):  # the others will find out when they next read
            self._ring(bytes(change.value for change in changes))

    def announce_here(self, *changes: Change) -> None:
        for change in changes:
            for event, watched in self._watches.items():
                if change in watched:
                    event.set()
            for listener in list(self._listeners):
                try:
                    listener(change)
                except Exception:
                    log.exception("A listener failed")

    def hear_others(self, heard: Callable[[Change], None]) -> None:
        """Does nothing if it hears them already, or while the profile is read-only."""
        if self._door:
            return
        door = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        door.bind(("127.0.0.1", 0))
        door.setblocking(False)
        lock = FileLock(self._folder / f"{door.getsockname()[1]}.listener", thread_local=False)
        try:
            lock.acquire()
        except OSError:
            door.close()
            return
        self._door = (door, lock, asyncio.create_task(self._answer(door, heard)))

    async def close(self) -> None:
        if self._door:
            door, lock, answering = self._door
            self._door = None
            answering.cancel()
            await asyncio.wait([answering])
            lock.release()
            door.close()

    @staticmethod
    async def _answer(door: socket.socket, heard: Callable[[Change], None]) -> None:
        while True:
            for byte in set(await asyncio.get_running_loop().sock_recv(door, 65536)) & _BY_BYTE.keys():
                heard(_BY_BYTE[byte])

    def _ring(self, message: bytes) -> None:
        own = self._door[1].lock_file if self._door else None
        for file in self._folder.iterdir():
            if file.suffix != ".listener" or str(file) == own or not file.stem.isdecimal():
                continue
            if not is_held(file):
                file.unlink(missing_ok=True)
                continue
            with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as bell:
                bell.sendto(message, ("127.0.0.1", int(file.stem)))
