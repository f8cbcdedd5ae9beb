"""Telling listeners what changed, in this process and in others on the same profile.

A long-running process listens on a loopback UDP port and holds a lock file named after the port. A writer
sends each of them a datagram: a byte for each change, then a zero byte and the story ids as decimal text.
A datagram only prompts a new read, so a forged one can do no more than cause one.
"""

import asyncio
import logging
import socket
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from weakref import WeakKeyDictionary

from filelock import BaseFileLock, FileLock

from towpath.model.status import Change
from towpath.profile.locks import is_held

log = logging.getLogger(__name__)

StoryIds = Collection[int] | None  # None means that any story may be concerned

MOST_IDS = 500  # more are treated as None, which also keeps a datagram within macOS's 9 kB
_LONGEST_ID = 18  # digits; a longer number may not fit SQLite's integers
_BY_BYTE = {change.value: change for change in Change}


class Watch(asyncio.Event):
    """An event that also collects the ids of the stories that changed. They start as None, meaning all."""

    _ids: set[int] | None = None

    def add(self, ids: StoryIds = None) -> None:
        self._collect(ids)
        self.set()

    @contextmanager
    def take_ids(self) -> Iterator[set[int] | None]:
        """Take the ids collected since the last call. They are put back if the block fails."""
        ids, self._ids = self._ids, set()
        try:
            yield ids
        except BaseException:
            self._collect(ids)
            raise

    def _collect(self, ids: StoryIds) -> None:
        if ids is None or self._ids is None or len(self._ids) + len(ids) > MOST_IDS:
            self._ids = None
        else:
            self._ids.update(ids)


class ChangeBus:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._listeners: list[Callable[[Change], None]] = []
        self._watches: WeakKeyDictionary[Watch, tuple[Change, ...]] = WeakKeyDictionary()
        self._receiver: tuple[socket.socket, BaseFileLock, asyncio.Task[None]] | None = None

    def listen(self, listener: Callable[[Change], None]) -> Callable[[], None]:
        """Return the function that removes the listener. Changes come in bursts, so debounce them."""
        self._listeners.append(listener)
        return lambda: self._listeners.remove(listener)

    def watch(self, *changes: Change) -> Watch:
        """Return an event that each of these changes sets, for as long as the caller holds on to it."""
        watch = Watch()
        self._watches[watch] = changes
        return watch

    def announce(self, *changes: Change, ids: StoryIds = None) -> None:
        self.announce_here(*changes, ids=ids)
        with suppress(OSError):  # the other processes will find out when they next read
            self._send(_encode(changes, ids))

    def announce_here(self, *changes: Change, ids: StoryIds = None) -> None:
        for change in changes:
            for watch, watched in self._watches.items():
                if change in watched:
                    watch.add(ids)
            for listener in list(self._listeners):
                try:
                    listener(change)
                except Exception:
                    log.exception("A listener failed")

    def hear_others(self, heard: Callable[[Change, StoryIds], None]) -> None:
        """Pass other processes' changes to `heard`. Does nothing a second time, or on a read-only profile."""
        if self._receiver:
            return
        udp = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        udp.bind(("127.0.0.1", 0))
        udp.setblocking(False)
        lock = FileLock(self._folder / f"{udp.getsockname()[1]}.listener", thread_local=False)
        try:
            lock.acquire()
        except OSError:
            udp.close()
            return
        self._receiver = (udp, lock, asyncio.create_task(_receive(udp, heard)))

    async def close(self) -> None:
        if self._receiver:
            udp, lock, receiving = self._receiver
            self._receiver = None
            receiving.cancel()
            await asyncio.wait([receiving])
            lock.release()
            udp.close()

    def _send(self, datagram: bytes) -> None:
        own = self._receiver[1].lock_file if self._receiver else None
        for file in self._folder.glob("*.listener"):
            if str(file) == own or not file.stem.isdecimal():
                continue
            if not is_held(file):
                file.unlink(missing_ok=True)
                continue
            with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as udp:
                udp.sendto(datagram, ("127.0.0.1", int(file.stem)))


async def _receive(udp: socket.socket, heard: Callable[[Change, StoryIds], None]) -> None:
    while True:
        changes, ids = _decode(await asyncio.get_running_loop().sock_recv(udp, 65536))
        for change in changes:
            heard(change, ids)


def _encode(changes: tuple[Change, ...], ids: StoryIds) -> bytes:
    listed = " ".join(map(str, ids)) if ids and len(ids) <= MOST_IDS else ""
    return bytes(change.value for change in changes) + b"\0" + listed.encode()


def _decode(datagram: bytes) -> tuple[list[Change], StoryIds]:
    values, _zero, listed = datagram.partition(b"\0")
    words = listed.split()
    readable = words and all(word.isdigit() and len(word) <= _LONGEST_ID for word in words)
    changes = [_BY_BYTE[value] for value in dict.fromkeys(values) if value in _BY_BYTE]
    return changes, [int(word) for word in words] if readable else None
