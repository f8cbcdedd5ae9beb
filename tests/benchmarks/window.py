"""The window with a large library, on a real Linux desktop: python -m tests.benchmarks.window FOLDER

The library is built in FOLDER unless it is there. The program runs on copies, which need as much room again.
"""

import argparse
import io
import json
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import closing, contextmanager, suppress
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from pathlib import Path
from statistics import mean, median

from PIL import Image

from tests.benchmarks import large_library, measuring, workload
from tests.support.desktop_session import desktop_session
from tests.support.feeds import opml
from towpath.gui.river.layouts.choice import LayoutKind

PROGRAM = """
from tests.benchmarks.window_probe import install
from towpath.__main__ import main
install()
main()
"""
BARE = """
import os, time
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QLabel

class Bare(QLabel):
    def paintEvent(self, event):
        super().paintEvent(event)
        said = '{"painted": %f, "cpu": %f}'
        QTimer.singleShot(0, lambda: print(said % (time.monotonic(), time.process_time()), flush=True))

app = QApplication([])
window = Bare("Bare")
window.resize(1240, 820)
window.show()
app.exec()
"""
BRISK, HEADLONG = 40, 600  # pixels a frame


@contextmanager
def image_server():
    """A photograph's worth of JPEG at every .jpg, and an icon for every site."""

    def encoded(size, kind):
        noise, file = random.Random(0).randbytes(160 * 90 * 3), io.BytesIO()
        Image.frombytes("RGB", (160, 90), noise).resize(size).save(file, kind)
        return file.getvalue()

    bodies = {".jpg": encoded((800, 450), "JPEG"), ".ico": encoded((32, 32), "ICO")}

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def handle(self):
            with suppress(ConnectionError):
                super().handle()

        def do_GET(self):
            body = bodies.get(self.path[-4:], b"")
            self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body))

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
        yield server.server_port
        server.shutdown()


class Program:
    def __init__(self, session, code, *arguments):
        self.started = time.monotonic()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self._process = session.start(sys.executable, "-c", code, *arguments, **pipes)

    def hear(self):
        return json.loads(self._process.stdout.readline())

    def ask(self, *order):
        print(*order, file=self._process.stdin, flush=True)
        return self.hear()

    def megabytes(self):
        return measuring.megabytes(self._process.pid)

    def resident_megabytes(self):
        """Too high, as each process counts the pages that they share. Other programs cannot lower it."""
        sizes = (Path(f"/proc/{pid}/statm").read_text() for pid in measuring.family(self._process.pid))
        return sum(int(each.split()[1]) for each in sizes) * os.sysconf("SC_PAGE_SIZE") / 2**20

    def effort(self):
        """Seconds of processor time, and times woken, over all its threads and processes."""
        family = measuring.family(self._process.pid)
        files = [file for pid in family for file in Path(f"/proc/{pid}/task").glob("*/schedstat")]
        rows = [file.read_text().split() for file in files]
        return sum(int(row[0]) for row in rows) / 1e9, sum(int(row[2]) for row in rows)

    def close(self):
        self._process.terminate()
        self._process.wait()


class Bench:
    def __init__(self, session, scratch, options):
        self.session, self.scratch, self.options = session, scratch, options

    def copy(self):
        """Of the large library, as it was built."""
        folder = self.scratch / "large"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        for file in self.options.folder.glob("library.sqlite*"):
            shutil.copy(file, folder)
        os.sync()
        return folder

    def small(self, stories):
        shutil.rmtree(self.scratch / "small", ignore_errors=True)
        return large_library.build(self.scratch / "small", stories, self.options.feeds)

    @contextmanager
    def window(self, profile, *, cards=True):
        self.session.environment["NO_CARDS"] = "" if cards else "1"
        with closing(Program(self.session, PROGRAM, "--profile", profile)) as program:
            program.first = program.hear() if cards else None
            yield program


