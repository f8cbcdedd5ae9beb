"""Collecting garbage on the GUI thread alone, and giving memory back once the work is done.

Python collects on whichever thread happens to allocate, and a Qt object that is destroyed on one of the
store's threads can crash the program.
"""

import ctypes
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

from PySide6.QtCore import QAbstractEventDispatcher, QObject

from towpath.gui.context import Context
from towpath.gui.runtime.timers import once

ALLOCATIONS = 2000
MIDDLE_EVERY = 4
FULL_EVERY = 40  # a cancelled task is a cycle, and a long scroll cancels thousands that have grown old
QUIET_MILLISECONDS = 5000
_M_ARENA_MAX = -8


@contextmanager
def collected_on_this_thread() -> Iterator[None]:
    rounds = count(1)

    def collect() -> None:
        if gc.get_count()[0] > ALLOCATIONS:
            number = next(rounds)
            gc.collect(2 if number % FULL_EVERY == 0 else 1 if number % MIDDLE_EVERY == 0 else 0)

    dispatcher = QAbstractEventDispatcher.instance()
    gc.disable()
    dispatcher.awake.connect(collect)
    try:
        yield
    finally:
        dispatcher.awake.disconnect(collect)
        gc.enable()


class Sweeper(QObject):
    """A refresh leaves tens of megabytes free, which the C library would keep for the next."""

    def __init__(self, context: Context, parent: QObject) -> None:
        super().__init__(parent)
        self._quiet = once(self, QUIET_MILLISECONDS, _give_back)
        context.changed.connect(self.sweep_soon)
        self.sweep_soon()

    def sweep_soon(self) -> None:
        self._quiet.start()


def share_one_heap() -> None:
    """glibc gives each thread a heap of its own, and never takes back the free ends of those."""
    _ask_glibc("mallopt", _M_ARENA_MAX, 1)


def _give_back() -> None:
    gc.collect()
    _ask_glibc("malloc_trim", 0)


def _ask_glibc(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)
