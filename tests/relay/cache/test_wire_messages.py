import zlib
from hashlib import sha256

import pytest

from towpath import wire
from towpath.model.polling import Validators
from towpath.net.conditional import validators_after
from towpath.net.messages import Head, Response


def test_a_cached_feed_and_its_request_survive_the_wire():
    copy = wire.CachedFeedResponse("https://a.test/é", {"etag": '"\xff"'}, False, zlib.compress(b"\0<rss/>"))
    request = wire.CachedFeedRequest("https://a.test/é", "digest", watched=True)
    assert wire.decode_cached_feed_request(wire.encode_cached_feed_request(request)) == request
    assert wire.decode_cached_feed(wire.encode_cached_feed(copy)) == copy
    assert copy.body() == b"\0<rss/>"


@pytest.mark.parametrize(
    ("headers", "packed"),
    [
        pytest.param({}, zlib.compress(bytes(2 * wire.PUSH_BYTES)), id="too large"),
        pytest.param({}, zlib.compress(b"<rss/>")[:-3], id="cut short"),
        pytest.param({}, b"<rss/>", id="not packed"),
        pytest.param({"etag": "東"}, zlib.compress(b"<rss/>"), id="no header value"),
    ],
)
def test_a_bad_cached_feed_is_refused(headers, packed):
    with pytest.raises(wire.WireError):
        wire.decode_cached_feed(
            wire.encode_cached_feed(wire.CachedFeedResponse("https://a.test/", headers, False, packed))
        ).body()


def test_a_documents_digest_is_as_the_wire_format_specifies():
    response = Response(Head(200, "https://a.test/", {"content-type": "text/xml"}, False), b"<rss/>")
    assert validators_after(response, Validators()).body_hash == sha256(b"<rss/>text/xml").hexdigest()[:32]
