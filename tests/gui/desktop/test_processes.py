"""The whole program: starting twice, and ending."""

import subprocess
import sys
from contextlib import ExitStack

import pytest

from tests.relay.desktop import wait_for
from tests.support.commands import Towpath
from tests.support.feeds import item, opml, rss
from tests.support.processes import children_of, is_running

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="looks at /proc")


@pytest.fixture
def towpath(tmp_path):
    return Towpath(tmp_path / "profile")


@pytest.fixture
def start(towpath):
    def start(*arguments):
        process = started.enter_context(towpath.start(*arguments))
        started.callback(process.kill)
        return process

    with ExitStack() as started:
        yield start


def test_of_launches_at_the_same_moment_one_stays_and_has_every_argument(start, publisher):
    paths = ["/a", "/b", "/c"]
    launches = [start("feed:" + publisher.serve(path, rss(item(path)))) for path in paths]
    wait_for(lambda: all(map(publisher.asked, paths)))
    wait_for(lambda: [each.poll() for each in launches].count(0) == 2)
    assert [each.poll() for each in launches].count(None) == 1


def test_a_kill_leaves_no_worker_and_nothing_in_the_way(start, towpath, publisher, tmp_path):
    (tmp_path / "list.opml").write_bytes(opml(publisher.serve("/feed", rss(item("One")))))
    towpath("import", tmp_path / "list.opml")
    first = start()
    wait_for(lambda: towpath.records("river"))
    workers = children_of(first.pid)
    assert workers
    first.kill()
    wait_for(lambda: not any(map(is_running, workers)))

    second = start(publisher.serve("/other", rss(item("Two"))))
    wait_for(lambda: publisher.asked("/other"))
    assert second.poll() is None


ENDLESS_LOOK_UP = """
import socket, threading
from towpath.__main__ import main

def look_up(host, port, *arguments, flags=0, **options):
    if flags & socket.AI_NUMERICHOST:
        raise socket.gaierror
    print("looking", flush=True)
    threading.Event().wait()

socket.getaddrinfo = look_up
main()
"""


def test_a_name_look_up_that_never_returns_does_not_keep_it_alive(towpath):
    command = [sys.executable, "-c", ENDLESS_LOOK_UP, "--profile", towpath.profile, "https://slow.invalid/"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "looking\n"
            process.terminate()
            assert process.wait(30) == 0
        finally:
            process.kill()
