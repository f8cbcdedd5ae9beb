"""The Cards layout: a story's title, the start of its text, and its images."""

from typing import NamedTuple

from PySide6.QtCore import QPoint, QRect, QSize
from PySide6.QtGui import QPainter

from towpath.gui.river import captions
from towpath.gui.river.captions import Link
from towpath.gui.river.layouts.base import INSET, LINE, Card, Layout, Painting, Surroundings
from towpath.gui.river.layouts.card_images import (
    Arrangement,
    arrangement,
    paint_count_left_out,
    paint_cropped,
    paint_uncropped,
    strip_frames,
    uncropped_frame,
)
from towpath.gui.river.layouts.parts import Badges, SourceLine
from towpath.gui.river.text_lines import MOST_CHARACTERS, Lines, TextStyle
from towpath.gui.theme.colours import Colours
from towpath.gui.theme.fonts import SEMIBOLD, font
from towpath.gui.widgets import formatting
from towpath.logic.search.query import highlights
from towpath.model.stories import Story

NARROW = 460
IMAGE_GAP = 8


class CardsLayout(Layout):
    def __init__(self, surroundings: Surroundings) -> None:
        super().__init__(surroundings)
        compact = self.context.preferences.compact
        self.shows_images = self.context.preferences.load_pictures
        self.padding = 8 if compact else 12
        self.gap = 2 if compact else 5
        size, leading = (14, 19) if compact else (16, 22)
        self.unseen_title = TextStyle(font(size, SEMIBOLD), leading)
        self.title = TextStyle(font(size), leading)
        self.post = TextStyle(font(14 if compact else 15), leading)
        self.summary = TextStyle(font(13), 18) if compact else TextStyle(font(14), 20)
        self.title_lines = 2 if compact else 3
        self.post_lines = 4 if compact else 12
        self.summary_lines = 1 if compact else 2
        self.strip_height = 64 if compact else 116
        self.most_image_height = 180 if compact else 360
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
        self._arrangement = arrangement(story) if layout.shows_images else Arrangement.THUMBNAIL
        beside = self._arrangement is Arrangement.THUMBNAIL
        # A card that awaits a preview leaves room for it, so that its height need not change.
        awaits_preview = beside and layout.images.awaits_preview(story)
        self._has_thumbnail = beside and layout.shows_images and bool(story.image or awaits_preview)
        self._text_width = layout.width - 2 * INSET - self._has_thumbnail * (layout.thumbnail.width() + 16)
        bottom = self._measure_text(awaits_preview)
        self._frames = [frame.translated(INSET, bottom + IMAGE_GAP) for frame in self._frames_under_text()]
        self._badges_top = (self._frames[0].bottom() + 3 if self._frames else bottom) + layout.gap
        bottom = self._badges_top - layout.gap + len(captions.badge_lines(story)) * (layout.gap + LINE)
        self.height = (
            max(bottom, layout.padding + self._has_thumbnail * layout.thumbnail.height()) + layout.padding
        )

    def update(self, story: Story) -> bool:
        old = self.story
        if story is old or story == old:
            self.story = story
            return True
        if (story.title, story.images, story.content_warning) != (old.title, old.images, old.content_warning):
            return False
        if len(captions.badge_lines(story)) != len(captions.badge_lines(old)):
            return False
        if story.previewed == old.previewed and (story.summary, story.image) != (old.summary, old.image):
            return False
        self.story, self._shaped = story, None
        return True

    def link_at(self, point: QPoint) -> tuple[Link, QRect] | None:
        return self._shape().badges.link_at(point)

    def tooltip_at(self, point: QPoint) -> str:
        shown = zip(self._frames, self.story.images, strict=False)
        return next((image.description for frame, image in shown if frame.contains(point)), "")

    def paint(self, painter: QPainter, painting: Painting) -> None:
        layout, colours, shaped = self._layout, painting.colours, self._shape()
        dim = painting.dims(self.story)
        painter.setOpacity(0.6 if dim else 1)
        self._paint_images(painter, colours)
        painter.setOpacity(1)
        shaped.source.paint(painter, layout.padding, painting)
        y = layout.padding + LINE + layout.gap
        shaped.headline.paint(painter, INSET, y, colours.muted if dim else colours.text, colours)
        shaped.summary.paint(painter, INSET, y + shaped.headline.height + 2, colours.muted, colours)
        shaped.badges.paint(painter, painting)

    def _paint_images(self, painter: QPainter, colours: Colours) -> None:
        story, layout = self.story, self._layout
        if self._arrangement is Arrangement.UNCROPPED:
            paint_uncropped(painter, self._frames[0], story, layout.images, colours)
        elif self._arrangement is Arrangement.STRIP:
            for frame, image in zip(self._frames, story.images, strict=False):
                paint_cropped(painter, frame, story, image.url, layout.images, colours)
            if left_out := len(story.images) - len(self._frames):
                paint_count_left_out(painter, self._frames[-1], left_out)
        elif self._has_thumbnail and story.image:
            corner = QPoint(layout.width - INSET - layout.thumbnail.width(), layout.padding)
            paint_cropped(
                painter, QRect(corner, layout.thumbnail), story, story.image, layout.images, colours
            )

    @property
    def _summary(self) -> str:
        story = self.story
        return story.passage or (captions.own_text(story) if story.title else "")

    @property
    def _site(self) -> str:
        """What a story without text shows in its place, unless its badges name the site."""
        if self.story.title and self._arrangement is Arrangement.THUMBNAIL and not captions.links(self.story):
            return captions.site_of(self.story.link)
        return ""

    def _measure_text(self, awaits_preview: bool) -> int:
        """Count the lines of text, and return where they end."""
        story, layout, width = self.story, self._layout, self._text_width
        style, most = (
            (layout.unseen_title, layout.title_lines) if story.title else (layout.post, layout.post_lines)
        )
        self._headline_lines = style.count_lines(formatting.headline(story), width, most)
        # A link post's preview gets one line, because its links take another.
        most = 1 if (awaits_preview or story.previewed) and captions.links(story) else layout.summary_lines
        self._summary_lines = layout.summary.count_lines(self._summary or self._site, width, most)
        if awaits_preview and story.title:
            self._summary_lines = most
        elif awaits_preview:
            self._headline_lines = max(self._headline_lines, 2)
        summary = self._summary_lines and 2 + self._summary_lines * layout.summary.leading
        return layout.padding + LINE + layout.gap + self._headline_lines * style.leading + summary

    def _frames_under_text(self) -> list[QRect]:
        images, layout = self.story.images, self._layout
        match self._arrangement:
            case Arrangement.STRIP:
                return strip_frames(len(images), self._text_width, layout.strip_height)
            case Arrangement.UNCROPPED:
                return [uncropped_frame(images[0], self._text_width, layout.most_image_height)]
        return []

    def _shape(self) -> _Shaped:
        if self._shaped:
            return self._shaped
        story, layout, width = self.story, self._layout, self._text_width
        measured = layout.unseen_title if story.title else layout.post
        # A seen title is lighter, and keeps the line breaks that it had.
        drawn = layout.title if story.title and story.seen else measured
        title, text = formatting.headline(story)[:MOST_CHARACTERS], self._summary or self._site
        headline = Lines(measured.wrap(title, width, self._headline_lines), drawn, width)
        summary = Lines(layout.summary.wrap(text, width, self._summary_lines), layout.summary, width)
        if layout.searched:
            headline.match(title, highlights(layout.searched, title, title=bool(story.title)))
            summary.match(text, highlights(layout.searched, self._summary))
        top = self._badges_top
        if not self._frames:  # the badges do not wait under the room for a preview
            top = (
                layout.padding
                + LINE
                + 2 * layout.gap
                + headline.height
                + (summary.height and 2 + summary.height)
            )
        badges = Badges(captions.badge_lines(story), layout.small, QRect(INSET, top, width, LINE), layout.gap)
        self._shaped = _Shaped(
            SourceLine(story, layout.small, layout.images, width), headline, summary, badges
        )
        return self._shaped
