import zlib

import pytest

from towpath import wire


def test_a_copy_and_its_request_survive_the_wire():
    copy = wire.Copy("https://a.test/é", {"etag": '"\xff"'}, False, zlib.compress(b"\0<rss/>"))
    request = wire.CopyRequest("https://a.test/é", "digest", watched=True)
    assert wire.decode_copy_request(wire.encode_copy_request(request)) == request
    assert wire.decode_copy(wire.encode_copy(copy)) == copy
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
def test_a_bad_copy_is_refused(headers, packed):
    with pytest.raises(wire.WireError):
        wire.decode_copy(wire.encode_copy(wire.Copy("https://a.test/", headers, False, packed))).body()
