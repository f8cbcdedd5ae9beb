import asyncio
from importlib.metadata import version

from PySide6.QtCore import QEventLoop, QTimer

from towpath.gui.runtime import event_loop as qt_loop


def test_qasync_is_the_version_whose_scheduling_is_replaced():
    assert version("qasync").startswith("0.28."), "check event_loop.py against the new qasync"


def test_asyncio_still_runs_a_handle_through_its_private_method():
    assert callable(asyncio.Handle._run)


async def test_qasync_schedules_nothing_on_timers_of_its_own(monkeypatch):
    loop, own_timers, ran = asyncio.get_running_loop(), [], asyncio.Queue()
    add_callback = loop._add_callback
    monkeypatch.setattr(
        loop, "_add_callback", lambda *given: own_timers.append(given) or add_callback(*given)
    )
    loop.call_at(loop.time(), ran.put_nowait, "at")
    await asyncio.to_thread(loop.call_soon_threadsafe, ran.put_nowait, "from a thread")
    assert {await ran.get(), await ran.get()} == {"at", "from a thread"}
    assert not own_timers


async def test_qt_handles_events_in_the_middle_of_a_long_queue(monkeypatch):
    loop, happened, time = asyncio.get_running_loop(), [], [0.0]

    def slow(number):
        time[0] += 2 * qt_loop.BATCH_SECONDS
        happened.append(number)

    with monkeypatch.context() as patch:
        patch.setattr(loop, "time", lambda: time[0])
        loop.call_soon(QTimer.singleShot, 0, lambda: happened.append("Qt"))
        for number in range(20):
            loop.call_soon(slow, number)
        await asyncio.sleep(0)
    assert [each for each in happened if each != "Qt"] == list(range(20))
    assert happened.index("Qt") < 10


async def test_timers_run_in_the_order_of_their_times_unless_cancelled():
    loop, happened, done = asyncio.get_running_loop(), [], asyncio.Event()
    far, now = loop.call_later(1e9, happened.append, "never"), loop.time()
    loop.call_at(now + 0.25, done.set)
    loop.call_at(now + 0.2, happened.append, "second")
    loop.call_at(now + 0.1, happened.append, "first")
    loop.call_later(0, happened.append, "cancelled").cancel()
    loop.call_soon(happened.append, "cancelled").cancel()
    await done.wait()
    far.cancel()
    assert happened == ["first", "second"]


async def test_the_queue_moves_on_while_a_callback_runs_a_loop_of_its_own():
    loop, inner, outcome = asyncio.get_running_loop(), QEventLoop(), asyncio.Future()
    QTimer.singleShot(10_000, inner, lambda: inner.exit(1))
    loop.call_soon(lambda: outcome.set_result(inner.exec()))
    loop.call_soon(inner.quit)
    assert await outcome == 0


async def test_a_lone_callback_runs_even_if_its_batch_is_over_before_it_begins(monkeypatch):
    monkeypatch.setattr("towpath.gui.runtime.event_loop.BATCH_SECONDS", -1)
    ran = asyncio.Event()
    asyncio.get_running_loop().call_soon(ran.set)
    assert await ran.wait()
