"""The messages between app and relay, and their encoding. docs/wire.md specifies them.

Decoders raise WireError for anything malformed or too large. They skip fields and kinds of event that they do
not know, so that either side can be the newer version.
"""

import base64
import hashlib
import json
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, TypeVar

from towpath.model.translation import _

# Paths under the relay's URL. Each needs `authorization(token)`.
SUBSCRIPTIONS_PATH = "/v1/subscriptions"  # PUT all of them; the response has their statuses
STREAM_PATH = "/v1/stream"  # GET: endless events
POLL_PATH = "/v1/poll"  # GET, optionally ?wait=SECONDS: the same bytes, ending once there is news
CACHED_FEED_PATH = "/v1/copy"  # POST, which keeps the feed's URL out of a proxy's log
CURSOR_HEADER = "Last-Event-ID"  # left out on a first connection
DEVICE_HEADER = "Towpath-Device"  # a PUT with this claims the token, and other devices are then refused
RELEASE = "release"  # a query parameter of the PUT, which releases the claim

HEARTBEAT_SECONDS = 15  # a stream is never silent for longer
POLL_SECONDS = 25  # the longest and the default wait
CACHED_FEED_SECONDS = 25  # a relay returns a cached feed or an error within this time
CACHED_FEEDS_AT_ONCE = 16  # further requests with the same token wait
NO_CACHED_FEED = 404  # the status for any failure of the feed itself

PUSH_BYTES = 8 * 1024 * 1024
MESSAGE_BYTES = 16 * 1024 * 1024  # an event or a list
SUBSCRIPTIONS = 20_000  # in one list; a relay's quota may be lower
REASON_CHARACTERS = 400

_CURSOR = re.compile(r"[!-~]{1,128}")
_T = TypeVar("_T")


class WireError(ValueError):
    """The text is for logs and developers, and never quotes the message."""


class SubscriptionKind(StrEnum):
    WEBSUB = "websub"
    RSSCLOUD = "rsscloud"
    SUP = "sup"  # the hub is DOCUMENT#TOKEN
    COPY = "copy"  # the relay watches the feed, whose URL is both hub and topic


class SubscriptionState(StrEnum):
    PENDING = "pending"
    LIVE = "live"
    FAILED = "failed"  # the relay tries again by itself, unless it refused the entry outright


@dataclass(frozen=True, slots=True, order=True)
class Subscription:
    kind: SubscriptionKind
    hub: str  # for rssCloud, the full URL to register at
    topic: str


@dataclass(frozen=True, slots=True)
class SubscriptionStatus:
    subscription: Subscription
    state: SubscriptionState
    reason: str | None = None  # plain text, which may quote the hub


@dataclass(frozen=True, slots=True)
class Hello:
    """The first event of every stream and poll, sent without delay.

    If `registered` is not the `fingerprint` of the set last PUT, the relay has lost it: act as on Reset.
    """

    registered: str
    copies: bool = False  # the relay serves cached feeds
    claimed: bool | None = None  # this device holds the token; None without a device id, or from version 0.1


@dataclass(frozen=True, slots=True)
class Push:
    """A body, byte for byte, that carried the hub's valid signature, or that the relay fetched itself."""

    cursor: str
    subscription: Subscription
    content_type: str | None
    body: bytes = field(repr=False)
    received: datetime
    base: str | None = None  # where the relay fetched it, after redirects


@dataclass(frozen=True, slots=True)
class Ping:
    """The topic may have changed: fetch it."""

    cursor: str
    subscription: Subscription


@dataclass(frozen=True, slots=True)
class StateChange:
    """This can overtake the response to a PUT, so apply that response before any event read since."""

    cursor: str
    status: SubscriptionStatus


@dataclass(frozen=True, slots=True)
class Missed:
    """Pushes may have been lost: poll these."""

    cursor: str
    subscriptions: tuple[Subscription, ...] | None  # None is all of them


@dataclass(frozen=True, slots=True)
class Reset:
    """The relay cannot resume from the cursor: PUT again and poll everything. The stream continues."""

    cursor: str


@dataclass(frozen=True, slots=True)
class Heartbeat:
    cursor: str


Event = Hello | Push | Ping | StateChange | Missed | Reset | Heartbeat


@dataclass(frozen=True, slots=True)
class CachedFeedRequest:
    url: str
    digest: str | None = None  # of the document that the client has
    watched: bool = False  # the client gets changes as pushes, so the watch's last fetch is fresh enough