def follow(profile, urls):
    """Makes the library's feeds those of the workload, never yet read, and not due until asked for."""
    with closing(sqlite3.connect(profile / "library.sqlite")) as db, db:
        ids = [feed_id for (feed_id,) in db.execute("SELECT id FROM feeds ORDER BY id")]
        db.executemany(
            "UPDATE feeds SET url = ?, trusted = 1, fetched_at = NULL, checked_at = NULL WHERE id = ?",
            zip(urls, ids, strict=True),
        )
    return profile


def spread(milliseconds):
    ordered = sorted(milliseconds)
    return {
        "median ms": median(ordered),
        "99th percentile ms": ordered[int(len(ordered) * 0.99)],
        "worst ms": ordered[-1],
        "% within 16 ms": 100 * sum(each <= 16 for each in ordered) / len(ordered),
    }


def cpu_by_frame(readings):
    """From the CPU seconds of the GUI thread and the process after each frame. Load changes these little."""
    figures = {}
    for name, seconds in zip(("GUI thread", "process"), zip(*readings, strict=True), strict=True):
        frames = [(after - before) * 1000 for before, after in pairwise(seconds)]
        figures[f"{name} CPU, mean ms"] = mean(frames)
        figures[f"{name} CPU, 99th percentile ms"] = spread(frames)["99th percentile ms"]
    return figures


def launch(bench):
    """From starting the process until the first frame with cards. The first round only warms the caches."""
    large, small = bench.copy(), bench.small(min(1000, bench.options.stories))
    for number in range(1 + bench.options.launches):
        with closing(Program(bench.session, BARE)) as bare:
            bare.first = bare.hear()
            bare_megabytes = bare.megabytes()
        with bench.window(small) as few:
            pass
        with bench.window(large) as many:
            pass
        seconds = [each.first["painted"] - each.started for each in (bare, few, many)]
        if number:
            yield {
                **dict(zip(("bare s", "small library s", "large library s"), seconds, strict=True)),
                "times bare": seconds[2] / seconds[0],
                "times small": seconds[2] / seconds[1],
                "bare CPU s": bare.first["cpu"],
                "CPU s": many.first["cpu"],
                "bare MB": bare_megabytes,
            }


def scrolling(bench, layout):
    """Every picture and icon has yet to be fetched."""
    with bench.window(bench.copy()) as program:
        assert program.ask("layout", list(LayoutKind).index(layout)) == layout
        for _ in range(bench.options.repeats):
            scrolled = program.ask("scroll", BRISK, 0, bench.options.frames)
            yield {
                **spread(scrolled["frames"]),
                **cpu_by_frame(scrolled["cpu"]),
                "pictures and icons": scrolled["pictures"],
            }


def _stalls(bench, make_profile):
    with workload.served(bench.options.feeds, bench.options.cache) as server:
        for _ in range(bench.options.repeats):
            with bench.window(follow(make_profile(), server.urls), cards=False) as program:
                done = program.ask("stalls")
            assert (done["added"], done["failed"]) == (len(server.urls) * workload.ENTRIES, 0)
            yield {**spread(done["gaps"]), "refresh s": sum(done["gaps"]) / 1000, "GUI CPU s": done["cpu"]}


def stalls(bench):
    return _stalls(bench, bench.copy)


def stalls_when_empty(bench):
    """As after an import, when the stories that arrive are the ones on screen."""
    return _stalls(bench, lambda: bench.small(0))


def first_import(bench):
    """From confirming an import of the standard workload into a new profile, to a full screen of stories."""
    with workload.served(bench.options.feeds, bench.options.cache) as server:
        listed = bench.scratch / "feeds.opml"
        listed.write_bytes(opml(*server.urls))
        bench.session.environment["LIST_TO_IMPORT"] = str(listed)
        for repeat in range(bench.options.repeats):
            with bench.window(bench.scratch / f"new-{repeat}", cards=False) as program:
                yield program.ask("import_list")


