from datetime import timedelta

import pytest

from tests.support.clock import START
from towpath.net.headers import freshness, links, pause_asked, stated_quota
from towpath.net.messages import Head

NOON, ONE = "Mon, 01 Jan 2001 12:00:00 GMT", "Mon, 01 Jan 2001 13:00:00 GMT"


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"cache-control": "public, max-age=600"}, 600),
        ({"cache-control": "max-age=600", "age": "100"}, 500),
        ({"cache-control": "max-age=60", "age": "100"}, 0),
        ({"cache-control": "s-maxage=900"}, 0),
        ({"cache-control": "no-cache, max-age=600"}, 0),
        ({"cache-control": "max-age=60", "expires": ONE, "date": NOON}, 60),
        ({"cache-control": "max-age=" + "9" * 5000}, 1e9),
        ({"expires": ONE, "date": NOON}, 3600),
        ({"expires": "0"}, 0),
    ],
)
def test_freshness(headers, seconds):
    assert freshness(headers, START) == timedelta(seconds=seconds)


def test_no_cache_headers_say_nothing():
    assert freshness({}, START) is None


@pytest.mark.parametrize(
    ("status", "headers", "pause"),
    [
        (429, {"retry-after": "120"}, timedelta(minutes=2)),
        (503, {"retry-after": ONE, "date": NOON}, timedelta(hours=1)),
        (503, {"retry-after": "Wed, 10 Jun 2026 14:00:00 GMT"}, timedelta(hours=2)),
        (429, {"retry-after": "999999999999"}, timedelta(days=7)),
        (429, {"retry-after": "soon"}, timedelta(minutes=10)),
        (503, {}, None),
        (200, {"retry-after": "120"}, None),
    ],
)
def test_pauses(status, headers, pause):
    assert pause_asked(Head(status, "http://a.test/", headers, False), START) == pause


def test_links():
    header = '<https://a.test/hub>; rel="hub", </hub,2>; title="a, b"; REL="other hub", <feed>; rel=self, <ftp://x>; rel=hub'  # noqa: E501
    head = Head(200, "http://b.test/blog/", {"link": header}, False)
    assert links(head, "hub") == ["https://a.test/hub", "http://b.test/hub,2"]
    assert links(head, "self") == ["http://b.test/blog/feed"]


def x_ratelimit(remaining, reset, **others):
    return {"x-ratelimit-remaining": remaining, "x-ratelimit-reset": reset, **others}


@pytest.mark.parametrize(
    ("headers", "remaining", "seconds"),
    [
        (x_ratelimit("0.0", "42"), 0, 43),
        (x_ratelimit("7", "42"), 7, 0),
        (x_ratelimit("0", "42", age="100"), 0, 1),
        (x_ratelimit("0", "978354000", date=NOON), 0, 86400),
        (x_ratelimit("0", str(int(START.timestamp()) + 60)), 0, 61),
        (x_ratelimit("0", str(int(START.timestamp()) * 1000 + 60_000)), 0, 61),
        (x_ratelimit("0", "2001-01-01T12:05:00.000000Z", date=NOON), 0, 301),
        (x_ratelimit("-1", ONE, date=NOON), -1, 3601),
        ({"ratelimit-remaining": "0", "ratelimit-reset": "9"}, 0, 10),
        ({"ratelimit": "limit=40, remaining=0, reset=9"}, 0, 10),
        ({"ratelimit": '"minute";r=3;t=9, "hour";r=0;t=600'}, 0, 601),
    ],
)
def test_stated_quotas(headers, remaining, seconds):
    assert stated_quota(headers, START) == (remaining, timedelta(seconds=seconds))


@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"x-ratelimit-remaining": "0"},
        x_ratelimit("nan", "5"),
        x_ratelimit("0", "9" * 15),
        {"ratelimit": ";;,="},
    ],
)
def test_quotas_that_make_no_sense_are_ignored(headers):
    assert stated_quota(headers, START) is None


def test_a_429_without_retry_after_waits_for_its_quota():
    head = Head(429, "http://a.test/", x_ratelimit("0.0", "42"), False)
    assert pause_asked(head, START) == timedelta(seconds=43)
