"""The window's process, among signals and variables that come from outside."""

import os
import subprocess
import sys

import pytest

# Qt's loop runs no Python here, and asyncio's handlers are not used, since Windows lacks them.
INTERRUPTED = """
import signal, threading
from PySide6.QtCore import QCoreApplication, QTimer
from towpath.gui.runtime.quit_signals import on_quit_signals

app = QCoreApplication([])
before = signal.getsignal(signal.SIGINT)
# Windows, too, delivers Ctrl+C on a thread of its own.
QTimer.singleShot(0, threading.Timer(0.05, signal.raise_signal, [signal.SIGINT]).start)
with on_quit_signals(lambda: app.exit(7)):
    print(app.exec())
print(signal.getsignal(signal.SIGINT) is before, signal.set_wakeup_fd(-1))
"""

BINDING = """
import os
from towpath.gui.runtime.event_loop import qasync

print(qasync.QtCore.__name__, os.environ["QT_API"])
"""


def words_printed_by(script, **variables):
    command = [sys.executable, "-c", script]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_ctrl_c_wakes_an_idle_event_loop():
    assert words_printed_by(INTERRUPTED) == ["7", "True", "-1"]


@pytest.mark.parametrize("binding", ["pyqt5", "unheard-of"])
def test_qt_api_is_ignored_and_left_for_other_programs(binding):
    assert words_printed_by(BINDING, QT_API=binding) == ["PySide6.QtCore", binding]
