"""What a Google Reader server holds, and a session with one."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from towpath.model.enclosures import Enclosure

MINIFLUX_DEFAULT_FOLDER = "All"
DEFAULT_FOLDERS = (MINIFLUX_DEFAULT_FOLDER, "Uncategorized")


@dataclass(frozen=True, slots=True)
class Session:
    api_url: str  # without a final slash
    user: str
    token: str = field(repr=False)


class ItemState(StrEnum):
    READ = "read"
    STARRED = "starred"


@dataclass(frozen=True, slots=True)
class ServerFeed:
    id: str  # "feed/…"
    url: str
    title: str = ""
    folder_name: str = ""  # empty for the server's default folder
    site_url: str | None = None


@dataclass(frozen=True, slots=True)
class ServerItem:
    """An item as the server gives it. Its text and URLs are outside input, and are not yet cleaned."""

    id: str  # lower-case hex digits, as everywhere outside the client
    feed_id: str  # the id of a ServerFeed
    title: str = ""
    link: str | None = None
    author: str | None = None
    published: datetime | None = None
    crawled: datetime | None = None
    html: str = field(default="", repr=False)
    enclosures: tuple[Enclosure, ...] = ()
    read: bool = False
    starred: bool = False
