"""Ending the process on time."""

import asyncio
import os
import threading

# The user's own last changes are worth a wait, if another process is holding the store.
SAVING_SECONDS = 5.0
# After those, only tidying is left, and the store is safe from a sudden end.
TIDYING_SECONDS = 0.4


async def enforce_exit_deadline(ending: asyncio.Event) -> None:
    await ending.wait()
    leave_within(SAVING_SECONDS, 0)


def leave_within(seconds: float, status: int) -> None:
    """Python would wait for threads that nothing can interrupt, such as a name look-up or the keyring's."""
    timer = threading.Timer(seconds, os._exit, [status])
    timer.daemon = True
    timer.start()
