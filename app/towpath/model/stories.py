"""Stories as stored, their places, and the views that select them."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from towpath.model.enclosures import Enclosure

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MILLISECOND = timedelta(milliseconds=1)
UNDATED = 0  # the end of the river, for history that has no date


def to_millis(moment: datetime) -> int:
    return (moment - EPOCH) // MILLISECOND


def from_millis(millis: int) -> datetime:
    return EPOCH + millis * MILLISECOND


class Place(NamedTuple):
    """A story's fixed sort key. The river is in descending order. Times are in milliseconds."""

    at: int
    lift: int  # above zero for a late arrival, which sits on top of what had been shown at `at`
    dated: int  # orders late arrivals among themselves
    story_id: int

    @property
    def moment(self) -> datetime | None:
        """The time for day headings, or None at the undated end of the river."""
        return None if self.at == UNDATED else from_millis(self.at)

    @classmethod
    def just_below(cls, moment: datetime) -> "Place":
        """The boundary under every story placed at `moment` or later."""
        return cls(to_millis(moment), -1, 0, 0)


class PlaceRange(NamedTuple):
    """A part of the river, with both its ends. It is empty if they are the wrong way round."""

    newest: Place
    oldest: Place

    def holds(self, place: Place) -> bool:
        return self.oldest <= place <= self.newest

    def within(self, other: "PlaceRange") -> "PlaceRange":
        return PlaceRange(min(self.newest, other.newest), max(self.oldest, other.oldest))

    def above(self, place: Place) -> "PlaceRange":
        return PlaceRange(self.newest, place._replace(story_id=place.story_id + 1))

    def below(self, place: Place) -> "PlaceRange":
        return PlaceRange(place._replace(story_id=place.story_id - 1), self.oldest)

    @property
    def inside(self) -> "PlaceRange":
        """Without its ends."""
        return self.below(self.newest).above(self.oldest)


WHOLE_RIVER = PlaceRange(Place(2**62, 0, 0, 0), Place(UNDATED - 1, 0, 0, 0))


class Fold(NamedTuple):
    """The stories of a flood that are collapsed under a card."""

    span: PlaceRange  # from that card to the next
    stories: int  # 0 once it has been unfolded


class StoryImage(NamedTuple):
    """One of a story's images. The size is the one that the publisher stated, in pixels."""

    url: str
    description: str = ""
    width: int | None = None
    height: int | None = None


class Duplicate(NamedTuple):
    story_id: int
    feed_id: int
    feed_title: str
    favourite: bool = False


@dataclass(frozen=True, slots=True)
class Story:
    """Everything but the body, which is read only for an open story."""

    id: int
    place: Place
    feed_id: int
    feed_title: str
    feed_url: str
    arrived: datetime
    title: str | None = None
    link: str | None = None
    author: str | None = None
    published: datetime | None = None  # the entry's publication time, else its update time
    updated: datetime | None = None
    summary: str = ""  # has line breaks only if there is no title
    categories: tuple[str, ...] = ()
    enclosures: tuple[Enclosure, ...] = ()
    comments_link: str | None = None
    image: str | None = None
    place_name: str | None = None
    images: tuple[StoryImage, ...] = ()  # the first few that suit a card
    external_link: str | None = None  # the page that a link post is about, unless that is `link`
    comment_count: int | None = None
    # With a content warning, `summary` repeats the warning and `image` is None, so that neither gives
    # anything away. `hidden_summary` and `images` are what the warning hides.
    content_warning: str | None = None
    hidden_summary: str | None = None
    from_private_network: bool = False  # its feed is on a private network, so its images may be too
    history: bool = False  # it came with a first fetch or a back-fill, and is not news
    previewed: bool = False  # its page's Open Graph tags have been fetched
    seen: bool = False
    opened: bool = False
    starred: bool = False
    starred_at: datetime | None = None
    labels: tuple[str, ...] = ()  # the user's, in alphabetical order
    note: str = ""  # the user's, as plain text
    favourite: bool = False  # its feed is a favourite
    duplicates: tuple[Duplicate, ...] = ()
    muted_by: str | None = None  # the rule's name, in the Muted view only
    mute_id: int | None = None  # that rule's id
    fold: Fold | None = None
    passage: str = ""  # in a search, the words around a match that the summary does not show

    @property
    def kept(self) -> bool:
        return bool(self.starred or self.labels or self.note)

    @property
    def star_place(self) -> Place:
        """Its place in Starred, which is in the order of starring and then of date."""
        return Place(to_millis(self.starred_at or self.arrived), self.place.dated, 0, self.id)

    @property
    def first_copy(self) -> Duplicate:
        """The copy whose place this story has, and whose feed it folds with. Usually the story itself."""
        first = (each for each in self.duplicates if each.story_id == self.place.story_id)
        return next(first, None) or Duplicate(self.id, self.feed_id, self.feed_title, self.favourite)

    @property
    def summary_line(self) -> str:
        """The summary without its line breaks."""
        return " ".join(self.summary.split())


@dataclass(frozen=True, slots=True)
class FullText:
    """The article from a story's own page."""

    html: str  # sanitised
    from_private_network: bool = False  # that page was on a private network

    def as_source(self, story: Story) -> Story:
        """Return the story to request its images with. A public page never gets past the SSRF guard."""
        return replace(story, from_private_network=story.from_private_network and self.from_private_network)


@dataclass(frozen=True, slots=True)
class KeptStory:
    story: Story
    html: str  # the feed's own text
    full_text: FullText | None
    guid: str | None  # the publisher's id, as written
    site_url: str | None


@dataclass(frozen=True, slots=True)
class View:
    """Which stories to show. The default is the whole river."""

    feed_id: int | None = None
    folder_id: int | None = None  # with its subfolders
    river_id: int | None = None  # a saved river's rule
    label_id: int | None = None
    starred: bool = False  # with the latest star first
    favourites: bool = False  # the unseen stories of favourite feeds
    muted: bool = False  # what mutes hide from the other views
    only_unseen: bool = False
    with_duplicates: bool = False  # show duplicates too
    without_notes: bool = False  # for the preview of a mute, which hides no story that has a note
    query: str = ""  # what the user typed into the search box
    oldest_first: bool = False  # the order of the cards on screen

    @property
    def lists_kept(self) -> bool:
        """Starred and a label show all their stories: seen, muted, duplicated or from a former feed."""
        return self.starred or self.label_id is not None

    @property
    def merges_duplicates(self) -> bool:
        return not (self.with_duplicates or self.lists_kept or self.feed_id)

    @property
    def folds(self) -> bool:
        """Floods fold in the main river and in folders. Elsewhere the user has asked for every story."""
        return not (
            self.feed_id or self.river_id or self.lists_kept or self.favourites or self.muted or self.query
        )
