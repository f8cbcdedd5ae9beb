"""What the readers of other programs' files yield, and what an import reports."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum, auto

from towpath.model.documents import OpmlList, Skipped
from towpath.model.enclosures import Enclosure
from towpath.model.subscribing import ImportResult


@dataclass(frozen=True, slots=True)
class FileKind:
    name: str  # for the user, such as "Liferea library"


@dataclass(frozen=True, slots=True)
class ImportedStory:
    """A story as another program kept it. Nothing in it is checked or sanitised yet. Times have a zone."""

    feed_url: str | None = None
    feed_title: str | None = None
    site_url: str | None = None
    guid: str | None = None  # the publisher's id, never one that the other program made up
    guid_sha256: str | None = None  # in hexadecimal, where only that is kept, as by Miniflux
    link: str | None = None
    title: str | None = None  # plain text
    author: str | None = None
    html: str = ""
    summary: str | None = None  # plain text
    image: str | None = None  # the URL of its lead image
    published: datetime | None = None
    updated: datetime | None = None
    arrived: datetime | None = None  # when the program fetched it, for a story with no date of its own
    categories: tuple[str, ...] = ()  # the publisher's
    enclosures: tuple[Enclosure, ...] = ()
    comments_link: str | None = None
    seen: bool = False
    starred: bool = False
    starred_at: datetime | None = None
    labels: tuple[str, ...] = ()  # the user's
    note: str | None = None
    flags: str = ""  # Newsboat's letters, of which the user says which is a star


# A reader yields these in any order, and any number of each. The feeds of an `OpmlList` are subscribed to;
# a feed that only a story names is not. A `Skipped` is a story or a file of an archive that was left out.
Imported = FileKind | OpmlList | ImportedStory | Skipped


class Stage(Enum):
    READING = auto()
    PREPARING = auto()  # sanitising the stories, and comparing them with the library
    STORING = auto()


@dataclass(frozen=True, slots=True)
class Progress:
    stage: Stage
    done: int  # stories
    total: int | None = None  # unknown while reading


OnProgress = Callable[[Progress], None]


@dataclass(frozen=True, slots=True)
class StoryCounts:
    stories: int = 0
    seen: int = 0
    starred: int = 0
    labelled: int = 0
    noted: int = 0


@dataclass(frozen=True, slots=True)
class ImportPreview:
    """What a file holds, before any of it is stored."""

    kinds: tuple[str, ...]  # the names of its `FileKind`s, each once; an archive can have several
    listed: OpmlList = field(default_factory=OpmlList)  # all of its lists as one
    subscribed: frozenset[str] = frozenset()  # the listed URLs that are followed already
    found: StoryCounts = StoryCounts()  # flags are not counted as stars or labels
    already_there: int = 0  # stories that the library has, or has had
    flags: Mapping[str, int] = field(default_factory=dict)  # how many stories have each Newsboat flag
    skipped_stories: Mapping[str, int] = field(default_factory=dict)  # how many, for each reason


@dataclass(frozen=True, slots=True)
class ImportOutcome:
    feeds: ImportResult
    added: StoryCounts = StoryCounts()  # new stories, and the marks given to any story, new or not
    already_there: int = 0
    left_out: int = 0  # stories that are not kept, and whose feed is not followed
