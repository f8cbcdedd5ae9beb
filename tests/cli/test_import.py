"""`towpath import`, on the files that real programs wrote."""

import asyncio
import json
import signal
import subprocess
import sys

import pytest

from tests.support.feeds import item, opml, rss
from tests.support.imports import archive, import_file, kept, own_export
from tests.support.libraries import stories
from tests.support.shared import EXPORTS, REPORTED, needs_exports, reported
from tests.support.stores import assert_sound
from towpath.model.documents import ListedFeed, OpmlList
from towpath.model.imports import StoryCounts
from towpath.model.stories import View
from towpath.net.ssrf_guard import Address

CANAL = "http://127.0.0.1:8100/canal.xml"
STARRED = View(starred=True)


def canal():
    """The feed that the programs read, with other text, and without the dates that some of them changed."""
    return rss(
        *(
            item(
                f"Canal guid {n}",
                link=f"http://127.0.0.1:8100/canal/{n}?utm_source=rss&p=1",
                text=f"Text {n}!",
            )
            for n in range(6)
        )
    )


@needs_exports
@pytest.mark.parametrize(
    ("name", "feeds", "found", "seen", "starred"),
    [
        ("freshrss-export.zip", 1, 6, 3, 2),
        ("liferea.db", 1, 6, 1, 1),
        ("liferea-feedlist.opml", 1, 0, 0, 0),
        ("miniflux-starred.json", 0, 1, 0, 1),
        ("newsboat-cache.db", 1, 6, 1, 1),
        ("newsboat-urls", 1, 0, 0, 0),
        ("quiterss-feeds.db", 1, 6, 1, 1),
        ("rssguard-database.db", 1, 6, 2, 2),
    ],
)
async def test_a_real_export(towpath, open_library, publisher, name, feeds, found, seen, starred):
    (record,) = towpath.records("import", EXPORTS / name, "--star-flag", "s")
    stored = record["stored"]
    assert [stored[key] for key in ("feeds", "stories", "seen", "starred")] == [feeds, found, seen, starred]

    async def to_publisher(host, port):
        return [Address("127.0.0.1", on_private_network=True, port=publisher.port)]

    library = await open_library(resolver=to_publisher, clock=None)
    again = await import_file(library, EXPORTS / name, star_flags="s")
    assert (again.feeds.added, again.added, again.already_there) == (0, StoryCounts(), found)

    if name.startswith("rssguard"):
        return  # its account was a synced one, so it has the site's URL in place of the feed's
    publisher.serve("/canal.xml", canal())
    await library.opml.subscribe(OpmlList((ListedFeed(CANAL),)))
    await library.poller.refresh(force=True)
    stars = await stories(library, STARRED)
    assert len(stars) == starred and all(story.title.startswith("Canal guid") for story in stars)
    assert len(await stories(library, View(feed_id=(await library.subscriptions.at(CANAL)).id))) == 6


@pytest.mark.parametrize("case", reported("import"))
async def test_a_reported_list(towpath, open_library, case):
    expected = case["expect"]
    done = towpath("import", REPORTED / case["files"][0])
    assert f"{expected['items']} added" in done.stderr

    feeds = await (await open_library()).subscriptions.all()
    assert sorted(feed.url for feed in feeds) == sorted(expected.get("links", (feed.url for feed in feeds)))
    assert [feed.title for feed in feeds] == expected.get("titles", [feed.title for feed in feeds])


@needs_exports
def test_flags_become_labels_unless_they_are_said_to_be_stars(towpath):
    assert "--star-flag" in towpath("import", EXPORTS / "newsboat-cache.db").stderr
    assert [(each["labels"], each["starred"]) for each in towpath.records("river") if each["labels"]] == [
        (["Flag s"], False)
    ]


def test_a_dry_run_says_what_it_found_and_stores_nothing(towpath, tmp_path):
    file = archive(tmp_path / "a.zip", own_export(kept("One", note="Mine")), feeds=["https://a.invalid/feed"])
    done = towpath("import", file, "--dry-run", "--json")

    assert "1 feed, 1 story, 1 starred, 1 with a note" in done.stderr
    assert (json.loads(done.stdout)["found"]["noted"], towpath.records("feeds")) == (1, [])


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no /dev/stdin")
def test_a_list_can_be_piped(towpath):
    with towpath.start("import", "/dev/stdin", stdin=subprocess.PIPE) as process:
        _output, messages = process.communicate(opml("https://a.invalid/feed").decode())
    assert "1 added" in messages


KILLED_BEFORE_COMMIT = """
import os, runpy, signal
from towpath.library.imports import pending

def store_and_die(*arguments, store=pending.store_stories):
    store(*arguments)
    os.kill(os.getpid(), signal.SIGKILL)

pending.store_stories = store_and_die
runpy.run_module("towpath", run_name="__main__")
"""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGKILL")
async def test_a_kill_leaves_neither_feeds_nor_stories(towpath, open_library, tmp_path):
    feed = "https://a.invalid/feed"
    file = archive(tmp_path / "a.zip", own_export(kept("One", feed=feed)), feeds=[feed])
    command = [sys.executable, "-c", KILLED_BEFORE_COMMIT, "--profile", towpath.profile, "import", file]
    killed = await asyncio.to_thread(subprocess.run, command, capture_output=True)
    assert killed.returncode == -signal.SIGKILL

    library = await open_library()
    assert (await library.subscriptions.all(), await library.stories.last_stored()) == ([], 0)
    assert_sound(library.profile.database)
    assert list(library.profile.run.glob("import-*"))
    await library.tidy()
    assert list(library.profile.run.glob("import-*")) == []
