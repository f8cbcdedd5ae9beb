"""One story's card: how tall it is, and how it is painted."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from PySide6.QtCore import QPoint, QRect, QSize, Qt, QUrl
from PySide6.QtGui import QColor, QPainter

from towpath.gui.image_loader import ImageLoader
from towpath.gui.river import captions
from towpath.gui.river.captions import CardBadge, CardLink
from towpath.gui.river.text_lines import MOST_CHARACTERS, Lines, TextStyle
from towpath.gui.theme.badges import paint_badge, paint_rounded
from towpath.gui.theme.colours import Colours
from towpath.gui.theme.fonts import MEDIUM, SEMIBOLD, font
from towpath.gui.theme.icons import paint_icon
from towpath.gui.widgets import formatting
from towpath.logic.search.query import Query, highlights
from towpath.model.preferences import Preferences
from towpath.model.stories import Story

INSET = 14
FEED_ICON = 16
BADGE_ICON = 14
BADGE_GAP = 14
HEART = 12
NARROW = 460
LEAST_HEIGHT = 55  # compact, with one line


class CardStyle:
    """What all the cards in the list share."""

    def __init__(self, width: int, preferences: Preferences, searched: Query = ()) -> None:
        self.searched = searched
        compact = preferences.compact
        self.width = width
        self.images = preferences.load_pictures
        self.padding = 8 if compact else 12
        self.gap = 2 if compact else 5
        self.source = TextStyle(font(12, SEMIBOLD), 18)
        self.age = TextStyle(font(12), 18)
        self.badge = TextStyle(font(12, MEDIUM), 18)
        size, leading = (14, 19) if compact else (16, 22)
        self.title = TextStyle(font(size, SEMIBOLD), leading)
        self.opened_title = TextStyle(font(size), leading)
        self.post = TextStyle(font(14 if compact else 15), leading)
        self.summary = TextStyle(font(13), 18) if compact else TextStyle(font(14), 20)
        self.title_lines = 2 if compact else 3
        self.post_lines = 2 if compact else 4
        self.summary_lines = 1 if compact else 2
        self.thumbnail = QSize(76, 56) if compact else QSize(84, 84) if width < NARROW else QSize(116, 84)


class _PlacedBadge(NamedTuple):
    badge: CardBadge
    label: Lines
    rect: QRect  # relative to the card's top left corner


@dataclass(slots=True)
class _Layout:
    dim: bool
    source: Lines
    headline: Lines
    summary: Lines
    badges: list[_PlacedBadge]


class Card:
    def __init__(self, story: Story, style: CardStyle, *, awaits_preview: bool) -> None:
        """A card that awaits a preview leaves room for it, so that its height need not change."""
        self.story = story
        self._style = style
        self._layout: _Layout | None = None
        self._age = ("", Lines([], style.age))
        self._has_room_for_image = style.images and bool(story.image or awaits_preview)
        width = self._text_width(beside_image=self._has_room_for_image)
        text_style, most = (style.title, style.title_lines) if story.title else (style.post, style.post_lines)
        self._headline_lines = text_style.count_lines(formatting.headline(story), width, most)
        self._summary_lines = style.summary.count_lines(self._summary, width, style.summary_lines)
        if awaits_preview and story.title:
            self._summary_lines = style.summary_lines
        elif awaits_preview:
            self._headline_lines = max(self._headline_lines, 2)
        text = style.source.leading + style.gap + self._headline_lines * text_style.leading
        if self._summary_lines:
            text += 2 + self._summary_lines * style.summary.leading
        text += len(captions.badge_lines(story)) * (style.gap + style.badge.leading)
        image = style.thumbnail.height() if self._has_room_for_image else 0
        self.height = max(text, image) + 2 * style.padding

    def update(self, story: Story) -> bool:
        """Show a newer state of the story. Returns False if the height may change, which needs a new card."""
        old = self.story
        if story is old or story == old:
            self.story = story
            return True
        if story.title != old.title or len(captions.badge_lines(story)) != len(captions.badge_lines(old)):
            return False
        if story.previewed == old.previewed and (story.summary, story.image) != (old.summary, old.image):
            return False
        self.story, self._layout = story, None
        return True

    def link_at(self, point: QPoint) -> tuple[CardLink, QRect] | None:
        """The link at `point` and its rectangle, both relative to the card's top left corner."""
        for badge, _label, rect in (self._layout or self._lay_out(dim=False)).badges:
            if badge.link and rect.adjusted(-6, -3, 6, 3).contains(point):
                return badge.link, rect
        return None

    def underline(self, painter: QPainter, corner: QPoint, link: CardLink, colour: str) -> None:
        for badge, label, rect in self._layout.badges if self._layout else ():
            if badge.link is link:
                end = corner + rect.topRight() + QPoint(1, self._style.badge.baseline + 2)
                painter.fillRect(end.x() - label.width, end.y(), label.width, 1, QColor(colour))

    def paint(
        self,
        painter: QPainter,
        rect: QRect,
        colours: Colours,
        images: ImageLoader,
        now: datetime,
        selected: bool,
    ) -> None:
        story, style, dim = self.story, self._style, self.story.opened and not selected
        if self._layout is None or self._layout.dim != dim:
            self._layout = self._lay_out(dim)
        layout = self._layout
        ratio = painter.device().devicePixelRatioF()
        x, y = rect.x() + INSET, rect.y() + style.padding
        if self._shows_image:
            frame = QRect(rect.topRight(), style.thumbnail)
            frame.translate(1 - INSET - frame.width(), style.padding)
            painter.setOpacity(0.6 if dim else 1)
            if image := images.thumbnail(story, style.thumbnail, ratio):
                paint_rounded(painter, frame, image, 6)
            else:
                _paint_empty_frame(painter, frame, colours)
            painter.setOpacity(1)

        icon = images.icon(story.feed_id, FEED_ICON, ratio)
        paint_badge(painter, QRect(x, y + 1, FEED_ICON, FEED_ICON), story.feed_title, icon)
        layout.source.paint(painter, x + FEED_ICON + 7, y, colours.muted)
        after = x + FEED_ICON + 7 + layout.source.width
        if story.favourite:
            paint_icon(painter, QRect(after + 4, y + 3, HEART, HEART), "heart-filled", colours.muted)
            after += HEART + 4
        if age := captions.age(story, now):
            if age != self._age[0]:
                self._age = (age, Lines([f" · {age}"], style.age))
            self._age[1].paint(painter, after, y, colours.muted)

        y += style.source.leading + style.gap
        layout.headline.paint(painter, x, y, colours.muted if dim else colours.text, colours)
        layout.summary.paint(painter, x, y + layout.headline.height + 2, colours.muted, colours)
        for badge, label, area in layout.badges:
            x, y = rect.x() + area.x(), rect.y() + area.y()
            colour = colours.muted if badge.icon == "mute" else colours.accent
            if badge.icon:
                paint_icon(painter, QRect(x - 1, y + 2, BADGE_ICON, BADGE_ICON), badge.icon, colour)
            label.paint(painter, x + area.width() - label.width, y, colour)

    @property
    def _summary(self) -> str:
        story = self.story
        return story.passage or (story.summary if story.title and story.summary != story.title else "")

    @property
    def _shows_image(self) -> bool:
        return self._has_room_for_image and self.story.image is not None

    def _text_width(self, *, beside_image: bool) -> int:
        style = self._style
        return style.width - 2 * INSET - (style.thumbnail.width() + 16 if beside_image else 0)

    def _lay_out(self, dim: bool) -> _Layout:
        story, style = self.story, self._style
        width = self._text_width(beside_image=self._has_room_for_image)
        measured = style.title if story.title else style.post
        # An opened title is lighter, and keeps the line breaks that it had.
        drawn = style.opened_title if story.title and dim else measured
        # Until the preview arrives, the space left for it shows the link's host.
        text = self._summary or QUrl(story.link or "").host()
        title = formatting.headline(story)[:MOST_CHARACTERS]
        headline = Lines(measured.wrap(title, width, self._headline_lines), drawn, width)
        summary = Lines(style.summary.wrap(text, width, self._summary_lines), style.summary, width)
        if style.searched:
            headline.match(title, highlights(style.searched, title, title=bool(story.title)))
            summary.match(text, highlights(style.searched, self._summary))
        top = style.padding + style.source.leading + 2 * style.gap + headline.height
        top += summary.height and 2 + summary.height
        badges = [
            each
            for number, line in enumerate(captions.badge_lines(story))
            for each in self._place_badges(line, top + number * (style.gap + style.badge.leading), width)
        ]
        room = width - FEED_ICON - 90 - HEART * story.favourite
        source = Lines([style.source.elided(story.feed_title, room)], style.source)
        return _Layout(dim, source, headline, summary, badges)

    def _place_badges(self, line: list[CardBadge], top: int, width: int) -> Iterator[_PlacedBadge]:
        text_style, x = self._style.badge, 0
        for number, badge in enumerate(line):
            icon = BADGE_ICON + 3 if badge.icon else 0
            # Links later in the line must still fit.
            reserved = sum(
                min(text_style.width(each.text), 80) + BADGE_GAP for each in line[number + 1 :] if each.link
            )
            if (room := width - x - icon - reserved) > 2 * BADGE_ICON:
                label = Lines([text_style.elided(badge.text, room)], text_style)
                yield _PlacedBadge(
                    badge, label, QRect(INSET + x, top, icon + label.width, text_style.leading)
                )
                x += icon + label.width + BADGE_GAP


def _paint_empty_frame(painter: QPainter, frame: QRect, colours: Colours) -> None:
    """The placeholder for an image that is loading or has failed."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colours.hover))
    painter.drawRoundedRect(frame, 6, 6)
    paint_icon(painter, QRect(frame.center() - QPoint(11, 11), QSize(24, 24)), "picture", colours.disabled)
