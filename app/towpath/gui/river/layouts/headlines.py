"""The Headlines layout: one line for each story."""

from datetime import date, datetime, timedelta

from PySide6.QtCore import QPoint, QRect
from PySide6.QtGui import QPainter

from towpath.formats.text_direction import reads_right_to_left
from towpath.gui.river import captions
from towpath.gui.river.captions import CardBadge, CardLink, Link
from towpath.gui.river.layouts.base import INSET, LINE, Card, Layout, Painting, Surroundings
from towpath.gui.river.layouts.parts import (
    AFTER_FEED_ICON,
    BADGE_ICON,
    Badges,
    paint_feed_icon,
)
from towpath.gui.river.text_lines import MOST_CHARACTERS, Lines, TextStyle
from towpath.gui.theme.fonts import SEMIBOLD, font
from towpath.gui.theme.icons import paint_icon
from towpath.gui.widgets import formatting
from towpath.gui.widgets.text import comma_separated
from towpath.logic.search.query import highlights
from towpath.model.stories import Story
from towpath.model.translation import _

ROW = 26
SMALL_TOP = (ROW - LINE) // 2
GAP = 10
LEAST_PASSAGE = 120
NARROW = 480  # below this width, the feed's icon stands for its name


class HeadlinesLayout(Layout):
    """Days before yesterday share one heading. A heading for each would halve a slow feed's screenful."""

    widest = 960
    least_height = ROW
    heading_height = 28
    stop_line_height = 28
    ruled = False
    shows_text = False

    def __init__(self, surroundings: Surroundings) -> None:
        super().__init__(surroundings)
        self.unseen_title = TextStyle(font(14, SEMIBOLD), ROW)
        self.title = TextStyle(font(14), ROW)
        self.passage = TextStyle(font(13), ROW)
        self.name_width = 0 if self.width < NARROW else self.width // 6
        self.title_left = AFTER_FEED_ICON + (self.name_width and self.name_width + GAP)
        self.right = self.width - GAP
        self._yesterday = formatting.local_day(self.context.library.clock.now()) - timedelta(days=1)

    def card(self, story: Story) -> Card:
        return Headline(story, self)

    def section(self, day: date | None) -> date | None:
        return date.min if self._is_earlier(day) else day

    def heading(self, day: date | None, now: datetime) -> str:
        return _("Earlier") if self._is_earlier(day) else super().heading(day, now)

    def age(self, story: Story, now: datetime) -> str:
        placed = story.place.moment
        return captions.age(story, now, as_date=self._is_earlier(placed and formatting.local_day(placed)))

    def _is_earlier(self, day: date | None) -> bool:
        return day is not None and day < self._yesterday


class Headline(Card):
    """A fold or a mute takes a second line."""

    def __init__(self, story: Story, layout: HeadlinesLayout) -> None:
        self.story = story
        self.height = _height(story)
        self._layout = layout
        self._shaped: _Shaped | None = None

    def update(self, story: Story) -> bool:
        if _height(story) != self.height:
            return False
        if story is not self.story and story != self.story:
            self._shaped = None
        self.story = story
        return True

    def paint(self, painter: QPainter, painting: Painting) -> None:
        age = self._layout.age(self.story, painting.now)
        if self._shaped is None or self._shaped.age != age:
            self._shaped = _Shaped(self.story, self._layout, age)
        self._shaped.paint(painter, painting)

    def link_at(self, point: QPoint) -> tuple[Link, QRect] | None:
        if self._shaped is None:
            age = self._layout.age(self.story, self._layout.context.library.clock.now())
            self._shaped = _Shaped(self.story, self._layout, age)
        return self._shaped.link_at(point)

    def tooltip_at(self, point: QPoint) -> str:
        if point.y() >= ROW:
            return ""
        if point.x() < self._layout.title_left:
            return self.story.feed_title
        return self._shaped.tooltip_at(point) if self._shaped else ""


def _height(story: Story) -> int:
    return 2 * ROW if story.fold or story.muted_by else ROW


