"""Settings of the garbage collector, the allocator and the GIL. They affect only speed and memory."""

import ctypes
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_M_ARENA_MAX = -8  # from glibc's malloc.h


@contextmanager
def importing_without_gc() -> Iterator[None]:
    """Exempt what is imported from garbage collection. Modules never become garbage, but are slow to scan."""
    gc.disable()
    yield
    gc.freeze()
    gc.enable()


def collect_less_often() -> None:
    """Raise the collector's threshold, because parsing creates millions of objects and few cycles."""
    gc.set_threshold(20_000)


def tune_for_window() -> None:
    # The GUI thread may wait for the GIL many times in a frame, and by default each wait can last 5 ms.
    # Windows waits in whole milliseconds, so there a shorter interval would be no wait at all.
    sys.setswitchinterval(0.001 if sys.platform == "win32" else 0.0005)
    # By default glibc gives each thread its own heap, and `malloc_trim` does not shrink those heaps.
    _call_glibc("mallopt", _M_ARENA_MAX, 1)


def release_free_memory() -> None:
    """Return to the system the tens of megabytes that a refresh frees, which glibc would hold for reuse."""
    gc.collect()
    _call_glibc("malloc_trim", 0)


def _call_glibc(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)
