"""Notifying and quitting, on a real Linux desktop: python -m tests.benchmarks.desktop

Notifying is from just before a hub's POST until dunst shows the notification. Quitting is from SIGTERM
until the program and its workers have gone. The window is in the tray. Figures are in milliseconds.
"""

import argparse
import json
import os
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

from tests.relay.desktop import feed, wait_for
from tests.support.desktop_session import desktop_session
from tests.support.feeds import item, opml, rss
from tests.support.hubs import Hub
from tests.support.processes import children_of, is_running
from tests.support.publisher import Reply
from tests.support.relay import RelayProcess

PROGRAM = """
import socket, time
from towpath.__main__ import main

def look_up(host, *arguments, flags=0, usual=socket.getaddrinfo, **options):
    if host != "slow.invalid" or flags & socket.AI_NUMERICHOST:
        return usual(host, *arguments, flags=flags, **options)
    print("looking", flush=True)
    time.sleep(60)

socket.getaddrinfo = look_up
main()
"""


class Trial:
    def __init__(self, session, hub, folder):
        self.session, self.hub, self.folder = session, hub, folder

    def start(self, *arguments):
        command = ["-c", PROGRAM, "--profile", self.folder, *arguments]
        return self.session.start(sys.executable, *command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)

    def run(self, *arguments):
        return self.start(*arguments).communicate()[0]

    def following(self, address):
        (self.folder / "list.opml").write_bytes(opml(address))
        self.run("import", self.folder / "list.opml")
        return self.start("--hidden")

    @contextmanager
    def store(self):
        with closing(sqlite3.connect(self.folder / "library.sqlite", isolation_level=None)) as db:
            yield db


def quitting(process):
    family, started = [process.pid, *children_of(process.pid)], time.perf_counter()
    process.terminate()
    wait_for(lambda: not any(map(is_running, family)))
    assert process.wait() == 0
    return time.perf_counter() - started


def notify_of_a_push(trial):
    hub = trial.hub
    with RelayProcess(trial.folder) as relay:
        trial.run("relay", "connect", relay.invite())
        topic = hub.serve("/feed", feed(hub, hub.url("/feed"), item("Old")))
        process = trial.following(topic)
        wait_for(lambda: b'"live"' in trial.run("feeds", "--json"))
        started = time.perf_counter()
        hub.push(topic, feed(hub, topic, item("New")))
        wait_for(trial.session.notifications_showing)
        seconds = time.perf_counter() - started
        trial.session.history()
        quitting(process)
    return seconds


def quit_with_a_hanging_server(trial):
    hub, path = trial.hub, f"/{trial.folder.name}"
    process = trial.following(hub.serve(path, lambda asked: hub.closing.wait() and Reply()))
    wait_for(lambda: hub.asked(path))
    return quitting(process)


def quit_during_a_name_look_up(trial):
    process = trial.following("https://slow.invalid/feed")
    process.stdout.readline()
    return quitting(process)


def quit_while_storing_a_huge_feed(trial):
    items = (item(f"Story {n}", text=" ".join(f"w{n * k % 9973}" for k in range(300))) for n in range(8000))
    trial.following(trial.hub.serve("/huge", rss(*items))).kill()
    process, log = trial.start(), trial.folder / "library.sqlite-wal"  # shown, so it has its place to save
    wait_for(lambda: log.exists() and log.stat().st_size > 2_000_000)
    seconds = quitting(process)
    with trial.store() as db:
        assert db.execute("SELECT count(*) FROM stories").fetchone() == (0,), "it had already committed"
        assert db.execute("SELECT 1 FROM settings WHERE name = 'window.place.river'").fetchone()
    return seconds


MEASURES = (
    notify_of_a_push,
    quit_with_a_hanging_server,
    quit_during_a_name_look_up,
    quit_while_storing_a_huge_feed,
)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    runs = parser.parse_args().runs
    with tempfile.TemporaryDirectory() as folder, desktop_session(folder) as session, closing(Hub()) as hub:
        session.start_tray()
        session.start_dunst()
        for measure in MEASURES:
            trials = (Trial(session, hub, Path(tempfile.mkdtemp(dir=folder))) for _ in range(runs))
            times = [round(1000 * measure(trial)) for trial in trials]
            figures = {"median": statistics.median(times), "slowest": max(times), "load": os.getloadavg()[0]}
            print(json.dumps({"what": measure.__name__, **figures}), flush=True)


if __name__ == "__main__":
    main()
