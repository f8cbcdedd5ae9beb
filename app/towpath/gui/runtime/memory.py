"""When the window's process collects garbage and releases memory."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

from PySide6.QtCore import QAbstractEventDispatcher, QObject

from towpath.gui.context import Context
from towpath.gui.runtime.timers import once
from towpath.interpreter_tuning import release_free_memory

ALLOCATIONS_PER_COLLECTION = 2000
MIDDLE_GENERATION_EVERY = 4
FULL_COLLECTION_EVERY = 40  # a long scroll cancels thousands of tasks, and each is an old reference cycle
IDLE_MILLISECONDS = 5000


@contextmanager
def collected_on_this_thread() -> Iterator[None]:
    """Collect garbage only on the GUI thread, when its event loop wakes.

    Python collects on whichever thread allocates, and destroying a Qt object on another thread can crash.
    """
    collections = count(1)

    def collect() -> None:
        if gc.get_count()[0] > ALLOCATIONS_PER_COLLECTION:
            number = next(collections)
            if number % FULL_COLLECTION_EVERY == 0:
                gc.collect()
            else:
                gc.collect(1 if number % MIDDLE_GENERATION_EVERY == 0 else 0)

    dispatcher = QAbstractEventDispatcher.instance()
    gc.disable()
    dispatcher.awake.connect(collect)
    try:
        yield
    finally:
        dispatcher.awake.disconnect(collect)
        gc.enable()


class IdleMemoryRelease(QObject):
    """Releases free memory once the library has stopped changing."""

    def __init__(self, context: Context, parent: QObject) -> None:
        super().__init__(parent)
        self._timer = once(self, IDLE_MILLISECONDS, release_free_memory)
        context.changed.connect(self.schedule)
        self.schedule()

    def schedule(self) -> None:
        self._timer.start()
