"""The built packages, from the folder that TOWPATH_PACKAGES names, as a user meets them."""

import multiprocessing.resource_tracker
import multiprocessing.spawn
import os
import pkgutil
import shutil
import signal
import sqlite3
import subprocess
import sys
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

import towpath
from tests.relay.desktop import feed, wait_for
from tests.support.feeds import item, opml, rss
from tests.support.hubs import Hub
from tests.support.processes import children_of, is_running
from tests.support.programs import require
from tests.support.relay import RelayProcess

pytestmark = [
    pytest.mark.skipif(
        not os.environ.get("TOWPATH_PACKAGES"),
        reason="build with `packaging/dev.py bundle` on Linux, then set TOWPATH_PACKAGES=dist",
    ),
]
ROOT = Path(__file__).resolve().parents[2]
WINDOW = "^Towpath$"


def package(ending):
    (file,) = Path(os.environ["TOWPATH_PACKAGES"]).resolve().glob(f"towpath?{towpath.__version__}?*{ending}")
    return file


def output(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def usr(tmp_path_factory):
    """What the .deb puts under /usr."""
    root = tmp_path_factory.mktemp("deb")
    output(require("dpkg-deb"), "--extract", package(".deb"), root)
    yield root / "usr"
    shutil.rmtree(root)


def test_each_is_at_most_80_mb():
    assert max(package(ending).stat().st_size for ending in (".deb", ".tar.gz")) <= 80_000_000


def test_the_desktop_files_are_valid(usr):
    assert (
        output(require("desktop-file-validate"), usr / "share/applications/org.example.Towpath.desktop") == ""
    )
    output(require("appstreamcli"), "validate-tree", "--no-net", usr.parent)


def test_the_deb_can_be_installed_here():
    output(require("apt-get"), "install", "--simulate", "--no-install-recommends", package(".deb"))


def test_the_licences_come_with_it(usr):
    notices = (usr / "share/doc/towpath/copyright").read_text()
    for words in (
        "GNU LESSER GENERAL PUBLIC LICENSE",
        "\nInter\n",
        "\nfeedparser ",
        "\nlibssl",
        "\nPython 3",
    ):
        assert words in notices


def test_both_display_plugins_find_their_libraries(usr):
    inside = usr / "lib/towpath/_internal"
    plugins = [
        file for name in ("xcb", "wayland", "xdg-shell") for file in inside.rglob(f"plugins/*/*{name}*.so")
    ]
    assert len(plugins) >= 3
    for plugin in plugins:
        assert "not found" not in output(require("ldd"), plugin, env={"LD_LIBRARY_PATH": str(inside)})


def test_the_archive_runs_where_it_is_unpacked(tmp_path):
    with tarfile.open(package(".tar.gz")) as archive:
        archive.extractall(tmp_path / "My programs", filter="tar")
    program = tmp_path / "My programs/towpath/towpath"
    alone = {"HOME": str(tmp_path), "PATH": "/nowhere", "QT_QPA_PLATFORM": "offscreen"}
    output(sys.executable, ROOT / "packaging/smoke.py", program, env=alone)
    output(program, "desktop-install", env=alone)
    assert (
        f'Exec="{program}" %u'
        in (tmp_path / ".local/share/applications/org.example.Towpath.desktop").read_text()
    )
    del alone["QT_QPA_PLATFORM"]
    assert "no display" in subprocess.run([program], env=alone, capture_output=True, text=True).stderr
    shutil.rmtree(tmp_path / "My programs")


LAZY_PARTS = """
import importlib, io, os, ssl, sys
assert sys.frozen and "PySide6" not in sys.modules
for name in modules:
    importlib.import_module(name)

import keyring.backend, socksio, w3lib.encoding, brotli, rich.progress
keyring.backend.get_all_keyring()
assert "keyring.backends.SecretService" in sys.modules and "secretstorage" in sys.modules

from PIL import Image
for kind in ("JPEG", "PNG", "WEBP", "AVIF", "ICO"):
    Image.new("RGB", (32, 32)).save(file := io.BytesIO(), kind)
    Image.open(file).load()

import ijson, markdownify
assert markdownify.markdownify("<b>Lock</b>") == "**Lock**" and ijson.backend == "yajl2_c"

import trafilatura
page = "<html><body><p class='date'>3. März 2024</p><article>" + "<p>The bridge turns again.</p>" * 30
assert "The bridge turns" in trafilatura.extract(page, output_format="html", with_metadata=True)
assert "Brief" in trafilatura.extract("<html><body><div>Brief words.</div></body></html>")

# As on a distribution that keeps its certificates elsewhere than the one that built this.
os.environ.update(SSL_CERT_FILE="/nowhere", SSL_CERT_DIR="/nowhere")
import truststore
tls = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
assert tls.wrap_bio(ssl.MemoryBIO(), ssl.MemoryBIO(), server_hostname="a.invalid").context.get_ca_certs()

assert "Grüße".encode("cp1252") and "日本".encode("shift_jis") and "bücher.example".encode("idna")
"""


def test_what_is_imported_late_is_there(usr, monkeypatch):
    """This runs in a worker of the bundle's, which is told nothing of this Python's folders."""
    names = [each.name for each in pkgutil.walk_packages(towpath.__path__, "towpath.")]
    modules = [name for name in names if not name.startswith("towpath.relay")]
    multiprocessing.resource_tracker.ensure_running()
    monkeypatch.delenv("PYTHON_KEYRING_BACKEND")
    monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", f"unix:path={usr}/no-bus")
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(sys, "executable", str(usr / "bin/towpath"))
    monkeypatch.setattr(multiprocessing.spawn, "get_executable", lambda: os.fsencode(sys.executable))
    monkeypatch.setattr(multiprocessing.spawn, "get_preparation_data", lambda name: {})
    worker = multiprocessing.get_context("spawn").Process(
        target=exec, args=(LAZY_PARTS, {"modules": modules})
    )
    worker.start()
    worker.join()
    assert worker.exitcode == 0


def test_a_day_on_a_real_desktop(usr, tmp_path):
    from tests.support.desktop_session import desktop_session, wait_for_value

    with desktop_session(tmp_path) as session, closing(Hub()) as hub, RelayProcess(tmp_path) as relay:
        session.start_tray()
        session.start_dunst()
        browser = tmp_path / "bin/xdg-open"
        browser.parent.mkdir()
        browser.write_text(f'#!/bin/sh\n{{ export -p; echo "opened $1"; }} > {tmp_path}/browser.txt\n')
        browser.chmod(0o755)
        no_python = session.environment | {"PATH": f"{usr}/bin:{browser.parent}"}
        data = session.home / ".local/share/towpath"

        def launch(offered):
            command = [
                require("gio"),
                "launch",
                usr / "share/applications/org.example.Towpath.desktop",
                offered,
            ]
            subprocess.run(command, env=no_python, check=True)

        def stored(query):
            with closing(sqlite3.connect(data / "library.sqlite")) as db:
                return db.execute(query).fetchall()

        def newest_shown():
            return stored("SELECT value FROM settings WHERE name = 'marks.newest_shown'")

        topic = hub.serve("/feed", feed(hub, hub.url("/feed"), item("Old news")))
        (tmp_path / "my feeds.opml").write_bytes(opml(topic))
        output(usr / "bin/towpath", "relay", "connect", relay.invite(), env=no_python)

        launch(tmp_path / "my feeds.opml")
        pid = int(session.run("xdotool", "getwindowpid", wait_for_value(lambda: session.windows(WINDOW))[0]))
        session.callback(lambda: is_running(pid) and os.kill(pid, signal.SIGKILL))
        wait_for(lambda: session.windows("^Import"))
        wait_for(lambda: not session.click_last_button("^Import"))  # "Import 1 feed", and then "Done"
        shown = wait_for_value(newest_shown)  # the river has filled, on the screen
        wait_for(lambda: '"live"' in output(usr / "bin/towpath", "feeds", "--json", env=no_python))

        session.press(WINDOW, "alt+F4")
        wait_for(lambda: not session.windows(WINDOW))
        assert [title for title, _body in wait_for_value(session.history)] == ["Towpath is still running"]

        assert (
            hub.push(topic, feed(hub, topic, item("Locks & Vec<u8>", link="https://site.invalid/a"))) == 200
        )
        wait_for(session.notifications_showing)
        assert newest_shown() == shown and not stored("SELECT 1 FROM stories WHERE seen")
        session.click_notification()
        wait_for(lambda: stored("SELECT title FROM stories WHERE opened") == [("Locks & Vec<u8>",)])
        assert session.history()[1:] == [("Harbour Notes", "Locks &amp; Vec&lt;u8&gt;")]

        session.press(WINDOW, "o")
        seen_by_browser = tmp_path / "browser.txt"
        wait_for(lambda: seen_by_browser.exists() and "site.invalid/a" in seen_by_browser.read_text())
        assert "lib/towpath" not in seen_by_browser.read_text() and "_PYI" not in seen_by_browser.read_text()

        launch(hub.serve("/other", rss(item("Other"))).replace("http:", "feed:http:"))
        wait_for(lambda: hub.asked("/other") and session.windows("^Add"))
        assert len(session.windows(WINDOW)) == 1

        family = [pid, *children_of(pid)]
        os.kill(pid, signal.SIGTERM)
        wait_for(lambda: not any(map(is_running, family)))
        assert "ERROR" not in (data / "logs/towpath.log").read_text()
