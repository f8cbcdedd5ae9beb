from datetime import timedelta

import pytest

from tests.support.clock import START
from towpath.net.headers import freshness, links, pause_asked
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
