"""A firehose into the real window, off screen: python -m tests.benchmarks.firehose

Each entry is a feed of its own, with an author, two tags, dates and about 3 KB of HTML in made-up words.
One in a hundred stands out, and each of these filters keeps just that one:

    towpath    has:audio    has:picture    author:ann tag:canals    before:2020    -the    -tag:diary

A stall is how late a 5 ms timer on the window's thread fires.
"""

import argparse
import asyncio
import json
import os
import random
import string
import tempfile
import time
from contextlib import closing
from pathlib import Path

from PySide6.QtWidgets import QApplication

from tests.benchmarks.measuring import megabytes
from tests.gui.window_driver import WindowDriver
from tests.support.firehose import marker, post
from tests.support.publisher import Publisher, Reply
from towpath.gui.context import Context
from towpath.gui.runtime.event_loop import EventLoop
from towpath.gui.runtime.memory import collected_on_this_thread
from towpath.gui.theme.theme import Theme
from towpath.library.library import Library
from towpath.store.feeds import firehoses

TICK = 0.005
BURST = 100
FIRST_MARKER = 1_800_000_000


def templates():
    """One burst of entries, with NUMBER where the burst's number goes."""
    chance = random.Random(9)
    words = ["".join(chance.choices(string.ascii_lowercase, k=chance.randint(1, 9))) for _ in range(3000)]
    words = [word for word in words if word not in ("the", "ann")]

    def some(count):
        return " ".join(chance.choices(words, k=count))

    def paragraph():
        return f"<p>{some(30)} <em>{some(2)}</em>, <a href='/a'>{some(3)}</a> &#8212; {some(20)}.</p>"

    def entry(n, word, author, tag, year, image="", enclosure=""):
        return post(
            f"{some(5)} NUMBER",
            "".join(paragraph() for _ in range(8)) + f"<p>{word}</p>{image}",
            slug=f"NUMBER-{n}",
            extra=f"<author><name>{author}</name></author>{enclosure}"
            f"<category term='{tag}'/><category term='{some(1)}'/>"
            f"<published>{year}-05-05T10:00:00Z</published><updated>{year}-05-05T11:00:00Z</updated>",
        )

    rare = entry(
        0, "towpath", "Ann", "canals", 2019, "<img src='/a.jpg'>", "<link rel='enclosure' href='/a.mp3'/>"
    )
    return rare + b"".join(entry(n, "the", some(2), "diary", 2025) for n in range(1, BURST))


def stream(entries, rate, started):
    burst = templates()
    yield b"<atomStream>"
    started.append(time.perf_counter())
    for number in range(entries // BURST):
        if rate:
            time.sleep(max(0, started[-1] + number * BURST / rate - time.perf_counter()))
        yield burst.replace(b"NUMBER", b"%d" % number) + marker(FIRST_MARKER + number)


async def measure(app, folder, publisher, options):
    started, stalls, memory = [], [], []
    url = publisher.serve("/stream", b"<atomStream>")
    library = await Library.open(folder)
    context = Context(library, Theme(app), lambda url: True)
    ui = await WindowDriver(context).open()
    [found] = await library.discovery.find(url)
    feed = (await library.discovery.subscribe(found, filter_=options.filter)).feed
    publisher.serve("/stream", lambda asked: Reply(stream(options.entries, options.rate, started)))

    async def time_the_loop():
        while True:
            before = time.perf_counter()
            await asyncio.sleep(TICK)
            stalls.append(1000 * (time.perf_counter() - before - TICK))

    library.start()
    timing = asyncio.create_task(time_the_loop())
    last = FIRST_MARKER + options.entries // BURST - 1
    while (await library._services.db.read(firehoses.cursor, feed.id)).marker != last:
        if len(stalls) > 400 * len(memory):
            memory.append(await asyncio.to_thread(megabytes, os.getpid()))
        await asyncio.sleep(0.1)
    seconds = time.perf_counter() - started[0]
    timing.cancel()
    stored = await library.stories.last_stored()
    await ui.quit()
    stalls.sort()
    return {
        "entries_a_second": options.entries / seconds,
        "stored": stored,
        "stall_p99_ms": stalls[len(stalls) * 99 // 100],
        "stall_longest_ms": stalls[-1],
        "megabytes_at_a_third": memory[len(memory) // 3],
        "megabytes_at_the_end": memory[-1],
        "load": os.getloadavg()[0],
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=int, default=60_000)
    parser.add_argument(
        "--rate", type=int, default=2000, help="entries a second; 0 is as fast as they are taken"
    )
    parser.add_argument("--filter", default="towpath", help="one that begins with - needs --filter=")
    options = parser.parse_args()
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    app = QApplication(["towpath"])
    app.setQuitOnLastWindowClosed(False)
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Publisher()) as publisher,
        EventLoop(app) as loop,
        collected_on_this_thread(),
    ):
        figures = loop.run_until_complete(measure(app, Path(folder), publisher, options))
    print(json.dumps(vars(options) | {name: round(value, 1) for name, value in figures.items()}))


if __name__ == "__main__":
    main()
