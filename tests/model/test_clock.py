import asyncio
import os
import sys
from datetime import timedelta

import pytest

from towpath.model import clock as clocks

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's timers on the wall clock")


@linux_only
async def test_a_long_wait_ends_at_its_moment_with_no_looks_at_the_clock(monkeypatch):
    monkeypatch.setattr(clocks, "LONG_SECONDS", 0)
    monkeypatch.delattr(asyncio, "sleep")
    clock = clocks.SystemClock()
    moment = clock.now() + timedelta(seconds=0.05)
    await asyncio.wait_for(clock.sleep_until(moment), 30)
    assert clock.now() >= moment


@linux_only
async def test_a_cancelled_wait_gives_its_timer_back():
    clock, before = clocks.SystemClock(), set(os.listdir("/proc/self/fd"))  # noqa: PTH208
    waiting = asyncio.create_task(clock.sleep_until(clock.now() + timedelta(days=40_000)))
    await asyncio.sleep(0)
    assert set(os.listdir("/proc/self/fd")) > before  # noqa: PTH208
    waiting.cancel()
    await asyncio.wait([waiting])
    assert set(os.listdir("/proc/self/fd")) == before  # noqa: PTH208


async def test_other_systems_notice_that_they_have_slept(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(clocks, "WAKE_NOTICE_SECONDS", 0.01)
    clock = clocks.SystemClock()
    tomorrow = clock.now() + timedelta(days=1)
    waiting = asyncio.create_task(clock.sleep_until(tomorrow))
    await asyncio.sleep(0)
    assert not waiting.done()
    clock.now = lambda: tomorrow
    await asyncio.wait_for(waiting, 30)


async def test_a_wait_ends_when_the_clock_is_set_back(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(clocks, "WAKE_NOTICE_SECONDS", 0.01)
    clock = clocks.SystemClock()
    now = clock.now()
    waiting = asyncio.create_task(clock.sleep_until(now + timedelta(days=1)))
    await asyncio.sleep(0)
    assert not waiting.done()
    clock.now = lambda: now - timedelta(days=365)
    await asyncio.wait_for(waiting, 30)
