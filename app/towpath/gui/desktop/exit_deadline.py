"""Deadlines for the process to exit."""

import asyncio
import os
import threading

# The time allowed for the user's last writes, which may be waiting for another process's lock.
SAVING_SECONDS = 5.0
# The time allowed for closing the library afterwards, which is safe to interrupt.
TIDYING_SECONDS = 0.4


async def enforce_exit_deadline(ending: asyncio.Event) -> None:
    await ending.wait()
    exit_within(SAVING_SECONDS, 0)


def exit_within(seconds: float, status: int) -> None:
    """Force an exit, since Python would wait for threads that are blocked in DNS or in the keyring."""
    timer = threading.Timer(seconds, os._exit, [status])
    timer.daemon = True
    timer.start()
