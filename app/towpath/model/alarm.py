"""Linux's timers on the wall clock, which go off on waking if their moment passed during sleep."""

import asyncio
import ctypes
import os
import sys
from datetime import datetime

_WALL_CLOCK, _ABSOLUTE, _CANCEL_ON_SET = 0, 1, 2


async def ring_at(moment: datetime) -> bool:
    """Also returns when the clock is set. False, at once, if the system has no such timer to spare."""
    if sys.platform != "linux":
        return False
    libc, loop, rung = ctypes.CDLL(None), asyncio.get_running_loop(), asyncio.Event()
    timer = libc.timerfd_create(_WALL_CLOCK, os.O_CLOEXEC)  # os has this only from Python 3.13
    if timer < 0:
        return False
    try:
        once_at = (ctypes.c_long * 4)(0, 0, int(moment.timestamp()), moment.microsecond * 1000)
        if libc.timerfd_settime(timer, _ABSOLUTE | _CANCEL_ON_SET, once_at, None) < 0:
            return False
        loop.add_reader(timer, rung.set)
        await rung.wait()
        return True
    finally:
        loop.remove_reader(timer)
        os.close(timer)
