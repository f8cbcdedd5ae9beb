import asyncio
from datetime import timedelta

from towpath.model import clock as clocks


async def test_a_wait_ends_soon_after_the_computer_wakes(monkeypatch):
    monkeypatch.setattr(clocks, "WAKE_NOTICE_SECONDS", 0.01)
    clock = clocks.SystemClock()
    tomorrow = clock.now() + timedelta(days=1)
    waiting = asyncio.create_task(clock.sleep_until(tomorrow))
    await asyncio.sleep(0)
    assert not waiting.done()
    clock.now = lambda: tomorrow
    await asyncio.wait_for(waiting, 30)


async def test_a_wait_ends_when_the_clock_is_set_back(monkeypatch):
    monkeypatch.setattr(clocks, "WAKE_NOTICE_SECONDS", 0.01)
    clock = clocks.SystemClock()
    now = clock.now()
    waiting = asyncio.create_task(clock.sleep_until(now + timedelta(days=1)))
    await asyncio.sleep(0)
    assert not waiting.done()
    clock.now = lambda: now - timedelta(days=365)
    await asyncio.wait_for(waiting, 30)
