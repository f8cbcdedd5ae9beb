import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.feeds import item, rss
from tests.support.firehose import marker, post
from towpath.formats.feeds import firehose_splitter
from towpath.formats.feeds.firehose_splitter import Parts, Splitter, is_firehose

QUOTING = b"<feed><entry><content><![CDATA[</feed><time>1700000009</time><feed>]]><!-- </feed> --></content>"
QUOTING += b"</entry></feed>"
SORRY = b'<sorryTooSlow youMissed="7" />'


def split(*chunks):
    splitter, whole = Splitter(), Parts()
    for parts in map(splitter.feed, chunks):
        whole = Parts(whole.feeds + parts.feeds, whole.markers + parts.markers, whole.missed + parts.missed)
    return whole


@given(st.lists(st.sampled_from([post("A").strip(), QUOTING, marker(1700000000), SORRY, b"\r\n"])), st.data())
def test_it_is_the_same_wherever_the_stream_is_cut(parts, data):
    stream = b"<atomStream>" + b"".join(parts)
    cuts = sorted(data.draw(st.lists(st.integers(0, len(stream)))))
    assert split(*(stream[a:b] for a, b in zip([0, *cuts], [*cuts, None], strict=True))) == Parts(
        [part for part in parts if part.startswith(b"<feed")],
        [1700000000] * parts.count(marker(1700000000)),
        7 * parts.count(SORRY),
    )


def test_each_feed_gets_the_streams_encoding():
    declaration = b'<?xml version="1.0" encoding="koi8-r"?>'
    assert split(declaration[:9], declaration[9:] + b"<atomStream>", QUOTING).feeds == [declaration + QUOTING]


def test_a_feed_that_is_cut_short_costs_only_itself():
    assert split(post("A")[:150], post("B")) == Parts([post("B").strip()], [], 1)


def test_neither_junk_nor_an_endless_feed_is_kept(monkeypatch):
    monkeypatch.setattr(firehose_splitter, "FEED_BYTES", 5000)
    splitter, missed = Splitter(), 0
    for chunk in [b"x" * 1000] * 20 + [b"<feed><![CDATA["] + [b"x" * 1000] * 20:
        missed += splitter.feed(chunk).missed
        assert len(splitter._rest) < 5100
    assert (missed, splitter.feed(post("B")).feeds) == (1, [post("B").strip()])


@pytest.mark.parametrize(
    ("opening", "expected"),
    [
        (b"\xef\xbb\xbf<?xml version='1.0'?>\n<!-- since=0 -->\n<atomStream>", True),
        (marker(1124247941000), True),
        (post("A") + marker(1700000000), True),
        (post("A"), False),
        (QUOTING, False),
        (rss(item("A", extra="<atomStream><time>1700000000</time>")), False),
        (b"<atomStr", False),
        (b"", False),
    ],
)
def test_recognising_one(opening, expected):
    assert is_firehose(opening) is expected