def _idle(program, options):
    time.sleep(options.settle)
    before = program.effort()
    time.sleep(options.idle)
    seconds, wakes = (after - earlier for after, earlier in zip(program.effort(), before, strict=True))
    return {
        "MB": program.megabytes(),
        "MB resident": program.resident_megabytes(),
        "% of a core": 100 * seconds / options.idle,
        "wakes a minute": 60 * wakes / options.idle,
    }


def idle(bench):
    """In the tray, after a refresh."""
    with (
        workload.served(bench.options.feeds, bench.options.cache) as server,
        bench.window(follow(bench.copy(), server.urls)) as program,
    ):
        program.ask("refresh")
        program.ask("close")
        yield _idle(program, bench.options)


def long_scroll(bench):
    """Briskly at first, which fills the caches of pictures. Weighed at once, with its workers running."""
    with bench.window(bench.copy()) as program:
        program.ask("scroll", BRISK, bench.options.brisk_cards)
        scrolled = program.ask("scroll", HEADLONG, bench.options.cards)
        figures = {
            "MB": program.megabytes(),
            "MB resident": program.resident_megabytes(),
            "pictures and icons": scrolled["pictures"],
        }
        program.ask("close")
        yield figures | {f"then in the tray, {k}": v for k, v in _idle(program, bench.options).items()}


def cycles(bench):
    """In every other cycle each feed has changed. Weighed with the workers running."""
    weights = []
    with (
        workload.served(bench.options.feeds, bench.options.cache) as server,
        bench.window(follow(bench.copy(), server.urls)) as program,
    ):
        for cycle in range(bench.options.cycles):
            server.publish(cycle // 2 % 2)
            assert program.ask("refresh")["checked"] == len(server.urls)
            weights.append(program.megabytes())
    fifth = max(1, len(weights) // 5)
    starts = range(0, len(weights), fifth)
    yield {f"MB from cycle {start + 1}": median(weights[start : start + fifth]) for start in starts}


MEASURES = {
    "launch": launch,
    **{f"scrolling_{layout}": partial(scrolling, layout=layout) for layout in LayoutKind},
    **{each.__name__: each for each in (first_import, stalls, stalls_when_empty, idle, long_scroll, cycles)},
}


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the library is, or is to be built")
    parser.add_argument("--only", nargs="+", choices=MEASURES, default=MEASURES)
    parser.add_argument("--stories", type=int, default=1_000_000)
    parser.add_argument("--feeds", type=int, default=1000)
    parser.add_argument("--launches", type=int, default=9)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--frames", type=int, default=1200, help="of scrolling, in each layout and repeat")
    parser.add_argument("--brisk-cards", type=int, default=400)
    parser.add_argument("--cards", type=int, default=20_000)
    parser.add_argument("--cycles", type=int, default=200)
    parser.add_argument("--settle", type=float, default=30, help="seconds before idling is measured")
    parser.add_argument("--idle", type=float, default=60, help="seconds for which it is")
    parser.add_argument("--cache", help="a folder in which to keep the generated feeds")
    options, results = parser.parse_args(arguments), {}
    measuring.compile_as_installed()
    large_library.build(options.folder, options.stories, options.feeds)
    with (
        tempfile.TemporaryDirectory() as folder,
        desktop_session(folder) as session,
        image_server() as port,
    ):
        session.start_tray()
        session.environment["PICTURE_PORT"] = str(port)
        for name in options.only:
            runs = list(MEASURES[name](Bench(session, Path(folder), options)))
            results[name] = {figure: median(run[figure] for run in runs) for figure in runs[0]}
            print(f"{name}: medians of {len(runs)}, load {os.getloadavg()[0]:.1f}")
            for figure, value in results[name].items():
                print(f"  {figure:38}{value:9.3f}", flush=True)
    return results


if __name__ == "__main__":
    main()
