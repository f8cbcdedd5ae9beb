"""The kinds of feed that are not polled documents. A new kind needs a `Source` and a `Runner`.

The two are separate so that the window can describe a feed's health without importing the code that fetches.
"""

from datetime import datetime
from typing import Protocol

from towpath.intake.firehose.source import FirehoseSource
from towpath.model.errors import TowpathError
from towpath.model.feeds import FeedKind
from towpath.model.health import Health
from towpath.store.db.database import Connection


class Source(Protocol):
    """How a kind of feed is found and described. Each is listed in `SOURCES`."""

    def recognises(self, opening: bytes | bytearray) -> bool:
        """Whether a response that begins with these bytes is of this kind."""

    def not_set_up(self) -> TowpathError:
        """The error for a URL of this kind that is subscribed to as an ordinary feed."""

    def describe_health(self, db: Connection, health: Health, now: datetime) -> Health:
        """Adapt the health report that an ordinary feed would get."""


class Runner(Protocol):
    """Fetches all the feeds of one kind and passes their entries to `ingest`. `Background` lists each."""

    async def run_forever(self) -> None: ...

    def retry_now(self) -> None:
        """End any back-off."""


SOURCES: dict[FeedKind, Source] = {FeedKind.FIREHOSE: FirehoseSource()}


def kind_of(opening: bytes | bytearray) -> FeedKind:
    return next((kind for kind, source in SOURCES.items() if source.recognises(opening)), FeedKind.FEED)
