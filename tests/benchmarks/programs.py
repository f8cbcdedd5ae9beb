"""Towpath and its peers, ready to refresh some feeds. The peers fetch 32 at once."""

import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

import psycopg

from tests.benchmarks import measuring
from tests.support.feeds import opml
from tests.support.postgres import Cluster

WORKERS = 32
# reader 3.26 sends requests in a way that skips requests' own reading of REQUESTS_CA_BUNDLE.
READER_OPENING = """
import os, sys, reader, requests.adapters
if bundle := os.environ.get("REQUESTS_CA_BUNDLE"):
    requests.adapters.DEFAULT_CA_BUNDLE_PATH = bundle
r = reader.make_reader(sys.argv[1])
"""


class Program(ExitStack):
    """Inside `with`, call `subscribe` once, and then run `refresh_command()` for each round."""

    def __init__(self, options):
        super().__init__()
        self.options = options

    def subscribe(self, urls):
        """Make a new library of these feeds, without fetching them."""
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self._subscribe(urls)

    def disk_bytes(self):
        return measuring.disk_bytes(self.folder)


class Towpath(Program):
    def is_installed(self):
        return True

    def _subscribe(self, urls):
        with tempfile.NamedTemporaryFile() as listed:
            listed.write(opml(*urls))
            listed.flush()
            measuring.run(self._command("import", listed.name))

    def refresh_command(self):
        return self._command("refresh", "--force")

    def stories(self):
        with closing(sqlite3.connect(self.folder / "library.sqlite")) as db:
            return db.execute("SELECT count(*) FROM stories").fetchone()[0]

    def _command(self, *arguments):
        return [sys.executable, "-m", "towpath", "--profile", self.folder, *arguments]


class Sfeed(Program):
    def is_installed(self):
        return shutil.which("sfeed_update")

    def _subscribe(self, urls):
        lines = "".join(f"feed {number} {url}\n" for number, url in enumerate(urls))
        settings = f"maxjobs={WORKERS}\nsfeedpath={self.folder / 'feeds'}\n"
        (self.folder / "sfeedrc").write_text(f"{settings}feeds() {{\n{lines}}}\n")

    def refresh_command(self):
        return ["sfeed_update", self.folder / "sfeedrc"]

    def stories(self):
        return sum(file.read_bytes().count(b"\n") for file in (self.folder / "feeds").iterdir())


class Reader(Program):
    def is_installed(self):
        trial = subprocess.run([self.options.reader_python, "-c", "import reader"], capture_output=True)
        return trial.returncode == 0

    def _subscribe(self, urls):
        command = self._command("[r.add_feed(url) for url in sys.stdin.read().split()]")
        subprocess.run(command, input=" ".join(urls), text=True, check=True)

    def refresh_command(self):
        return self._command(f"r.update_feeds(scheduled=False, workers={WORKERS}); r.update_search()")

    def stories(self):
        return int(subprocess.check_output(self._command("print(r.get_entry_counts().total)")))

    def _command(self, code):
        return [self.options.reader_python, "-c", READER_OPENING + code, self.folder / "db"]


class Miniflux(Program):
    def is_installed(self):
        return shutil.which("miniflux")

    def _subscribe(self, urls):
        self._cluster = self.enter_context(Cluster(durable=True))
        settings = {
            "DATABASE_URL": f"{self._cluster.url}?sslmode=disable",
            "WORKER_POOL_SIZE": WORKERS,
            "BATCH_SIZE": len(urls),
            "FETCHER_ALLOW_PRIVATE_NETWORKS": 1,
        }
        self._command = ["env", *(f"{name}={value}" for name, value in settings.items()), "miniflux"]
        measuring.run([*self._command, "-migrate"])
        admin = {"CREATE_ADMIN": "1", "ADMIN_USERNAME": "admin", "ADMIN_PASSWORD": "test-only"}
        measuring.run([*self._command, "-refresh-feeds"], environment=admin)
        # Given a site, Miniflux would also look for its icon, which the other commands do not.
        self._sql(
            """INSERT INTO feeds (user_id, category_id, title, feed_url, site_url)
               SELECT user_id, id, url, url, '' FROM categories, unnest(%s::text[]) AS url""",
            urls,
        )

    def refresh_command(self):
        self._sql("UPDATE feeds SET next_check_at = now() - interval '1 hour'")  # It checks only what is due.
        return [*self._command, "-refresh-feeds"]

    def stories(self):
        return self._sql("SELECT count(*) FROM entries")

    def disk_bytes(self):
        return self._sql("SELECT pg_database_size(current_database())")

    def _sql(self, statement, *values):
        with psycopg.connect(self._cluster.url, autocommit=True) as connection:
            cursor = connection.execute(statement, values or None)
            return cursor.fetchone()[0] if cursor.description else None


PROGRAMS = {each.__name__.lower(): each for each in (Towpath, Sfeed, Reader, Miniflux)}
