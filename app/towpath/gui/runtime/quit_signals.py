"""Ctrl+C and the other signals that ask the process to end, delivered inside Qt's event loop.

Python runs a signal's handler only when it next runs any code, and Qt may sleep for minutes. asyncio's
`add_signal_handler` wakes the loop, but does not exist on Windows.
"""

import signal
import socket
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from PySide6.QtCore import QSocketNotifier

# Only Windows has SIGBREAK, which is Ctrl+Break, and only the others have SIGHUP.
_QUIT_SIGNALS = {each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")}


@contextmanager
def on_quit_signals(callback: Callable[[], None]) -> Iterator[None]:
    receiver, sender = socket.socketpair()

    def receive() -> None:
        with suppress(BlockingIOError):  # Qt may report a socket that has nothing to read
            if _QUIT_SIGNALS.intersection(receiver.recv(1024)):
                callback()

    with receiver, sender, ExitStack() as undo:
        receiver.setblocking(False)
        sender.setblocking(False)
        notifier = QSocketNotifier(receiver.fileno(), QSocketNotifier.Type.Read)
        notifier.activated.connect(receive)
        undo.callback(notifier.setEnabled, False)
        # Python writes the number of each signal that has a handler to this socket.
        undo.callback(signal.set_wakeup_fd, signal.set_wakeup_fd(sender.fileno()))
        for number in _QUIT_SIGNALS:
            undo.callback(signal.signal, number, signal.signal(number, lambda _number, _frame: None))
        yield
