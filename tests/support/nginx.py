"""Debian's nginx, in the foreground, on loopback."""

import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.ports import free_port, wait_until_listening
from tests.support.programs import require


@contextmanager
def nginx(server_block, port=None, beside="", modules=()):
    """Serve the directives of one `server { }`, less its `listen`. Yields `http://127.0.0.1:PORT`.

    `beside` goes next to that block, as an `upstream` has to. `modules` are the paths of those to load.
    """
    program, port = require("nginx"), port or free_port()
    with tempfile.TemporaryDirectory(prefix="nginx-") as folder:
        uses = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        temporary = "".join(f"{use}_temp_path {use};" for use in uses)
        configuration = Path(folder, "nginx.conf")
        loaded = "".join(f"load_module {module};" for module in modules)
        configuration.write_text(
            f"{loaded} daemon off; master_process off; pid nginx.pid; events {{}}\n"
            f"http {{ access_log off; {temporary} {beside}\n"
            f"server {{ listen 127.0.0.1:{port};\n{server_block}\n}} }}\n"
        )
        with subprocess.Popen([program, "-p", folder, "-c", configuration, "-e", "stderr"]) as process:
            try:
                wait_until_listening(port, process)
                yield f"http://127.0.0.1:{port}"
            finally:
                process.kill()
