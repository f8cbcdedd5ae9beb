"""Feed documents and OPML files, as parsed."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

from towpath.model.enclosures import Enclosure
from towpath.model.feeds import Privacy
from towpath.model.stories import StoryImage


# No slots: entries are pickled to leave a worker, which a frozen class with slots does field by field.
@dataclass(frozen=True)
class Entry:
    """One item of a feed. Text is plain, URLs are absolute http(s), and times are UTC. See also `Story`."""

    raw_id: str | None = None  # as written, never resolved against a base URL
    title: str | None = None
    link: str | None = None
    author: str | None = None
    published: datetime | None = None
    updated: datetime | None = None
    summary: str = ""
    content_html: str = ""  # sanitised
    categories: tuple[str, ...] = ()
    enclosures: tuple[Enclosure, ...] = ()
    comments_link: str | None = None
    image: str | None = None
    place_name: str | None = None
    images: tuple[StoryImage, ...] = ()
    external_link: str | None = None
    comment_count: int | None = None
    content_warning: str | None = None
    hidden_summary: str | None = None
    redirect_link: str | None = None  # FeedBurner's link, where `link` is the original behind it
    source: int = field(default=0, compare=False)  # a hash of the markup that it was read from

    @property
    def date(self) -> datetime | None:
        return self.published or self.updated


@dataclass(frozen=True, slots=True)
class Tombstone:
    raw_id: str
    when: datetime | None


@dataclass(frozen=True, slots=True)
class PollingHints:
    """What a feed says about when to check it."""

    ttl: timedelta | None = None
    update_period: timedelta | None = None  # sy:updatePeriod divided by sy:updateFrequency
    skip_hours: frozenset[int] = frozenset()  # 0 to 23, UTC
    skip_days: frozenset[int] = frozenset()  # Monday is 0


@dataclass(frozen=True, slots=True)
class Document:
    title: str | None = None
    site_url: str | None = None
    icon_url: str | None = None
    entries: tuple[Entry, ...] = ()  # in document order, including any that appear twice
    # The `source` of every entry in order, also of those left out of `entries` as already known.
    sources: tuple[int, ...] = field(default=(), compare=False)
    tombstones: tuple[Tombstone, ...] = ()
    hints: PollingHints = PollingHints()
    next_url: str | None = None  # rel="next", which may lead to older or to newer entries
    older_url: str | None = None  # rel="prev-archive", or JSON Feed's next_url
    self_url: str | None = None
    hubs: tuple[str, ...] = ()  # WebSub
    cloud_url: str | None = None  # where to register with rssCloud over http-post
    sup_url: str | None = None  # Simple Update Protocol, as DOCUMENT#TOKEN


@dataclass(frozen=True, slots=True)
class ListedFeed:
    url: str
    title: str | None = None
    site_url: str | None = None
    folder: tuple[str, ...] = ()  # outermost first
    privacy: Privacy = Privacy.AUTOMATIC
    filter: str | None = None
    from_list: bool = False  # it came from its folder's reading list


@dataclass(frozen=True, slots=True)
class Skipped:
    name: str
    reason: str


@dataclass(frozen=True, slots=True)
class Include:
    """A reference to another OPML file, whose feeds are included."""

    url: str
    folder: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class FollowedList:
    """A folder of an OPML file that follows a reading list."""

    folder: tuple[str, ...]
    url: str
    declined: tuple[str, ...] = ()  # the feeds of that list that the user has removed


@dataclass(frozen=True, slots=True)
class OpmlList:
    """An OPML file. A feed that it lists twice is here twice."""

    feeds: tuple[ListedFeed, ...] = ()
    folders: tuple[tuple[str, ...], ...] = ()  # every folder, empty ones too, parents first
    skipped: tuple[Skipped, ...] = ()
    may_reach_private_network: bool = True  # false for a list from a public server
    title: str | None = field(default=None, compare=False)
    includes: tuple[Include, ...] = ()
    following: tuple[FollowedList, ...] = ()


@dataclass(frozen=True, slots=True)
class FeedLink:
    """A URL that may be a feed, from a page or a site rule."""

    url: str
    title: str | None = None
