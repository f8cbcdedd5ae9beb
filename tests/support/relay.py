"""A real `towpath-relay` process on loopback. The methods block."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support.hubs import call
from tests.support.ports import free_port, wait_until_listening

COMMAND = [sys.executable, "-m", "towpath.relay"]


class RelayProcess:
    """`with RelayProcess(tmp_path) as relay: link = relay.invite()`. Restarts keep the port and the data.

    `options` go to `serve`. Behind a proxy, set `public_url` to the proxy's before starting.
    With `database`, the data is in PostgreSQL.
    """

    def __init__(self, folder, *options, allow_private=True, database=None):
        self.port = free_port()
        self.url = self.public_url = f"http://127.0.0.1:{self.port}"
        self.data = Path(folder, f"relay-{self.port}")
        self._place = ["--database", database] if database else ["--data", self.data]
        self.log = Path(folder, f"relay-{self.port}.log")
        self.options = [*options, *(["--allow-private-addresses"] if allow_private else [])]
        self.process = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.kill()

    def start(self, wait=True):
        places = [*self._place, "--listen", f"127.0.0.1:{self.port}", "--public-url", self.public_url]
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                [*COMMAND, "serve", *places, *self.options], stdout=log, stderr=log
            )
        if wait:
            self.wait_until_ready()

    def wait_until_ready(self):
        wait_until_listening(self.port, self.process)
        assert call(f"{self.url}/healthz").status == 200

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        """As a service manager would. Returns the exit status."""
        self.process.terminate()
        return self.process.wait(30)

    def restart(self):
        self.kill()
        self.start()

    def wipe(self):
        """Start again with an empty data folder, and readmit the tokens as an operator would."""
        tokens = [json.loads(line) for line in self.run("tokens", "--json").stdout.splitlines()]
        self.kill()
        shutil.rmtree(self.data)
        self.start()
        for token in tokens:
            if not token["revoked"]:
                self.run("readmit", token["name"], token["key"])

    def invite(self, name="reader"):
        """A pairing link."""
        return self.run("invite", name).stdout.strip()

    def run(self, *arguments, check=True):
        """Any other subcommand, such as `run("revoke", "reader")`."""
        command = [*COMMAND, *arguments, *self._place]
        return subprocess.run(command, capture_output=True, text=True, check=check, timeout=60)
