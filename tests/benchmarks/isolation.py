"""A network namespace with only loopback, for benchmarks whose feeds name real hosts. Linux only."""

import json
import os
import subprocess
import sys

from tests.support.programs import require


def isolated(*command):
    """The command, to be run in a new namespace. It keeps its user, since PostgreSQL refuses to be root."""
    as_user = ["--map-current-user", "--keep-caps"] if os.geteuid() else []
    script = f'{require("ip")} link set lo up && exec "$@"'
    return [require("unshare"), "--net", *as_user, "sh", "-c", script, "sh", *command]


def is_isolated():
    listed = subprocess.check_output([require("ip"), "-json", "link", "show", "up"])
    return [each["ifname"] for each in json.loads(listed) if each] == ["lo"]


def restart_isolated():
    """Replace this process with the same command in a new namespace, unless it already has only loopback."""
    if not is_isolated():
        command = isolated(sys.executable, *sys.orig_argv[1:])
        os.execv(command[0], command)
