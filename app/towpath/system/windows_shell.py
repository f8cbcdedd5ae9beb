"""Requests to Windows' shell, which do nothing on other systems."""

import ctypes
import sys

from towpath import APP_ID

_ASFW_ANY = -1  # from winuser.h


def set_app_id() -> None:
    """Give this process its own taskbar button, which it would otherwise share with all Python programs.

    Call it before any window is made. The installer gives its shortcut the same id.
    """
    if sys.platform == "win32":
        ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID(APP_ID)


def allow_foreground() -> None:
    """Pass on the right to bring a window forward, which belongs to the process that the user has started."""
    if sys.platform == "win32":
        ctypes.windll.user32.AllowSetForegroundWindow(_ASFW_ANY)
