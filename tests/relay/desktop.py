"""The real `towpath` command as the relay's client. The methods block."""

import json
import subprocess
import sys
import threading
import time

from tests.support import feeds


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.005)


def feed(hub, topic, *items):
    return feeds.rss(*items, head=feeds.link("hub", hub.address) + feeds.link("self", topic))


class Desktop:
    def __init__(self, folder):
        self._command = [sys.executable, "-m", "towpath", "--profile", folder / "profile"]
        self._watch = self._listener = None
        self.printed = {}  # title -> when `watch` printed it, by time.perf_counter

    def __enter__(self):
        return self

    def __exit__(self, *error):
        if self._watch:
            self.kill()

    def run(self, *arguments):
        result = subprocess.run([*self._command, *arguments], capture_output=True, text=True, timeout=60)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def stored(self):
        return [
            json.loads(line)["title"] for line in self.run("river", "--limit", "0", "--json").splitlines()
        ]

    def push_states(self):
        return [json.loads(line)["push"] for line in self.run("feeds", "--json").splitlines()]

    def watch(self):
        self._watch = subprocess.Popen([*self._command, "watch", "--json"], stdout=subprocess.PIPE)
        self._listener = threading.Thread(target=self._listen, args=(self._watch.stdout,), daemon=True)
        self._listener.start()

    def follow(self, relay, topic):
        """Pair, subscribe and watch, until the feed is live."""
        self.run("relay", "connect", relay.invite())
        self.run("add", topic)
        self.watch()
        wait_for(lambda: self.push_states() == ["live"])

    def kill(self):
        self._watch.kill()
        self._watch.wait()
        self._listener.join(30)
        # Its parsing workers share the pipe, which therefore ends only when they have gone too.
        assert not self._listener.is_alive(), "a worker outlived the app"

    def _listen(self, lines):
        with lines:
            for line in lines:
                now = time.perf_counter()
                if line.endswith(b"\n"):
                    self.printed[json.loads(line)["title"]] = now
