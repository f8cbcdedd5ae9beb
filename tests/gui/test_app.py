"""The whole program, as a process."""

import asyncio
import json
import os
import signal
import sqlite3
import subprocess
import sys
import threading
import weakref
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import pytest

from tests.support.feeds import item, rss
from tests.support.libraries import follow, subscribe
from tests.support.programs import require
from tests.support.publisher import Reply
from tests.support.waiting import eventually

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")


@contextmanager
def running(*command, **options):
    with subprocess.Popen(
        command, text=True, stderr=subprocess.PIPE, start_new_session=True, **options
    ) as process:
        try:
            yield process
        finally:
            process.kill()
            with suppress(AttributeError, ProcessLookupError):  # its children too, where there are groups
                os.killpg(process.pid, signal.SIGTERM)


def towpath(profile):
    return sys.executable, "-m", "towpath", "--profile", str(profile)


@posix_only
@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGINT])
async def test_a_signal_ends_it_cleanly_in_the_middle_of_a_refresh(library, publisher, ending):
    await subscribe(library, publisher.serve("/slow", lambda asked: publisher.closing.wait() and Reply()))
    with running(*towpath(library.profile.data)) as process:
        await eventually(lambda: publisher.asked("/slow"))
        process.send_signal(ending)
        complaints = process.communicate(timeout=30)[1]
    assert process.returncode == 0
    assert "Traceback" not in complaints
    await library.settings.load()
    assert library.settings.remembered("place.river")


@posix_only
async def test_a_profile_that_cannot_be_opened_is_explained_and_left_alone(tmp_path):
    with closing(sqlite3.connect(database := tmp_path / "library.sqlite")) as db:
        db.execute("PRAGMA user_version = 9999")
    before = database.read_bytes()
    with running(*towpath(tmp_path)) as process:
        explained = asyncio.to_thread(any, ("saved by a newer Towpath" in line for line in process.stderr))
        assert await asyncio.wait_for(explained, 30)
        assert process.poll() is None  # its dialog is waiting
        process.terminate()
        assert process.wait(30) == 1
    assert database.read_bytes() == before


QUIT_AT_FIRST_CARD = """
import sys
from tests.benchmarks.window_probe import AfterImport
from towpath.__main__ import main

def watch(card):
    from PySide6.QtCore import QCoreApplication, QTimer
    from towpath.gui.window import first_frame

    first_frame.STORIES_SECONDS = first_frame.PATIENCE_SECONDS = 60  # however busy this machine is

    def painted(*arguments):
        print(*sys.modules)
        card.SummaryCard.paint = lambda *arguments: None
        QTimer.singleShot(0, QCoreApplication.quit)

    card.SummaryCard.paint = painted

AfterImport("towpath.gui.app", lambda app: watch(sys.modules["towpath.gui.river.layouts.cards"]))
main()
"""
HEAVY_LIBRARIES = {"httpx", "lxml", "PIL", "trafilatura", "feedparser", "keyring"}
BACKGROUND_HALF = {
    "PySide6.QtNetwork",
    "email",
    "multiprocessing",
    "tomllib",
    "urllib.request",
    "towpath.gui.actions",
    "towpath.gui.article",
    "towpath.gui.dialogs",
    "towpath.intake.network",
    "towpath.intake.polling",
    "towpath.library.management",
    "towpath.library.subscriptions",
    "towpath.logic.prepared_entries",
    "towpath.model.documents",
    "towpath.net.messages",
    "towpath.wire",
}


async def test_it_paints_before_loading_heavy_libraries_and_quits_when_the_desktop_asks(library, site):
    await site.start(library, 1)
    command = (sys.executable, "-c", QUIT_AT_FIRST_CARD, "--profile", library.profile.data)
    with running(*command, stdout=subprocess.PIPE, cwd=Path(__file__).parents[2]) as process:
        said, complaints = process.communicate(timeout=60)
    assert process.returncode == 0, complaints
    loaded = set(said.split())
    assert "PySide6.QtWidgets" in loaded
    assert not loaded & HEAVY_LIBRARIES
    assert not loaded & BACKGROUND_HALF
    assert {name for name in loaded if name.startswith("towpath.cli.")} == {"towpath.cli.main"}


async def test_garbage_made_on_another_thread_is_collected_on_this_one():
    collected_on = []

    class Cycle:
        def __init__(self):
            self.itself = self

    def make_garbage():
        weakref.finalize(Cycle(), lambda: collected_on.append(threading.current_thread()))
        return [Cycle() for _ in range(20_000)]

    kept = await asyncio.to_thread(make_garbage)
    await eventually(lambda: collected_on)
    assert kept and collected_on == [threading.main_thread()]


@pytest.mark.skipif(sys.platform != "linux", reason="needs a Linux desktop")
async def test_a_screen_reader_hears_the_cards_and_a_name_for_every_control(library, publisher, tmp_path):
    from tests.support.desktop_session import desktop_session

    if subprocess.run(["/usr/bin/python3", "-c", "import pyatspi"], check=False).returncode:  # noqa: ASYNC221
        require("python3-pyatspi")
    stories = (
        item("Swing bridge", library.clock.now()),
        item("Ferry times", library.clock.now().replace(hour=1)),
    )
    await follow(library, publisher.serve("/feed", rss(*stories)), folder=("Local",))
    await library.settings.change(load_pictures=False)
    listener = Path(__file__).with_name("screen_reader.py")
    with desktop_session(tmp_path / "desktop") as session:
        session.start_accessibility()
        command = ("/usr/bin/python3", listener, *towpath(library.profile.data))
        with running(*command, stdout=subprocess.PIPE, env=session.environment) as process:
            said, complaints = process.communicate(timeout=100)
    assert process.returncode == 0, complaints
    heard = json.loads(said.splitlines()[-1])
    assert [name.rsplit(", ", 2)[0] for name in heard["cards"]] == [
        "Harbour Notes, Swing bridge",
        "Harbour Notes, Ferry times",
    ]
    assert all(name.rsplit(", ", 1)[1] for name in heard["cards"])
    assert set(heard["cards"]) <= set(heard["focused"])
    assert {"Refresh", "Add a feed", "Search stories", "Local", "Back"} <= set(heard["named"])
    assert heard["nameless"] == []
