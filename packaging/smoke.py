"""Tries an installed Towpath on any system: its commands, a worker, and its window.

usage: python packaging/smoke.py PROGRAM [PROGRAM_FOR_THE_WINDOW]
"""

import json
import subprocess
import sys
import tempfile
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

FEED = '<rss version="2.0"><channel><title>Locks</title><item><title>{0}</title></item></channel></rss>'
SECONDS = 60


def smoke(program: str, window_program: str, folder: Path, site: str) -> None:
    profile = ["--profile", str(folder / "profile")]

    def run(*arguments: str) -> str:
        return subprocess.check_output([program, *profile, *arguments], text=True, timeout=SECONDS)

    def titles() -> set[str]:
        return {json.loads(line)["title"] for line in run("river", "--json").splitlines()}

    for name in ("first", "second"):
        (folder / f"{name}.xml").write_text(FEED.format(name))
    run("add", f"{site}/first.xml")
    assert titles() == {"first"}, "the command line did not fetch a feed"

    (folder / "list.opml").write_text(f'<opml><body><outline xmlUrl="{site}/second.xml"/></body></opml>')
    run("import", str(folder / "list.opml"))
    with subprocess.Popen([window_program, *profile]) as window:
        try:
            deadline = time.monotonic() + SECONDS
            while "second" not in titles():
                assert window.poll() is None, "the window ended"
                assert time.monotonic() < deadline, "the window did not fetch a feed"
            subprocess.run([window_program, *profile, folder / "list.opml"], check=True, timeout=SECONDS)
            assert window.poll() is None, "the window ended when a second launch came"
        finally:
            window.kill()
    log = (folder / "profile/logs/towpath.log").read_text(encoding="utf-8")
    assert " ERROR " not in log, log


def main(programs: list[str]) -> None:
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server,
    ):
        threading.Thread(target=server.serve_forever, daemon=True).start()
        smoke(programs[0], programs[-1], Path(folder), f"http://127.0.0.1:{server.server_port}")
        server.shutdown()
    print("It works.")


if __name__ == "__main__":
    main(sys.argv[1:] or sys.exit(__doc__))
