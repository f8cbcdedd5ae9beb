"""Loading PySide without its hook on `import`."""

import builtins
from importlib import import_module


def load_pyside() -> None:
    """The hook serves `from __feature__ import`, which Towpath does not use.

    It reads the source of every module that is imported later, and keeps it in memory.
    """
    plain = builtins.__import__
    import_module("PySide6.QtCore")
    builtins.__import__ = plain