@dataclass(frozen=True, slots=True)
class CachedFeedResponse:
    url: str  # after redirects
    headers: Mapping[str, str]
    private: bool  # it came from a private address
    packed: bytes | None = field(repr=False)  # the body, compressed with zlib; None if the client has it

    def body(self) -> bytes:
        with _strictly("copy"):
            unpacker = zlib.decompressobj()
            body = unpacker.decompress(self.packed or b"", PUSH_BYTES + 1)
            if not unpacker.eof:
                raise ValueError
            return body


def authorization(token: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {token}"}


def fingerprint(wanted: Iterable[Subscription]) -> str:
    """Return a hash of the set, whatever its order."""
    rows = [[each.kind, each.hub, each.topic] for each in sorted(set(wanted))]
    return hashlib.sha256(_dump(rows)).hexdigest()


def encode_subscriptions(wanted: Iterable[Subscription]) -> bytes:
    return _dump({"subscriptions": [_subscription_fields(each) for each in wanted]})


def decode_subscriptions(body: bytes) -> list[Subscription]:
    with _strictly("list of subscriptions"):
        return [_subscription(each) for each in _listed(_load(body))]


def encode_statuses(statuses: Iterable[SubscriptionStatus]) -> bytes:
    return _dump({"subscriptions": [_status_fields(each) for each in statuses]})


def decode_statuses(body: bytes) -> list[SubscriptionStatus]:
    with _strictly("list of statuses"):
        return [_status(each) for each in _listed(_load(body))]


def encode_cached_feed_request(request: CachedFeedRequest) -> bytes:
    return _dump({"url": request.url, "digest": request.digest, "watched": request.watched})


def decode_cached_feed_request(body: bytes) -> CachedFeedRequest:
    with _strictly("request for a copy"):
        fields = _load(body)
        return CachedFeedRequest(
            _typed(fields["url"], str), _text(fields.get("digest")), fields.get("watched") is True
        )


def encode_cached_feed(cached: CachedFeedResponse) -> bytes:
    body = None if cached.packed is None else base64.b64encode(cached.packed).decode()
    return _dump(
        {"url": cached.url, "headers": dict(cached.headers), "private": cached.private, "body": body}
    )


def decode_cached_feed(body: bytes) -> CachedFeedResponse:
    with _strictly("copy"):
        fields = _load(body)
        headers = {name: _typed(value, str) for name, value in _typed(fields["headers"], dict).items()}
        "".join(headers.values()).encode("latin-1")  # validators go back in headers
        packed = None if fields["body"] is None else base64.b64decode(fields["body"], validate=True)
        return CachedFeedResponse(
            _typed(fields["url"], str), headers, _typed(fields["private"], bool), packed
        )


def encode_error(reason: str) -> bytes:
    """Return the body for a 4xx or 5xx response."""
    return _dump({"error": reason})


def decode_error(body: bytes) -> str:
    with _strictly("refusal"):
        return plain_reason(_typed(_load(body)["error"], str))


def link_in_use() -> str:
    """Return the message for a second device, which either side may show."""
    return _(
        "Another computer or profile uses this pairing link. Ask the relay’s operator for a new link"
        " (“towpath-relay invite”), or run “towpath relay disconnect” on the other one first."
    )


def plain_reason(text: str) -> str:
    """Return one short line with no control characters, which is safe to print."""
    printable = "".join(each if each.isprintable() else " " for each in text[:REASON_CHARACTERS])
    return " ".join(printable.split())


def encode_event(event: Event) -> bytes:
    """Encode one Server-Sent Event, in ASCII, with its data on one line."""
    name, fields = _event_fields(event)
    cursor = "" if isinstance(event, Hello) else f"id: {event.cursor}\n"
    return f"event: {name}\n{cursor}data: ".encode() + _dump(fields) + b"\n\n"


class EventDecoder:
    """Turns one response's chunks, split anywhere, into events. It never returns an unfinished event."""

    def __init__(self) -> None:
        self._line = bytearray()
        self._fields: dict[bytes, bytes] = {}

    def feed(self, chunk: bytes) -> list[Event]:
        events = []
        for piece in chunk.splitlines(keepends=True):
            self._line += piece
            if len(self._line) > MESSAGE_BYTES:
                raise WireError("oversized event")
            if piece.endswith(b"\n") and (event := self._end_line()):
                events.append(event)
        return events

    def _end_line(self) -> Event | None:
        line = bytes(self._line).rstrip(b"\r\n")
        self._line.clear()
        name, _colon, value = line.partition(b":")
        if name in (b"event", b"id", b"data"):
            self._fields[name] = value.removeprefix(b" ")
        if line:
            return None
        fields, self._fields = self._fields, {}
        if b"data" not in fields:
            return None
        with _strictly("event"):
            return _event(fields[b"event"].decode(), fields.get(b"id", b"").decode(), _load(fields[b"data"]))


def _event_fields(event: Event) -> tuple[str, dict[str, object]]:
    match event:
        case Hello():
            claim = {} if event.claimed is None else {"claimed": event.claimed}
            return "hello", {"registered": event.registered, "copies": event.copies, **claim}
        case Push():
            return "push", {
                **_subscription_fields(event.subscription),
                "content_type": event.content_type,
                "received": event.received.astimezone(UTC).isoformat().replace("+00:00", "Z"),
                "body": base64.b64encode(event.body).decode(),
                "base": event.base,
            }
        case Ping():
            return "ping", _subscription_fields(event.subscription)
        case StateChange():
            return "state", _status_fields(event.status)
        case Missed(subscriptions=lost):
            return "missed", {"subscriptions": None if lost is None else [*map(_subscription_fields, lost)]}
        case Reset():
            return "reset", {}
        case Heartbeat():
            return "heartbeat", {}


def _event(name: str, cursor: str, fields: dict[str, Any]) -> Event | None:
    event: Event
    match name:
        case "hello":
            claimed = None if fields.get("claimed") is None else fields["claimed"] is True
            return Hello(_typed(fields["registered"], str), fields.get("copies") is True, claimed)
        case "push":
            content_type, base = _text(fields["content_type"]), _text(fields.get("base"))
            body = base64.b64decode(_typed(fields["body"], str), validate=True)
            received = datetime.fromisoformat(fields["received"])
            if received.tzinfo is None or len(body) > PUSH_BYTES:
                raise ValueError
            event = Push(cursor, _subscription(fields), content_type, body, received.astimezone(UTC), base)
        case "ping":
            event = Ping(cursor, _subscription(fields))
        case "state":
            event = StateChange(cursor, _status(fields))
        case "missed":
            everything = fields["subscriptions"] is None
            event = Missed(cursor, None if everything else tuple(map(_subscription, _listed(fields))))
        case "reset":
            event = Reset(cursor)
        case "heartbeat":
            event = Heartbeat(cursor)
        case _:
            return None
    if not _CURSOR.fullmatch(cursor):  # it goes back in a header
        raise ValueError
    return event


def _subscription_fields(subscription: Subscription) -> dict[str, object]:
    return {"kind": subscription.kind, "hub": subscription.hub, "topic": subscription.topic}


def _subscription(fields: dict[str, Any]) -> Subscription:
    return Subscription(
        SubscriptionKind(fields["kind"]), _typed(fields["hub"], str), _typed(fields["topic"], str)
    )


def _status_fields(status: SubscriptionStatus) -> dict[str, object]:
    return {**_subscription_fields(status.subscription), "state": status.state, "reason": status.reason}


def _status(fields: dict[str, Any]) -> SubscriptionStatus:
    reason = None if fields["reason"] is None else plain_reason(_typed(fields["reason"], str))
    return SubscriptionStatus(_subscription(fields), SubscriptionState(fields["state"]), reason)


def _listed(fields: dict[str, Any]) -> list[Any]:
    listed = _typed(fields["subscriptions"], list)
    if len(listed) > SUBSCRIPTIONS:
        raise WireError(f"more than {SUBSCRIPTIONS} subscriptions")
    return listed


def _typed(value: object, expected: type[_T]) -> _T:
    if isinstance(value, str) and not value.isascii():
        value.encode()  # rejects a lone surrogate, which JSON allows and databases do not
    if not isinstance(value, expected):
        raise TypeError
    return value


def _text(value: object) -> str | None:
    return None if value is None else _typed(value, str)


def _dump(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def _load(body: bytes) -> dict[str, Any]:
    if len(body) > MESSAGE_BYTES:
        raise WireError("oversized message")
    return _typed(json.loads(body), dict)


@contextmanager
def _strictly(what: str) -> Iterator[None]:
    try:
        yield
    except WireError:
        raise
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError, zlib.error):
        raise WireError(f"malformed {what}") from None
