"""Refreshing the standard workload with Towpath, sfeed and reader: python -m tests.benchmarks.refresh

Each time is that of a whole command, from its start to its exit. A peer that is not installed is left out.
"""

import argparse
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from statistics import median

from tests.benchmarks import measuring, workload
from tests.support.feeds import opml

PASSES = (("first", 0), ("unchanged", 0), ("one new", 1))


class Towpath:
    def __init__(self, folder, urls, options):
        self._folder = folder
        program = [sys.executable, "-m", "towpath", "--profile", folder]
        with tempfile.NamedTemporaryFile() as listed:
            listed.write(opml(*urls))
            listed.flush()
            measuring.run([*program, "import", listed.name])
        self.command = [*program, "refresh", "--force"]

    def stories(self):
        with closing(sqlite3.connect(self._folder / "library.sqlite")) as db:
            return db.execute("SELECT count(*) FROM stories").fetchone()[0]


class Sfeed:
    def __init__(self, folder, urls, options):
        self._feeds = folder / "feeds"
        lines = "".join(f"feed {number} {url}\n" for number, url in enumerate(urls))
        (folder / "sfeedrc").write_text(f"maxjobs=32\nsfeedpath={self._feeds}\nfeeds() {{\n{lines}}}\n")
        self.command = ["sfeed_update", folder / "sfeedrc"]

    def stories(self):
        return sum(file.read_bytes().count(b"\n") for file in self._feeds.iterdir())


class Reader:
    def __init__(self, folder, urls, options):
        self._start = [options.reader_python, "-c"]
        self._opening = f"import reader, sys; r = reader.make_reader({str(folder / 'db')!r}); "
        self._run("[r.add_feed(url) for url in sys.stdin.read().split()]", " ".join(urls))
        self.command = [
            *self._start,
            f"{self._opening}r.update_feeds(scheduled=False, workers=32); r.update_search()",
        ]

    def stories(self):
        return int(self._run("print(r.get_entry_counts().total)"))

    def _run(self, code, given=""):
        return subprocess.check_output([*self._start, self._opening + code], input=given, text=True)


def installed(options):
    has_reader = (
        subprocess.run([options.reader_python, "-c", "import reader"], capture_output=True).returncode == 0
    )
    present = {Towpath: True, Sfeed: shutil.which("sfeed_update"), Reader: has_reader}
    return [each for each in present if present[each] and each.__name__.lower() in options.programs]


def measure(server, program, options):
    """A Run for each pass, and the bytes on disk for each story."""
    with tempfile.TemporaryDirectory() as folder:
        subject, runs = program(Path(folder), server.urls, options), []
        for _name, edition in PASSES:
            server.publish(edition)
            runs.append(measuring.run(subject.command, weigh=options.memory))
            assert subject.stories() == len(server.urls) * (workload.ENTRIES + edition)
        return runs, measuring.disk_bytes(Path(folder)) / subject.stories()


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--feeds", type=int, default=1000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--programs", nargs="+", default=["towpath", "sfeed", "reader"])
    parser.add_argument("--reader-python", default=sys.executable, help="a Python that has reader installed")
    parser.add_argument("--memory", action="store_true", help="sample memory too, which blurs the times")
    parser.add_argument("--cache", help="a folder in which to keep the generated feeds")
    options = parser.parse_args(arguments)
    measuring.compile_as_installed()
    results = defaultdict(list)
    with workload.served(options.feeds, options.cache) as server:
        for _ in range(options.repeats):
            for program in installed(options):
                results[program.__name__].append(measure(server, program, options))
    print(f"{options.feeds} feeds, medians of {options.repeats}")
    for name, repeats in results.items():
        for index, (title, _edition) in enumerate(PASSES):
            runs = [each[index] for each, _disk in repeats]
            memory = f" {median(run.megabytes for run in runs):6.0f} MB" if options.memory else ""
            print(f"{name:8} {title:10} {median(run.seconds for run in runs):7.2f} s{memory}")
        print(f"{name:8} {'disk':10} {median(disk for _runs, disk in repeats) / 1000:7.2f} KB a story")


if __name__ == "__main__":
    main()
