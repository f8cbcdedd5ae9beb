"""The real `towpath` program, as a process."""

import json
import os
import subprocess
import sys


class Towpath:
    def __init__(self, profile):
        self.profile = profile
        self.command = [sys.executable, "-m", "towpath", "--profile", str(profile)]
        self.environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}

    def __call__(self, *arguments, status=0, **options):
        done = subprocess.run(
            [*self.command, *arguments],
            capture_output=True,
            text=True,
            env=self.environment,
            input="",
            **options,
        )
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    def records(self, *arguments):
        return [json.loads(line) for line in self(*arguments, "--json").stdout.splitlines()]

    def start(self, *arguments, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        return subprocess.Popen([*self.command, *arguments], text=True, env=self.environment, **pipes)
