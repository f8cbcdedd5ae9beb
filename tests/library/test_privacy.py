"""A feed's privacy setting: who may set it, and what it survives."""

import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from tests.support.commands import Towpath
from tests.support.feeds import item, rss
from tests.support.imports import import_file
from tests.support.libraries import follow
from towpath.logic.privacy.secret_feeds import privacy_after_move, why_secret
from towpath.model.errors import ErrorKind
from towpath.model.feeds import Feed, FeedKind, Privacy, Secrecy
from towpath.store import feed_merges
from towpath.store.db.migrations import migrate
from towpath.store.feeds import feeds
from towpath.store.schema import MIGRATIONS

AUTOMATIC, PRIVATE, PUBLIC = Privacy


@pytest.mark.parametrize(
    ("facts", "secrecy"),
    [
        ({}, None),
        ({"key_in_links": True}, None),
        ({"login": "ann"}, Secrecy.PASSWORD),
        ({"error_kind": ErrorKind.NEEDS_PASSWORD}, Secrecy.PASSWORD),
        ({"kind": FeedKind.FIREHOSE}, Secrecy.FIREHOSE),
        ({"on_private_network": True}, Secrecy.PRIVATE_NETWORK),
    ],
)
def test_public_overrules_only_what_looks_like_a_key(facts, secrecy):
    feed = replace(Feed(1, "https://a.test/?token=abc", privacy=PUBLIC), **facts)
    assert why_secret(feed, to_private_network=False) is secrecy


@pytest.mark.parametrize(
    ("before", "new_url", "after"),
    [
        (PUBLIC, "https://b.test/rss?key=abcdef", PUBLIC),
        (PUBLIC, "https://a.test/?key=other", AUTOMATIC),
        (PUBLIC, "https://a.test/", AUTOMATIC),
        (PRIVATE, "https://a.test/", PRIVATE),
        (AUTOMATIC, "https://a.test/", AUTOMATIC),
        (AUTOMATIC, "https://b.test/?key=abcdef", AUTOMATIC),
        (AUTOMATIC, "https://a.test/feeds/abcdef", PRIVATE),
    ],
)
def test_a_move_never_reveals_a_key(before, new_url, after):
    assert privacy_after_move(before, "http://a.test/?key=abcdef", new_url) is after


async def test_public_is_not_said_of_a_new_address(library, publisher):
    feed = await follow(library, publisher.serve("/?key=one", rss(item("A"))))
    await library.subscriptions.configure([feed.id], privacy=PUBLIC)
    [found] = await library.discovery.find(publisher.serve("/?key=two", rss(item("A"))))
    assert (await library.discovery.replace(feed.id, found)).feed.privacy is AUTOMATIC


@pytest.mark.parametrize(("way", "expected"), [("file", PUBLIC), ("web", AUTOMATIC), ("list", AUTOMATIC)])
async def test_only_the_users_own_file_can_call_a_feed_public(
    library, open_library, publisher, tmp_path, way, expected
):
    urls = [publisher.serve(f"/{each}?key=abc", rss(item("A"))) for each in Privacy]
    for url, privacy in zip(urls, Privacy, strict=True):
        await library.subscriptions.configure([(await follow(library, url)).id], privacy=privacy)
    await library.opml.export_to(file := tmp_path / "list.opml")
    other, served = await open_library("other"), publisher.serve("/list.opml", file.read_bytes())
    if way == "list":
        await other.reading_lists.follow(served, ())
    else:
        await import_file(other, file if way == "file" else served)
    assert [(await other.subscriptions.at(url)).privacy for url in urls] == [AUTOMATIC, PRIVATE, expected]


@pytest.fixture
def upgraded():
    """A library of format 1, upgraded. Its second feed was marked private, and then unsubscribed."""
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as db:
        db.row_factory = sqlite3.Row
        migrate(db, MIGRATIONS[:1])
        db.executemany(
            "INSERT INTO feeds (url, withheld, removed_at, trusted, added_at) VALUES (?, ?, ?, 1, 0)",
            [("http://a.test/", 0, None), ("http://b.test/", 1, 5), ("http://c.test/", 1, None)],
        )
        migrate(db, MIGRATIONS)
        yield db


def test_the_upgrade_keeps_the_private_mark(upgraded):
    assert [feed.privacy for feed in feeds.all_feeds(upgraded)] == [AUTOMATIC, PRIVATE]


@pytest.mark.parametrize("other_id", [2, 3])
def test_a_merge_keeps_the_private_mark(upgraded, other_id):
    feed_merges.absorb(upgraded, 1, other_id)
    assert feeds.by_id(upgraded, 1).privacy is PRIVATE


def test_the_commands(tmp_path, publisher):
    towpath, url = Towpath(tmp_path), publisher.serve("/?key=abc", rss(item("A")))

    def after(*arguments):
        towpath(*arguments)
        [record] = towpath.records("feeds")
        return record["privacy"], record["private"], record["secret_because"]

    assert after("add", url, "--public") == ("public", False, None)
    assert after("set", url, "--private") == ("private", True, "marked-private")
    assert after("set", url, "--no-private") == ("automatic", False, "key-in-url")
    assert "cannot go together" in towpath("set", url, "--private", "--public", status=2).stderr
