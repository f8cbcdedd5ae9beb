"""What the river needs of a layout: a card for each story, which can be measured, painted and clicked."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from datetime import date, datetime
from typing import NamedTuple, Protocol

from PySide6.QtCore import QPoint, QRect
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from towpath.gui.context import Context
from towpath.gui.image_loader import ImageLoader
from towpath.gui.river.captions import Link
from towpath.gui.river.text_lines import TextStyle
from towpath.gui.theme.colours import Colours
from towpath.gui.theme.fonts import MEDIUM, SEMIBOLD, font
from towpath.gui.widgets import formatting
from towpath.logic.search.query import Query
from towpath.model.stories import Story

INSET = 16  # from a card's sides to its content
LINE = 18  # the height of a line of small text


class SmallText:
    """The styles of the small text on a card."""

    def __init__(self) -> None:
        self.strong = TextStyle(font(12, SEMIBOLD), LINE)
        self.medium = TextStyle(font(12, MEDIUM), LINE)
        self.plain = TextStyle(font(12), LINE)


class Painting(NamedTuple):
    """What a card's look depends on, besides its story."""

    colours: Colours
    now: datetime
    selected: bool
    hovered_link: Link | None

    def dims(self, story: Story) -> bool:
        return story.opened and story.seen and not self.selected


class Card(ABC):
    """One story as a layout draws it. Marking the story seen or opened never changes its height."""

    story: Story
    height: int

    @abstractmethod
    def update(self, story: Story) -> bool:
        """Show a newer state of the story. Returns False if the height may change, which needs a new card."""

    @abstractmethod
    def paint(self, painter: QPainter, painting: Painting) -> None:
        """The painter's origin is the card's top left corner, and the background is already painted."""

    @abstractmethod
    def link_at(self, point: QPoint) -> tuple[Link, QRect] | None:
        """The link at `point` and its rectangle, both relative to the card's top left corner."""

    def tooltip_at(self, point: QPoint) -> str:
        """Plain text to show while the pointer rests at `point`."""
        return ""

    def spoken_text(self) -> str:
        """The text that the card shows, for a screen reader, if that is more than the story's summary."""
        return ""


class CardList(Protocol):
    """What a layout may ask of the list that shows its cards."""

    def viewport(self) -> QWidget: ...

    def card_tops(self) -> Iterable[tuple[Card, int]]:
        """Each loaded card in order, with the distance from the top of the screen to its top."""

    def heights_changed(self, held: Card | None) -> None:
        """Call after changing a card's height. `held` stays where it is, or else the top story does."""


class Surroundings(NamedTuple):
    context: Context
    images: ImageLoader
    width: int  # of every card
    searched: Query
    card_list: CardList


class Layout(ABC):
    """Makes cards, and holds what they share. A new width, search, day or preference replaces it."""

    widest = 696
    least_height = 55  # of a card
    heading_height = 44
    stop_line_height = 38
    ruled = True  # whether a line separates the cards
    tinted = True  # whether the card under the pointer, or the selected one, has a background
    shows_text = True  # if so, a WarningCard stands for a story with a content warning

    def __init__(self, surroundings: Surroundings) -> None:
        self.context, self.images, self.width, self.searched, self.card_list = surroundings
        self.small = SmallText()

    @abstractmethod
    def card(self, story: Story) -> Card:
        """Called for every loaded story, on screen or not, so it should only measure."""

    def close(self, successor: "Layout") -> None:  # noqa: B027 (most layouts hold nothing)
        """Called when `successor` replaces this layout, before it makes any card."""

    def section(self, day: date | None) -> date | None:
        """Neighbouring stories share a heading if their days give the same section. None is undated."""
        return day

    def heading(self, day: date | None, now: datetime) -> str:
        return formatting.day_heading(day, now)
