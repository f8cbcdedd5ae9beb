import json
import os
import signal
from contextlib import suppress
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.support.clock import START
from tests.support.feeds import item, opml, rss
from tests.support.publisher import behind_basic
from towpath.cli.main import towpath as command_line


def test_from_import_to_the_river(towpath, publisher, tmp_path):
    enclosure = '<enclosure url="http://a.test/a.mp3" type="audio/mpeg" length="9"/>'
    url = publisher.serve(
        "/", rss(item("A", START, text="<p>Hello<script>x</script></p>", extra=enclosure), item(""))
    )
    (tmp_path / "in.opml").write_bytes(opml(url, publisher.url("/lost"), "ftp://a.test/"))
    assert "2 added, 0 already there, 1 skipped" in towpath("import", tmp_path / "in.opml").stderr
    assert publisher.requests == []

    refreshed = towpath("refresh")
    assert (refreshed.stdout, "404" in refreshed.stderr, "2 new stories" in refreshed.stderr) == (
        "",
        True,
        True,
    )
    towpath("refresh")
    assert len(publisher.requests) == 2

    first, untitled = towpath.records("river", "--limit", "0")
    assert first == first | {
        "feed_url": url,
        "feed_title": "Harbour Notes",
        "title": "A",
        "link": "https://site.invalid/a",
        "published": "2026-06-10T12:00:00Z",
        "summary": "Hello",
        "content_html": "<p>Hello</p>",
        "enclosures": [
            {"url": "http://a.test/a.mp3", "media_type": "audio/mpeg", "size": 9, "seconds": None}
        ],
    }
    assert (untitled["title"], untitled["published"]) == (None, None)
    assert towpath.records("river", "--limit", "1") == towpath.records("river", "hello") == [first]
    lost, well = towpath.records("feeds")
    assert ("404" in lost["error"], well["error"], well["push"], well["next_check"][-1]) == (
        True,
        None,
        "none",
        "Z",
    )
    assert "The feed may have moved" in towpath("feeds").stdout


def test_add_export_and_remove(towpath, publisher):
    url = publisher.serve("/", rss(item("A")))
    towpath("add", url, "--folder", "News/Local")
    assert "Already" in towpath("add", url).stderr
    assert [feed["folder"] for feed in towpath.records("feeds")] == ["News/Local"]
    assert url in towpath("export").stdout
    towpath("remove", url)
    assert towpath.records("river") == towpath.records("feeds") == []
    assert "not subscribed" in towpath("remove", url, status=1).stderr


def test_a_password_in_an_address_is_never_printed(towpath, publisher):
    url = publisher.serve("/", behind_basic("ann", "sesame", rss(item("A"))), host="ann:sesame@127.0.0.1")
    runs = [
        towpath("add", url),
        towpath("feeds", "--json"),
        towpath("river", "--json"),
        towpath("remove", url),
    ]
    assert "no system keyring" in runs[0].stderr
    assert "sesame" not in "".join(run.stdout + run.stderr for run in runs)


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["import", "missing.opml"], 1, "No such file"),
        (["export", "no/such/folder.opml"], 1, "cannot be written"),
        (["add", "mailto:ann"], 1, "address"),
        (["refersh"], 2, "No such command"),
        (["river", "--limit", "-1"], 2, "--limit"),
    ],
)
def test_failures_name_their_cause(towpath, tmp_path, arguments, status, words):
    assert words in towpath(*arguments, status=status, cwd=tmp_path).stderr


def test_a_feed_cannot_steer_the_terminal(towpath, publisher):
    title = "Red\x1b[31m\x9b2J\u202e"
    feed = {
        "version": "https://jsonfeed.org/version/1",
        "title": title,
        "items": [{"id": "1", "title": title}],
    }
    runs = [
        towpath("add", publisher.serve("/", json.dumps(feed)), "--folder", title),
        towpath("river"),
        towpath("feeds"),
    ]
    printed = "".join(run.stdout + run.stderr for run in runs)
    assert "Red" in printed
    assert not set("\x1b\x9b\u202e") & set(printed)


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
def test_watch_prints_what_any_process_stores_and_ends_cleanly(towpath, publisher, tmp_path):
    towpath("add", publisher.serve("/before", rss(item("Before"))))
    with towpath.start("watch", "--json") as watch:
        watch.stderr.readline()
        towpath("add", publisher.serve("/added", rss(item("Added"))))
        assert json.loads(watch.stdout.readline())["title"] == "Added"
        (tmp_path / "in.opml").write_bytes(opml(publisher.serve("/imported", rss(item("Polled")))))
        towpath("import", tmp_path / "in.opml")
        assert json.loads(watch.stdout.readline())["title"] == "Polled"
        watch.send_signal(signal.SIGTERM)
        assert (*watch.communicate(), watch.returncode) == ("", "", 0)


def test_refresh_shows_a_bar_on_a_terminal(towpath, publisher):
    towpath("add", publisher.serve("/", rss()))
    towpath.environment["TERM"] = "xterm"
    screen, terminal = pytest.importorskip("pty").openpty()
    with towpath.start("refresh", "--force", stderr=terminal), os.fdopen(screen, "rb", 0) as shown:
        os.close(terminal)
        seen = b""
        with suppress(OSError):  # how Linux says that the other end has closed
            while chunk := shown.read(4096):
                seen += chunk
    assert b"Checking feeds" in seen
    assert b"1/1" in seen


def test_no_command_imports_qt_or_the_parsers(towpath):
    towpath.environment["PYTHONPROFILEIMPORTTIME"] = "1"
    imported = {line.rpartition("|")[2].strip() for line in towpath("river").stderr.splitlines()}
    assert "towpath.library.library" in imported
    assert not imported & {"PySide6", "feedparser", "lxml", "httpx", "PIL"}


@pytest.mark.parametrize("offered", [None, "list.opml", "feed://a.test/rss"])
def test_anything_else_opens_the_window(offered):
    opened = []
    arguments = ["--profile", "here", *filter(None, [offered])]
    result = CliRunner().invoke(command_line, arguments, obj=lambda *given: opened.append(given) or 0)
    assert (result.exit_code, opened) == (0, [(Path("here"), offered, False)])
