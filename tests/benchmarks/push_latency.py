"""From a hub's POST to a stored story: python -m tests.benchmarks.push_latency

A real relay and a real `towpath watch` run on loopback. The clock starts before the hub signs and connects,
and stops when `watch` has printed the story, which it does after the commit. There is no warm-up.
"""

import argparse
import json
import math
import os
import statistics
import tempfile
import time
from contextlib import closing
from pathlib import Path

from tests.relay.desktop import Desktop, feed, wait_for
from tests.support.feeds import item
from tests.support.hubs import Hub
from tests.support.relay import RelayProcess

TEXT = (
    "<p>The lock keeper <em>opened</em> the <a href='/gates'>gates</a> at dawn, and the boats went down.</p>"
    * 30
)


def measure(folder, pushes, entries, pause):
    """Milliseconds for each push. Each holds `entries` entries of about 3 KB, of which one is new."""
    items = [item(f"Story {n}", text=f"{TEXT}{n}") for n in range(entries + pushes)]
    with closing(Hub()) as hub, RelayProcess(folder) as relay, Desktop(folder) as desktop:
        topic = hub.serve("/feed", feed(hub, hub.url("/feed"), *items[:entries]))
        desktop.follow(relay, topic)
        times = []
        for n in range(entries, entries + pushes):
            time.sleep(pause)
            body, title = feed(hub, topic, *items[n : n - entries : -1]), f"Story {n}"
            started = time.perf_counter()
            assert hub.push(topic, body) == 200
            wait_for(lambda title=title: title in desktop.printed)
            times.append(1000 * (desktop.printed[title] - started))
        return times


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pushes", type=int, default=500)
    parser.add_argument("--entries", type=int, default=1, help="in each push; more makes it a whole feed")
    parser.add_argument("--pause", type=float, default=0.02, help="seconds of quiet before each push")
    options = parser.parse_args(arguments)
    with tempfile.TemporaryDirectory() as folder:
        times = sorted(measure(Path(folder), options.pushes, options.entries, options.pause))
    figures = {
        "median_ms": statistics.median(times),
        "p99_ms": times[math.ceil(0.99 * len(times)) - 1],
        "slowest_ms": times[-1],
        "load": os.getloadavg()[0] if hasattr(os, "getloadavg") else math.nan,
    }
    print(json.dumps(vars(options) | {name: round(value, 1) for name, value in figures.items()}))


if __name__ == "__main__":
    main()
