"""A card of the Whole stories layout: the source, the title, the body once it is loaded, and the badges."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from PySide6.QtCore import QPoint, QRect, QRectF
from PySide6.QtGui import QColor, QPainter

from towpath.gui.article.painting import paint_box
from towpath.gui.river import captions
from towpath.gui.river.captions import CardBadge, CardLink, Link, WebLink
from towpath.gui.river.layouts.base import INSET, LINE, Card, Layout, Painting
from towpath.gui.river.layouts.parts import Badges, SourceLine
from towpath.gui.river.layouts.whole_body import Body
from towpath.gui.river.text_lines import MOST_CHARACTERS, Lines, TextStyle
from towpath.gui.theme.fonts import SEMIBOLD, font
from towpath.logic.search.query import highlights
from towpath.model.stories import Story
from towpath.model.translation import _

_PADDING, _GAP = 16, 6
_TITLE_LINES, _PASSAGE_LINES = 5, 2
_DIMMED = 0.65
_PLACEHOLDER_PITCH, _PLACEHOLDER_BAR = 26, 10


@dataclass(slots=True)
class CardStyles:
    unseen_title: TextStyle
    title: TextStyle
    passage: TextStyle

    @classmethod
    def for_text_of(cls, size: int) -> "CardStyles":
        pixels, leading = round(size * 1.2), round(size * 1.6)
        return cls(
            TextStyle(font(pixels, SEMIBOLD), leading),
            TextStyle(font(pixels), leading),
            TextStyle(font(14), 20),
        )


class _Shaped(NamedTuple):
    source: SourceLine
    title: Lines
    passage: Lines
    badges: Badges


class WholeCard(Card):
    def __init__(
        self, story: Story, layout: Layout, styles: CardStyles, body: Body | None, painted: Callable[[], None]
    ) -> None:
        self.story = story
        self.body = body
        self.held_back = False  # a body that is still loading will move it, so it shows no text yet
        self._layout, self._styles, self._painted = layout, styles, painted
        self._width = layout.width - 2 * INSET
        self._title_lines = styles.unseen_title.count_lines(story.title or "", self._width, _TITLE_LINES)
        title_height = self._title_lines * styles.unseen_title.leading
        self.body_top = _PADDING + LINE + _GAP + (title_height and title_height + _GAP + 2)
        # A guess. The height is kept when the body is unloaded again.
        self._body_height = 30 + 2 * len(story.summary[:200]) + 300 * bool(story.image)
        self._is_cut = self._shows_passage = False
        self._minutes = 0
        self._shaped: _Shaped | None = None
        self.measure()

    def measure(self) -> None:
        if self.body:
            excerpt = self.body.excerpt
            self._body_height, self._is_cut, self._minutes = excerpt.height, excerpt.is_cut, self.body.minutes
            self._shows_passage = bool(self.story.passage) and not excerpt.shows_match
        passage = self._shows_passage * (_GAP + _PASSAGE_LINES * self._styles.passage.leading)
        self._badges_top = self.body_top + self._body_height + passage + _GAP
        self.height = self._badges_top - _GAP + len(self._badge_lines()) * (_GAP + LINE) + _PADDING
        self._shaped = None

    def update(self, story: Story) -> bool:
        old = self.story
        if story is not old and story != old:
            if (story.title, story.content_warning) != (old.title, old.content_warning):
                return False
            if len(captions.badge_lines(story)) != len(captions.badge_lines(old)):
                return False
            self._shaped = None
        self.story = story
        return True

    def spoken_text(self) -> str:
        if self.body is None:
            return ""
        return "\n".join([self.body.excerpt.spoken, *([_("Enter opens the rest.")] if self._is_cut else [])])

    def link_at(self, point: QPoint) -> tuple[Link, QRect] | None:
        if self.body and (url := self.body.excerpt.link_at(point - QPoint(INSET, self.body_top))):
            # Footnotes and folded details are read in the article.
            return CardLink.OPEN if url.startswith("#") else WebLink(url), QRect(point, point)
        return self._shape().badges.link_at(point)

    def tooltip_at(self, point: QPoint) -> str:
        return self.body.excerpt.tooltip_at(point - QPoint(INSET, self.body_top)) if self.body else ""

    def paint(self, painter: QPainter, painting: Painting) -> None:
        colours, dim = painting.colours, painting.dims(self.story)
        self._painted()
        if self.body or not self.held_back:
            shaped = self._shape()
            shaped.source.paint(painter, _PADDING, painting)
            colour = colours.muted if dim else colours.text
            shaped.title.paint(painter, INSET, _PADDING + LINE + _GAP, colour, colours)
        if self.body is None:
            self._paint_placeholder(painter, QColor(colours.panel))
            return
        shaped.passage.paint(painter, INSET, self.body_top + self._body_height + _GAP, colours.muted, colours)
        shaped.badges.paint(painter, painting)
        painter.translate(INSET, self.body_top)
        painter.setOpacity(_DIMMED if dim else 1)
        self.body.excerpt.paint(painter)

    def _paint_placeholder(self, painter: QPainter, colour: QColor) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for y in range(self.body_top + _GAP, self.body_top + self._body_height, _PLACEHOLDER_PITCH):
            paint_box(painter, QRectF(INSET, y, self._width, _PLACEHOLDER_BAR), colour, _PLACEHOLDER_BAR / 2)

    def _badge_lines(self) -> list[list[CardBadge]]:
        if not self._is_cut:
            return captions.badge_lines(self.story)
        text = _("Continue reading · {minutes} min") if self._minutes else _("Continue reading")
        more = CardBadge(None, text.format(minutes=self._minutes), CardLink.OPEN)
        return [[more], *captions.badge_lines(self.story)]

    def _shape(self) -> _Shaped:
        if self._shaped:
            return self._shaped
        story, layout, styles, width = self.story, self._layout, self._styles, self._width
        words = (story.title or "")[:MOST_CHARACTERS]
        found = story.passage if self._shows_passage else ""
        # A seen title is lighter, and keeps the line breaks that it had.
        drawn = styles.title if story.seen else styles.unseen_title
        title = Lines(styles.unseen_title.wrap(words, width, self._title_lines), drawn, width)
        passage = Lines(styles.passage.wrap(found, width, _PASSAGE_LINES), styles.passage, width)
        if layout.searched:
            title.match(words, highlights(layout.searched, words, title=True))
            passage.match(found, highlights(layout.searched, found))
        badges = Badges(self._badge_lines(), layout.small, QRect(INSET, self._badges_top, width, LINE), _GAP)
        self._shaped = _Shaped(SourceLine(story, layout.small, layout.images, width), title, passage, badges)
        return self._shaped
