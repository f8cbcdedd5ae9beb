"""Collecting garbage on the GUI thread alone.

Python collects on whichever thread happens to allocate, and a Qt object that is destroyed on one of the
store's threads can crash the program.
"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

from PySide6.QtCore import QAbstractEventDispatcher

ALLOCATIONS = 2000
MIDDLE_EVERY = 10
FULL_EVERY = 500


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
