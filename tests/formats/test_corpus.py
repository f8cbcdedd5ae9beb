"""Real feeds and subscription lists, and small inputs made after other readers' bug reports."""

from datetime import UTC, datetime
from functools import partial

import pytest

from tests.support.shared import CASES, cases, corpus_files
from towpath.formats.exports.opml import read_opml, write_opml
from towpath.formats.feeds.parse import parse_feed
from towpath.model.errors import TowpathError

BASE = "https://feeds.example"
CUT_OFF = ("osm-pl.xml", "rss-2-0-invalid-1.xml")


@pytest.mark.parametrize(("path", "expected"), corpus_files("feeds"))
def test_a_real_feed(path, expected):
    read = partial(parse_feed, path.read_bytes(), f"{BASE}/{path.name}", None)
    if path.name in CUT_OFF:
        with pytest.raises(TowpathError, match="cut off"):
            read()
    entries = read(accept_cut_off=path.name in CUT_OFF).entries
    found = {
        "items": len(set(entries)),
        "first_title": entries[0].title if entries else None,
        "first_link": entries[0].link if entries else None,
    }
    assert {key: found[key] for key in expected} == expected


@pytest.mark.parametrize(("path", "expected"), corpus_files("opml"))
def test_a_real_list_is_read_whole_and_survives_export(path, expected):
    listed = read_opml(path.read_bytes())
    assert len({feed.url for feed in listed.feeds}) == expected["feeds"]
    again = read_opml(write_opml(listed, datetime(2026, 1, 1, tzinfo=UTC)))
    assert set(again.feeds) == set(listed.feeds)
    assert set(again.folders) == set(listed.folders)


@pytest.mark.parametrize("case", cases(opml=False))
def test_a_reported_fault_in_a_feed(case):
    body = (CASES / case["files"][-1]).read_bytes()
    entries = parse_feed(body, f"{BASE}/feed/{case['name']}", case.get("content_type")).entries
    expected = dict(case["expect"])
    for entry, text in zip(entries, expected.pop("content_contains", [""] * len(entries)), strict=True):
        assert text.replace("BASE", BASE) in entry.content_html
    found = {
        "items": len(entries),
        "titles": [entry.title for entry in entries],
        "links": [entry.link and entry.link.replace(BASE, "BASE") for entry in entries],
        "published": [entry.date and f"{entry.date:%Y-%m-%dT%H:%M:%SZ}" for entry in entries],
    }
    assert {key: found[key] for key in expected} == expected


@pytest.mark.parametrize("case", cases(opml=True))
def test_a_reported_fault_in_a_list(case):
    feeds = read_opml((CASES / case["files"][0]).read_bytes()).feeds
    found = {"items": len(feeds), "titles": [f.title for f in feeds], "links": [f.url for f in feeds]}
    assert found == case["expect"]
