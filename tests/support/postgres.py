"""Debian's PostgreSQL, as a cluster of the test's own in a temporary folder. The methods block."""

import os
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import psycopg

from tests.support.ports import free_port
from tests.support.programs import require


def _program(name):
    """Debian keeps the server's programs off the path."""
    installed = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    return require(str(installed[-1]) if installed else name)


class Cluster:
    """`with Cluster() as cluster: ...`, at `cluster.url`. Only `durable` ones sync to disk."""

    def __init__(self, durable=False):
        self._initdb, self._postgres = _program("initdb"), _program("postgres")
        self._port, self._durable = free_port(), durable
        self.url = f"postgresql://relay@127.0.0.1:{self._port}/postgres"
        self.process = None
        # The server refuses to run as root.
        self._as_user = {"user": "postgres", "group": "postgres"} if os.geteuid() == 0 else {}

    def __enter__(self):
        self._folder = tempfile.mkdtemp(prefix="postgres-")
        if self._as_user:
            shutil.chown(self._folder, **self._as_user)
        command = [
            self._initdb,
            "-D",
            "data",
            "-U",
            "relay",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "--no-locale",
            "-N",
        ]
        subprocess.run(command, cwd=self._folder, check=True, capture_output=True, **self._as_user)
        self.start()
        return self

    def __exit__(self, *error):
        self.crash()
        shutil.rmtree(self._folder)

    def start(self):
        settings = ["listen_addresses=127.0.0.1", "unix_socket_directories=", f"fsync={self._durable}"]
        self.process = subprocess.Popen(
            [self._postgres, "-D", "data", "-p", str(self._port), *(f"--{each}" for each in settings)],
            cwd=self._folder,
            stderr=subprocess.DEVNULL,
            **self._as_user,
        )
        deadline = time.monotonic() + 60
        while True:
            try:
                return self.run("SELECT 1")
            except psycopg.OperationalError:
                assert self.process.poll() is None and time.monotonic() < deadline, "PostgreSQL did not start"
                time.sleep(0.02)

    def crash(self):
        """An immediate shutdown, from which the next start has to recover."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()

    def run(self, statement):
        with psycopg.connect(self.url, autocommit=True) as connection:
            connection.execute(statement)

    def emptied(self):
        """The address of the one database. Emptying it is far quicker than making another."""
        self.run("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        return self.url
