"""The Cards layout: a story's title, the start of its text, and a thumbnail."""

from typing import NamedTuple

from PySide6.QtCore import QPoint, QRect, QSize, Qt, QUrl
from PySide6.QtGui import QColor, QPainter

from towpath.gui.river import captions
from towpath.gui.river.captions import Link
from towpath.gui.river.layouts.base import INSET, Card, Layout, Painting, Surroundings
from towpath.gui.river.layouts.parts import LINE, Badges, SmallText, SourceLine
from towpath.gui.river.text_lines import MOST_CHARACTERS, Lines, TextStyle
from towpath.gui.theme.badges import paint_rounded
from towpath.gui.theme.colours import Colours
from towpath.gui.theme.fonts import SEMIBOLD, font
from towpath.gui.theme.icons import paint_icon
from towpath.gui.widgets import formatting
from towpath.logic.search.query import highlights
from towpath.model.stories import Story

NARROW = 460


class CardsLayout(Layout):
    def __init__(self, surroundings: Surroundings) -> None:
        super().__init__(surroundings)
        compact = self.context.preferences.compact
        self.shows_images = self.context.preferences.load_pictures
        self.padding = 8 if compact else 12
        self.gap = 2 if compact else 5
        self.small = SmallText()
        size, leading = (14, 19) if compact else (16, 22)
        self.unseen_title = TextStyle(font(size, SEMIBOLD), leading)
        self.title = TextStyle(font(size), leading)
        self.post = TextStyle(font(14 if compact else 15), leading)
        self.summary = TextStyle(font(13), 18) if compact else TextStyle(font(14), 20)
        self.title_lines = 2 if compact else 3
        self.post_lines = 2 if compact else 4
        self.summary_lines = 1 if compact else 2
        self.thumbnail = (
            QSize(76, 56) if compact else QSize(84, 84) if self.width < NARROW else QSize(116, 84)
        )

    def card(self, story: Story) -> Card:
        return SummaryCard(story, self)


class _Shaped(NamedTuple):
    """A card's text, shaped and placed. Only a card that comes on screen needs it."""

    source: SourceLine
    headline: Lines
    summary: Lines
    badges: Badges


class SummaryCard(Card):
    def __init__(self, story: Story, layout: CardsLayout) -> None:
        self.story = story
        self._layout = layout
        self._shaped: _Shaped | None = None
        # A card that awaits a preview leaves room for it, so that its height need not change.
        awaits_preview = layout.images.awaits_preview(story)
        self._has_thumbnail = layout.shows_images and bool(story.image or awaits_preview)
        self._text_width = width = (
            layout.width - 2 * INSET - self._has_thumbnail * (layout.thumbnail.width() + 16)
        )
        style, most = (
            (layout.unseen_title, layout.title_lines) if story.title else (layout.post, layout.post_lines)
        )
        self._headline_lines = style.count_lines(formatting.headline(story), width, most)
        self._summary_lines = layout.summary.count_lines(self._summary, width, layout.summary_lines)
        if awaits_preview and story.title:
            self._summary_lines = layout.summary_lines
        elif awaits_preview:
            self._headline_lines = max(self._headline_lines, 2)
        text = LINE + layout.gap + self._headline_lines * style.leading
        if self._summary_lines:
            text += 2 + self._summary_lines * layout.summary.leading
        text += len(captions.badge_lines(story)) * (layout.gap + LINE)
        self.height = max(text, self._has_thumbnail * layout.thumbnail.height()) + 2 * layout.padding

    def update(self, story: Story) -> bool:
        old = self.story
        if story is old or story == old:
            self.story = story
            return True
        if story.title != old.title or len(captions.badge_lines(story)) != len(captions.badge_lines(old)):
            return False
        if story.previewed == old.previewed and (story.summary, story.image) != (old.summary, old.image):
            return False
        self.story, self._shaped = story, None
        return True

    def link_at(self, point: QPoint) -> tuple[Link, QRect] | None:
        return self._shape().badges.link_at(point)

    def paint(self, painter: QPainter, painting: Painting) -> None:
        story, layout, colours, shaped = self.story, self._layout, painting.colours, self._shape()
        dim = painting.dims(story)
        if self._has_thumbnail and story.image:
            frame = QRect(
                QPoint(layout.width - INSET - layout.thumbnail.width(), layout.padding), layout.thumbnail
            )
            painter.setOpacity(0.6 if dim else 1)
            if image := layout.images.thumbnail(
                story, layout.thumbnail, painter.device().devicePixelRatioF()
            ):
                paint_rounded(painter, frame, image, 6)
            else:
                _paint_empty_frame(painter, frame, colours)
            painter.setOpacity(1)
        shaped.source.paint(painter, layout.padding, painting)
        y = layout.padding + LINE + layout.gap
        shaped.headline.paint(painter, INSET, y, colours.muted if dim else colours.text, colours)
        shaped.summary.paint(painter, INSET, y + shaped.headline.height + 2, colours.muted, colours)
        shaped.badges.paint(painter, painting)

    @property
    def _summary(self) -> str:
        story = self.story
        return story.passage or (story.summary if story.title and story.summary != story.title else "")

    def _shape(self) -> _Shaped:
        if self._shaped:
            return self._shaped
        story, layout, width = self.story, self._layout, self._text_width
        measured = layout.unseen_title if story.title else layout.post
        # A seen title is lighter, and keeps the line breaks that it had.
        drawn = layout.title if story.title and story.seen else measured
        # Until the preview arrives, the space left for it shows the link's host.
        text = self._summary or QUrl(story.link or "").host()
        title = formatting.headline(story)[:MOST_CHARACTERS]
        headline = Lines(measured.wrap(title, width, self._headline_lines), drawn, width)
        summary = Lines(layout.summary.wrap(text, width, self._summary_lines), layout.summary, width)
        if layout.searched:
            headline.match(title, highlights(layout.searched, title, title=bool(story.title)))
            summary.match(text, highlights(layout.searched, self._summary))
        top = (
            layout.padding + LINE + 2 * layout.gap + headline.height + (summary.height and 2 + summary.height)
        )
        badges = Badges(captions.badge_lines(story), layout.small, QRect(INSET, top, width, LINE), layout.gap)
        self._shaped = _Shaped(
            SourceLine(story, layout.small, layout.images, width), headline, summary, badges
        )
        return self._shaped


def _paint_empty_frame(painter: QPainter, frame: QRect, colours: Colours) -> None:
    """The placeholder for an image that is loading or has failed."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colours.hover))
    painter.drawRoundedRect(frame, 6, 6)
    paint_icon(painter, QRect(frame.center() - QPoint(11, 11), QSize(24, 24)), "picture", colours.disabled)