class _Shaped:
    """A headline's text, shaped and placed. Only a headline that comes on screen needs it."""

    def __init__(self, story: Story, layout: HeadlinesLayout, age: str) -> None:
        self.age = age
        self._story, self._layout = story, layout
        small = layout.small
        self._name = Lines([small.plain.elided(story.feed_title, layout.name_width)], small.plain)
        self._age = Lines([age], small.plain)
        # The facts are icons before the age, and line up unless the age is a date.
        right = layout.right - max(self._age.width, 36) - GAP // 2
        self._facts = []
        warning = [CardBadge("warning", story.summary, CardLink.REVEAL)] if story.content_warning else []
        facts = [*warning, *captions.links(story), *captions.facts(story), *captions.note(story)]
        facts.sort(key=lambda fact: fact.icon != "label")  # next to the labels' names
        for fact in reversed(facts):
            if fact.symbol:
                right -= BADGE_ICON + 4
                self._facts.append((fact, QRect(right, SMALL_TOP + 2, BADGE_ICON, BADGE_ICON)))
        # The labels' names go before the icons, except in a narrow river.
        names = small.medium.elided(comma_separated(story.labels), layout.name_width) if story.labels else ""
        self._labels = Lines([names] if names else [], small.medium)
        self._labels_left = right = right - (self._labels.width and self._labels.width + GAP // 2)
        self._room = right - GAP // 2 - layout.title_left
        self._text = " ".join(formatting.headline(story).split())[:MOST_CHARACTERS]
        style = layout.title if story.seen else layout.unseen_title
        shown = style.elided(self._text, self._room)
        self._cut = shown != self._text
        self._title = Lines([shown], style, self._room)
        if layout.searched:
            self._title.match(self._text, highlights(layout.searched, self._text, title=bool(story.title)))
        self._passage, self._passage_left = self._shape_passage()
        second_line = QRect(
            layout.title_left, ROW + SMALL_TOP, layout.width - INSET - layout.title_left, LINE
        )
        self._second_line = Badges([captions.hidden(story)], small, second_line)

    def _shape_passage(self) -> tuple[Lines, int]:
        """The room that the title leaves goes to the words that matched a search, or else to the note."""
        story, layout = self._story, self._layout
        room = self._room - self._title.width - GAP
        text = " ".join((story.passage or (story.summary if story.title else "")).split())
        spans = highlights(layout.searched, text) if layout.searched and room >= LEAST_PASSAGE else []
        if not spans:
            if room < LEAST_PASSAGE or not (note := captions.note(story)):
                return Lines([], layout.passage), 0
            text = note[0].text
        elif start := text.rfind(" ", 0, max(0, spans[0][0] - 8)) + 1:
            text = "…" + text[start:]
        passage = Lines([layout.passage.elided(text, room)], layout.passage, room)
        passage.match(text, highlights(layout.searched, text))
        after_title = 0 if reads_right_to_left(self._text) else self._title.width + GAP
        return passage, layout.title_left + after_title

    def paint(self, painter: QPainter, painting: Painting) -> None:
        story, layout, colours = self._story, self._layout, painting.colours
        paint_feed_icon(painter, SMALL_TOP, story, layout.images, painting)
        if layout.name_width:
            self._name.paint(painter, AFTER_FEED_ICON, SMALL_TOP, colours.muted)
        colour = colours.muted if painting.dims(story) else colours.text
        self._title.paint(painter, layout.title_left, 0, colour, colours)
        self._passage.paint(painter, self._passage_left, 0, colours.muted, colours)
        self._labels.paint(painter, self._labels_left, SMALL_TOP, colours.accent)
        for fact, rect in self._facts:
            paint_icon(painter, rect, fact.symbol, colours.accent)
        self._age.paint(painter, layout.right - self._age.width, SMALL_TOP, colours.muted)
        self._second_line.paint(painter, painting)

    def link_at(self, point: QPoint) -> tuple[Link, QRect] | None:
        for fact, rect in self._facts:
            if fact.link and rect.adjusted(-2, -6, 2, 6).contains(point):
                return fact.link, rect
        text = QRect(self._layout.title_left, 0, self._room, ROW)
        if self._story.content_warning and not self._story.title and text.contains(point):
            return CardLink.REVEAL, text
        return self._second_line.link_at(point)

    def tooltip_at(self, point: QPoint) -> str:
        for fact, rect in self._facts:
            if rect.left() - 2 <= point.x() <= rect.right() + 2:
                return fact.spoken or fact.text
        return self._text if self._cut else ""
