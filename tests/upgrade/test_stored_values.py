"""Values stored outside plain columns, as format 1 spelled them. Renaming a field must not change them."""

import json
import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import timedelta

import pytest

from towpath.intake.push import pairing
from towpath.model.documents import Include, PollingHints
from towpath.model.polling import Direction, Pagination, PollState, ReadingListFile, Validators
from towpath.model.status import Change
from towpath.profile.paths import Profile
from towpath.relay.cache import stored_json
from towpath.relay.cache.cached_feed import FeedContents, Snapshot
from towpath.relay.outbound.sup import SupState
from towpath.store.backup import introspection
from towpath.store.feeds import reading_list_files, schedule
from towpath.store.schema import MIGRATIONS

VALIDATORS = Validators('"v1"', "Mon, 01 Jan 2024 00:00:00 GMT", "abc")
STORED_VALIDATORS = {"etag": '"v1"', "last_modified": "Mon, 01 Jan 2024 00:00:00 GMT", "body_hash": "abc"}


@pytest.fixture
def db():
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as db:
        introspection.create(db, len(MIGRATIONS))
        yield db


def includes(written, expected):
    """Later versions may add keys."""
    if isinstance(expected, dict):
        return all(key in written and includes(written[key], value) for key, value in expected.items())
    return written == expected


def test_a_poll_state(db):
    stored = {
        "validators": STORED_VALIDATORS,
        "hints": {"ttl": 60.0, "update_period": 3600.0, "skip_hours": [1, 2], "skip_days": [6]},
        "fresh_seconds": 30.5,
        "paging": {
            "direction": "older",
            "probe_url": "https://a.example/probe",
            "probe_after": 1,
            "probes": 2,
            "head_newest": 3,
            "cursor": "https://a.example/cursor",
            "cursor_validators": {"etag": "e", "last_modified": None, "body_hash": "h"},
            "head_read_at": 4,
            "gap_url": "https://a.example/gap",
            "gap_floor": 5,
            "older_url": "https://a.example/older",
            "older_ended": True,
        },
    }
    pairs = bytes.fromhex("feffffffffffffff 0700000000000000")
    state = PollState(
        VALIDATORS,
        PollingHints(timedelta(minutes=1), timedelta(hours=1), frozenset({1, 2}), frozenset({6})),
        30.5,
        Pagination(
            direction=Direction.OLDER,
            probe_url="https://a.example/probe",
            probe_after=1,
            probes=2,
            head_newest=3,
            cursor="https://a.example/cursor",
            cursor_validators=Validators("e", None, "h"),
            head_read_at=4,
            gap_url="https://a.example/gap",
            gap_floor=5,
            older_url="https://a.example/older",
            older_ended=True,
        ),
        {-2: 7},
    )
    db.execute("INSERT INTO poll_states VALUES (1, ?, ?)", (json.dumps(stored), pairs))
    # It names no parser, so its validators are ignored and the feed is parsed again.
    unvalidated = replace(state.pagination, cursor_validators=Validators())
    assert schedule.state(db, 1) == replace(state, validators=Validators(), pagination=unvalidated)
    schedule.save_state(db, 2, state)
    assert schedule.state(db, 2) == state
    written = db.execute("SELECT state, stories FROM poll_states WHERE feed_id = 2").fetchone()
    assert includes(json.loads(written[0]), stored)
    assert written[1] == pairs


def test_the_parts_of_a_reading_list(db):
    stored = {
        "https://a.example/list": {
            "validators": STORED_VALIDATORS,
            "addresses": ["https://b.example/feed"],
            "includes": [{"url": "https://a.example/more", "folder": ["News", "Local"]}],
        }
    }
    included = Include("https://a.example/more", ("News", "Local"))
    parts = {"https://a.example/list": ReadingListFile(VALIDATORS, ("https://b.example/feed",), (included,))}
    insert = "INSERT INTO reading_lists (id, url, trusted, next_check, parts) VALUES (?, ?, 0, 0, ?)"
    db.executemany(insert, [(1, "one", json.dumps(stored)), (2, "two", "{}")])
    assert reading_list_files.parts(db, 1) == parts
    reading_list_files.save_parts(db, 2, parts)
    assert includes(
        json.loads(db.execute("SELECT parts FROM reading_lists WHERE id = 2").fetchone()[0]), stored
    )


def test_a_pairing(tmp_path):
    stored = {"url": "https://relay.example", "token": "secret", "private": True, "share_copies": True}
    profile, file = Profile.at(tmp_path), tmp_path / "relay.json"
    file.write_text(json.dumps(stored))
    paired = pairing.load(profile)
    assert (paired.url, paired.token, paired.on_private_network, paired.share_copies) == tuple(
        stored.values()
    )
    file.unlink()
    pairing.save(profile, paired)
    assert includes(json.loads(file.read_text()), stored)


def test_an_edition_on_the_relay():
    stored = {
        "url": "https://a.example/feed",
        "private": True,
        "headers": {"content-type": "application/atom+xml"},
        "lifetime": 300.0,
        "validators": STORED_VALIDATORS,
        "contents": {
            "entries": "digest",
            "story_times": [2.0, 1.0],
            "sup_url": "https://a.example/sup",
            "ttl": 60.0,
            "update_period": 3600.0,
            "skip_hours": [1],
            "skip_days": [6],
        },
    }
    contents = FeedContents("digest", [2.0, 1.0], "https://a.example/sup", 60.0, 3600.0, [1], [6])
    headers = {"content-type": "application/atom+xml"}
    edition = Snapshot("https://a.example/feed", True, headers, 300.0, VALIDATORS, contents)
    assert stored_json.from_json(stored) == edition
    assert includes(stored_json.to_json(edition), stored)


def test_a_sup_poll_on_the_relay():
    stored = {
        "seen": ["ab"],
        "period": 60.0,
        "covered_until": 5.0,
        "validators": [*STORED_VALIDATORS.values()],
    }
    said = SupState(["ab"], 60.0, 5.0, VALIDATORS)
    assert SupState.from_json(stored) == said
    assert includes(said.to_json(), stored)


def test_the_numbers_that_processes_send_each_other():
    assert includes(
        {change.name: change.value for change in Change},
        {"STORIES": 1, "SEEN": 2, "FEEDS": 3, "RULES": 4, "PROGRESS": 5}
        | {"RELAY": 6, "PREFERENCES": 7, "STORE": 8, "LAUNCHED": 9, "INDEX": 10, "STARS": 11},
    )
