"""Debian's Apache, in the foreground, on loopback."""

import os
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.ports import free_port, wait_until_listening
from tests.support.programs import require

MODULES = ("mpm_event", "authz_core", "filter", "deflate", "brotli")


@contextmanager
def apache(directives):
    """Yields `http://127.0.0.1:PORT` and the folder that is served, which also has `access.log`."""
    program, port = require("apache2"), free_port()
    with tempfile.TemporaryDirectory(prefix="apache-") as name:
        folder = Path(name)
        folder.chmod(0o755)  # Apache refuses to serve as root.
        lines = [
            *(f"LoadModule {each}_module /usr/lib/apache2/modules/mod_{each}.so" for each in MODULES),
            *(["User nobody", "Group nogroup"] if os.geteuid() == 0 else []),
            f"Listen 127.0.0.1:{port}",
            "ServerName localhost",
            "PidFile apache.pid",
            "ErrorLog error.log",
            'CustomLog access.log "%>s %{ETag}o"',
            f"DocumentRoot {folder}",
            directives,
        ]
        (folder / "apache.conf").write_text("\n".join(lines) + "\n")
        with subprocess.Popen([program, "-X", "-d", folder, "-f", "apache.conf"]) as process:
            try:
                wait_until_listening(port, process)
                yield f"http://127.0.0.1:{port}", folder
            finally:
                process.kill()
