"""The standard workload: feeds of 30 entries with about 3 KB of HTML each, a third of them Atom, on 250
loopback hosts that take 100 ms to answer, with ETag and gzip. Run as a module, this is their server."""

import asyncio
import gzip
import random
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from functools import cache
from itertools import accumulate
from pathlib import Path
from xml.sax.saxutils import escape

HOSTS = [f"127.0.1.{n}" for n in range(1, 251)]
ENTRIES = 30
DELAY = 0.1
NEWEST = datetime(2026, 6, 1, tzinfo=UTC)


@cache
def vocabulary():
    """50,000 made-up words, the short ones common, with the cumulative weights of Zipf's law."""
    dice, words = random.Random(0), {}
    syllables = [a + b + c for a in "bcdfghlmnprstvw" for b in "aeiou" for c in ("", "", "n", "s")]
    while len(words) < 50_000:
        words["".join(dice.choices(syllables, k=1 + (len(words) > 60) + (len(words) > 2000)))] = None
    return list(words), list(accumulate(1 / rank for rank in range(1, len(words) + 1)))


def some_words(dice, count):
    words, weights = vocabulary()
    return " ".join(dice.choices(words, cum_weights=weights, k=count))


def story(feed, number):
    """Its title, link, time and body."""
    dice = random.Random(f"{feed} {number}")
    title, site = some_words(dice, 7).capitalize(), f"https://site{feed}.invalid"
    alt = some_words(dice, 3)
    body = f'<p><img src="{site}/pictures/{number}.jpg" alt="{alt}" width="800" height="450"></p>'
    while len(body) < 2750:
        link = f'<a href="{site}/{some_words(dice, 3).replace(" ", "-")}">{some_words(dice, 3)}</a>'
        opening = some_words(dice, 30).capitalize()
        body += f"<p>{opening}, {link} {some_words(dice, 20)} "
        body += f"<em>{some_words(dice, 2)}</em> {some_words(dice, 15)}.</p>"
    when = NEWEST + timedelta(hours=7 * (number - ENTRIES), seconds=dice.randrange(20_000))
    return title, f"{site}/{number}/{title.lower().replace(' ', '-')}", when, body


def entry(feed, number):
    title, link, when, body = story(feed, number)
    if feed % 3:
        return (
            f"<item><title>{title}</title><link>{link}</link><guid>{link}</guid>"
            f"<pubDate>{format_datetime(when)}</pubDate><description>{escape(body)}</description></item>"
        )
    return (
        f'<entry><title>{title}</title><link href="{link}"/><id>{link}</id>'
        f'<updated>{when.isoformat()}</updated><content type="html">{escape(body)}</content></entry>'
    )


def document(feed, entries):
    head, site = f"<title>Feed {feed}</title>", f"https://site{feed}.invalid/"
    if feed % 3:
        root = f'<rss version="2.0"><channel>{head}<link>{site}</link>{"".join(entries)}</channel></rss>'
    else:
        root = (
            f'<feed xmlns="http://www.w3.org/2005/Atom">{head}<link href="{site}"/>{"".join(entries)}</feed>'
        )
    return f'<?xml version="1.0" encoding="utf-8"?>{root}'.encode()


def write_feeds(folder, feeds):
    """Edition 1 has one new entry in each feed. Files that are already there are kept."""
    folder.mkdir(parents=True, exist_ok=True)
    for feed in range(feeds):
        if not (folder / f"{feed}-1.gz").exists():
            entries = [entry(feed, number) for number in range(ENTRIES, -1, -1)]
            for edition, listed in enumerate((entries[1:], entries[:-1])):
                body = document(feed, listed)
                (folder / f"{feed}-{edition}").write_bytes(body)
                (folder / f"{feed}-{edition}.gz").write_bytes(gzip.compress(body, 6))


class Server:
    tolerance = 0
    environment = None

    def __init__(self, process, feeds):
        self._process = process
        port = int(process.stdout.readline())
        self.urls = [f"http://{HOSTS[feed % len(HOSTS)]}:{port}/{feed}" for feed in range(feeds)]

    def publish(self, edition):
        print(edition, file=self._process.stdin, flush=True)
        self._process.stdout.readline()

    def stories(self, edition):
        return len(self.urls) * (ENTRIES + edition)


@contextmanager
def served(feeds, folder=None):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(folder or scratch)
        write_feeds(folder, feeds)
        command = [sys.executable, "-m", "tests.benchmarks.workload", folder]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
            yield Server(process, feeds)


async def _serve(folder):
    edition = "0"

    async def answer(reader, writer):
        try:
            while request := (await reader.readuntil(b"\r\n\r\n")).decode().lower():
                name = f"{int(request.split()[1][1:])}-{edition}"
                head, body = f'304 Not Modified\r\nETag: "{name}"', b""
                if f'if-none-match: "{name}"' not in request:
                    zipped = "gzip" in request
                    body = (folder / (name + ".gz" * zipped)).read_bytes()
                    head = f'200 OK\r\nETag: "{name}"\r\nContent-Length: {len(body)}'
                    head += "\r\nContent-Type: application/xml"
                    head += "\r\nContent-Encoding: gzip" * zipped
                await asyncio.sleep(DELAY)
                writer.write(f"HTTP/1.1 {head}\r\n\r\n".encode() + body)
        except (asyncio.IncompleteReadError, ConnectionError, ValueError):  # the last if it is no feed
            writer.close()

    with socket.create_server((HOSTS[0], 0)) as probe:
        port = probe.getsockname()[1]
    await asyncio.start_server(answer, HOSTS, port)
    print(port, flush=True)
    while edition := (await asyncio.to_thread(sys.stdin.readline)).strip():
        print(flush=True)


if __name__ == "__main__":
    asyncio.run(_serve(Path(sys.argv[1])))
