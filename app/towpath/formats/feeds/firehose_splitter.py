"""Splits a firehose (Six Apart's endless Atom stream) into its parts without parsing them.

The stream holds whole <feed> elements, a <time> every second and an occasional <sorryTooSlow>, in a root that
never closes. It is not given to an XML parser as a whole, because one broken feed must not end it.
"""

import re
from dataclasses import dataclass, field

from towpath.model.limits import MEGABYTE, OPENING_BYTES

FEED_BYTES = 8 * MEGABYTE
_TAG_BYTES = 256

_PART = re.compile(
    rb"<(?:(?P<feed>(?:\w+:)?feed[\s>])|time>\s*(?P<time>\d{1,16})\s*</time>"
    rb"|sorryTooSlow\b(?P<sorry>[^<>]{0,200})>)"
)
_INSIDE = re.compile(rb"<(?:(?P<opaque>!\[CDATA\[|!--)|(?P<end>/(?:\w+:)?feed\s*>)|(?:\w+:)?feed[\s>])")
_OPAQUE_ENDS = {b"![CDATA[": b"]]>", b"!--": b"-->"}
_MISSED = re.compile(rb"""youMissed\s*=\s*["'](\d{1,12})""")
_ROOT = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*+(<\?xml[^<>]*+>)?(?:\s++|<!--.*?-->|<\?.*?\?>)*+<([\w:]++)(?=\W)", re.S
)
_MARKER = re.compile(rb"<time>\s*\d{9,16}\s*</time>")


@dataclass(slots=True)
class Parts:
    feeds: list[bytes] = field(default_factory=list)  # each a document of its own
    markers: list[int] = field(default_factory=list)  # as written: seconds, or milliseconds
    missed: int = 0  # dropped by the server, cut short or too large


class Splitter:
    """Takes one response's chunks, which may be cut anywhere. It buffers at most one unfinished feed."""

    def __init__(self) -> None:
        self._rest = b""
        self._declaration: bytes | None = None

    def feed(self, chunk: bytes) -> Parts:
        data, parts, at = self._rest + chunk, Parts(), 0
        if self._declaration is None and (root := _ROOT.match(data)):
            self._declaration = root[1] or b""
        while found := _PART.search(data, at):
            at = found.end()
            if found["time"]:
                parts.markers.append(int(found["time"]))
            elif not found["feed"]:
                count = _MISSED.search(found["sorry"])
                parts.missed += max(1, int(count[1])) if count else 1
            elif (
                (boundary := _feed_boundary(data, at))
                and boundary["end"]
                and boundary.end() - at <= FEED_BYTES
            ):
                parts.feeds.append((self._declaration or b"") + data[found.start() : boundary.end()])
                at = boundary.end()
            elif boundary or len(data) - at > FEED_BYTES:
                parts.missed += 1
                at = boundary.start() if boundary else at
            else:
                self._rest = data[found.start() :]
                return parts
        self._rest = data[max(at, len(data) - _TAG_BYTES) :]
        return parts


def is_firehose(opening: bytes | bytearray) -> bool:
    """Recognise a firehose by its root element, or else by a time marker outside any feed."""
    root = _ROOT.match(opening, 0, OPENING_BYTES)
    name = root[2] if root else b""
    if name in (b"atomStream", b"sorryTooSlow"):
        return True
    if name not in (b"feed", b"time") or not _MARKER.search(opening, 0, OPENING_BYTES):
        return False
    return bool(Splitter().feed(bytes(opening[:OPENING_BYTES])).markers)


def seconds_of(marker: int) -> float:
    return marker / 1000 if marker > 10**11 else marker


def _feed_boundary(data: bytes, at: int) -> re.Match[bytes] | None:
    """Find the open feed's end tag, or the next feed's start tag if that comes first."""
    while (found := _INSIDE.search(data, at)) and found["opaque"]:
        at = data.find(_OPAQUE_ENDS[found["opaque"]], found.end())
        if at < 0:
            return None
    return found
