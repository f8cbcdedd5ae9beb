import hashlib
import json
from contextlib import suppress
from datetime import UTC

import pytest
from hypothesis import given
from hypothesis import strategies as st

from towpath import wire

cursors = st.from_regex(r"[!-~]{1,20}", fullmatch=True)
subscriptions = st.builds(wire.Subscription)
standings = st.builds(wire.SubscriptionStatus, reason=st.none() | st.text().map(wire.plain_reason))
events = st.one_of(
    st.builds(wire.Hello),
    st.builds(wire.Push, cursors, received=st.datetimes(timezones=st.just(UTC))),
    st.builds(wire.Ping, cursors),
    st.builds(wire.StateChange, cursors, standings),
    st.builds(wire.Missed, cursors),
    st.builds(wire.Reset, cursors),
    st.builds(wire.Heartbeat, cursors),
)


@given(st.lists(events, max_size=5), st.integers(1, 300), st.sampled_from([b"\n", b"\r\n"]))
def test_events_survive_being_cut_anywhere(sent, size, ending):
    data, decoder = b"".join(map(wire.encode_event, sent)).replace(b"\n", ending), wire.EventDecoder()
    assert [event for at in range(0, len(data), size) for event in decoder.feed(data[at : at + size])] == sent


@given(events)
def test_an_unfinished_event_is_withheld(event):
    assert wire.EventDecoder().feed(wire.encode_event(event)[:-1]) == []


@given(events, st.sampled_from([None, 1, [], {}, [1], "x", "0001-01-01T00:00:00+05:00"]), st.integers(0, 9))
def test_a_wrong_field_raises_nothing_but_wire_error(event, value, which):
    head, _, data = wire.encode_event(event).partition(b"data: ")
    fields = json.loads(data) or {"spare": 0}
    fields[list(fields)[which % len(fields)]] = value
    with suppress(wire.WireError):
        [decoded] = wire.EventDecoder().feed(head + b"data: " + json.dumps(fields).encode() + b"\n\n")
        assert wire.EventDecoder().feed(wire.encode_event(decoded)) == [decoded]


def test_comments_and_what_a_newer_relay_adds_are_skipped():
    data = b': hi\n\nevent: novelty\ndata: {}\n\nretry: 5\nevent: reset\nid: 7\ndata: {"why":1}\n\n'
    assert wire.EventDecoder().feed(data) == [wire.Reset("7")]


@pytest.mark.parametrize(
    "data",
    [
        b"event: reset\ndata: {}\n\n",
        b"event: reset\nid: a\rb\ndata: {}\n\n",
        b"event: reset\nid: 1\ndata: []\n\n",
        b"event: \xff\ndata: {}\n\n",
        b"event: hello\ndata: " + b"[" * 100_000 + b"\n\n",
        b"x" * (wire.MESSAGE_BYTES + 1),
    ],
    ids=["no cursor", "cursor unfit for a header", "no object", "not text", "deep", "endless"],
)
def test_malformed_events_are_refused(data):
    with pytest.raises(wire.WireError):
        wire.EventDecoder().feed(data)


@given(st.lists(subscriptions), st.lists(standings))
def test_lists_survive(wanted, answer):
    assert wire.decode_subscriptions(wire.encode_subscriptions(wanted)) == wanted
    assert wire.decode_statuses(wire.encode_statuses(answer)) == answer


def test_too_long_a_list_is_refused():
    many = [wire.Subscription(wire.SubscriptionKind.WEBSUB, "h", "t")] * (wire.SUBSCRIPTIONS + 1)
    with pytest.raises(wire.WireError, match="more than"):
        wire.decode_subscriptions(wire.encode_subscriptions(many))


def test_the_fingerprint_is_as_documented():
    one, other = (
        wire.Subscription(wire.SubscriptionKind.WEBSUB, "h", "é"),
        wire.Subscription(wire.SubscriptionKind.RSSCLOUD, "c", "t"),
    )
    expected = hashlib.sha256(rb'[["rsscloud","c","t"],["websub","h","\u00e9"]]').hexdigest()
    assert wire.fingerprint([one, other, one]) == expected


def test_a_refusal_cannot_drive_a_terminal():
    assert wire.decode_error(wire.encode_error("No\x1b[2J\r\n\u202eway")) == "No [2J way"


@pytest.mark.parametrize("decode", [wire.decode_subscriptions, wire.decode_statuses])
def test_half_a_character_is_malformed(decode):
    halved = wire.Subscription(wire.SubscriptionKind.WEBSUB, "https://hub.test/", "https://a.test/\ud800")
    with pytest.raises(wire.WireError):
        decode(wire.encode_statuses([wire.SubscriptionStatus(halved, wire.SubscriptionState.LIVE)]))
    with pytest.raises(wire.WireError):
        wire.EventDecoder().feed(wire.encode_event(wire.Ping("1", halved)))


@pytest.mark.parametrize("packed", [None, b""])
def test_an_empty_copy_is_not_an_absent_one(packed):
    copy = wire.CachedFeedResponse("https://a.test/", {}, False, packed)
    assert wire.decode_cached_feed(wire.encode_cached_feed(copy)) == copy
