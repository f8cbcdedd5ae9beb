"""The whole program on a desktop of the test's own, whose tray goes away."""

import asyncio
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress

import pytest

if sys.platform != "linux":
    pytest.skip("for Linux desktops", allow_module_level=True)

from jeepney import HeaderFields, MessageType, message_bus, new_method_return, new_signal
from jeepney.io.blocking import open_dbus_connection

from tests.relay.desktop import wait_for
from tests.support.desktop_session import Session, desktop_session
from tests.support.waiting import eventually
from towpath.gui.desktop import tray_watch

WITHOUT_DELAY = """
from towpath.__main__ import main
from towpath.gui.desktop import tray_watch

def on_icon_lost(lost, really=tray_watch._on_icon_lost):
    really(lost)
    print("watching", flush=True)

tray_watch.RESTART_SECONDS, tray_watch.ANSWER_SECONDS, tray_watch._on_icon_lost = 0, 60, on_icon_lost
main()
"""


@contextmanager
def service(session, name, answer):
    """A stand-in on the session's bus. `answer` gives a signature and values for a method's name."""
    ending = threading.Event()

    def serve():
        while not ending.is_set():
            with suppress(TimeoutError):
                call = bus.receive(timeout=0.05)
                if call.header.message_type is MessageType.method_call:
                    bus.send(new_method_return(call, *answer(call.header.fields[HeaderFields.member])))

    with open_dbus_connection(session.environment["DBUS_SESSION_BUS_ADDRESS"]) as bus:
        bus.send_and_get_reply(message_bus.RequestName(name))
        (thread := threading.Thread(target=serve)).start()
        try:
            yield bus
        finally:
            ending.set()
            thread.join()


def tray_on_the_bus(session):
    answers = {"Get": ("v", (("b", True),)), "Introspect": ("s", ("<node/>",))}
    return service(session, tray_watch.WATCHER, lambda method: answers.get(method, ()))


@contextmanager
def tray_on_the_screen(session):
    tray = session.start_tray()
    yield
    tray.kill()


@pytest.mark.parametrize(("tray", "closed"), [(tray_on_the_screen, True), (tray_on_the_bus, False)])
def test_the_window_opens_when_the_tray_goes(tmp_path, tray, closed):
    with desktop_session(tmp_path) as session:
        session.environment["PYTHONPATH"] = ":".join(sys.path)
        with tray(session):
            options = ("--profile", tmp_path / "profile", *([] if closed else ["--hidden"]))
            program = session.start(
                sys.executable, "-c", WITHOUT_DELAY, *options, stdout=subprocess.PIPE, text=True
            )
            if closed:
                session.press("Towpath$", "alt+F4")
            assert program.stdout.readline() == "watching\n"
            wait_for(lambda: not session.windows("Towpath$"))
        wait_for(lambda: session.windows("Towpath$"))


@pytest.fixture
def session(tmp_path, monkeypatch):
    monkeypatch.setattr(tray_watch, "RESTART_SECONDS", 0)
    monkeypatch.setattr(tray_watch, "ANSWER_SECONDS", 60)
    with Session(tmp_path) as session:
        session.start_bus()
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", session.environment["DBUS_SESSION_BUS_ADDRESS"])
        yield session


async def test_a_tray_that_comes_back_is_watched_again(session):
    answers = [True, True, False]
    watching = asyncio.create_task(tray_watch.until_gone(lambda: answers.pop(0)))
    await eventually(lambda: len(answers) == 2)
    with tray_on_the_bus(session):
        await eventually(lambda: len(answers) == 1)
        assert not watching.done()
    await eventually(watching.done)
    assert (watching.result(), answers) == (None, [])


async def test_it_waits_for_a_locked_screen(session):
    answers, lock = [True, False], tray_watch.SCREEN_LOCK
    with service(session, lock.bus_name, lambda method: ("b", (answers.pop(0),))) as bus:
        watching = asyncio.create_task(tray_watch.until_gone(lambda: False))
        await eventually(lambda: len(answers) == 1)
        bus.send(new_signal(lock, "ActiveChanged", "b", (False,)))
        await eventually(watching.done)
    assert (watching.result(), answers) == (None, [])
