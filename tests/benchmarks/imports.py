"""Importing a large library through the command line: python -m tests.benchmarks.imports [--stories N]

The file is a FreshRSS export of the standard workload's stories. Half are read, and one in ten is starred.
"""

import argparse
import json
import sys
import tempfile
import zipfile
from pathlib import Path

from tests.benchmarks import measuring, workload
from tests.support.feeds import opml
from tests.support.stores import look

STATE = "user/-/state/com.google/"


def feed_url(feed):
    return f"https://site{feed}.invalid/feed"


def item(feed, number, in_feed):
    title, link, when, body = workload.story(feed, number - in_feed)
    states = ["reading-list", *["read"] * (number % 2), *["starred"] * (number % 10 == 0)]
    return {
        "guid": f"{feed}-{number}",
        "title": title,
        "published": int(when.timestamp()),
        "alternate": [{"href": link}],
        "categories": [STATE + state for state in states],
        "origin": {"feedUrl": feed_url(feed)},
        "content": {"content": body},
    }


def write_export(file, stories, feeds):
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("feeds.opml.xml", opml(*map(feed_url, range(feeds))))
        with archive.open("starred.json", "w", force_zip64=True) as written:
            written.write(b'{"id": "user/ada/state/org.freshrss/starred", "items": [')
            for number in range(stories):
                story = item(number % feeds, number // feeds, stories // feeds)
                written.write(b"," * bool(number) + json.dumps(story).encode())
            written.write(b"]}")


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stories", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--feeds", type=int, default=500)
    options = parser.parse_args(arguments)
    measuring.compile_as_installed()
    for stories in options.stories:
        with tempfile.TemporaryDirectory() as folder:
            file, profile = Path(folder, "export.zip"), Path(folder, "profile")
            write_export(file, stories, options.feeds)
            for name in ("first import", "second import"):
                command = [sys.executable, "-m", "towpath", "--profile", profile, "import", file]
                run = measuring.run(command, weigh=True)
                ((stored,),) = look(profile / "library.sqlite", "SELECT count(*) FROM stories")
                assert stored == stories
                print(f"{stories:,} stories, {name}: {run.seconds:.1f} s, {run.megabytes:.0f} MB", flush=True)


if __name__ == "__main__":
    main()
