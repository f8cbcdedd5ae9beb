"""The parts that the layouts share: the unseen dot, the line that names the feed, and lines of badges."""

from collections.abc import Iterator
from typing import NamedTuple

from PySide6.QtCore import QPoint, QPointF, QRect, Qt
from PySide6.QtGui import QColor, QPainter

from towpath.gui.image_loader import ImageLoader
from towpath.gui.river import captions
from towpath.gui.river.captions import CardBadge, Link
from towpath.gui.river.layouts.base import INSET, LINE, Painting, SmallText
from towpath.gui.river.text_lines import Lines
from towpath.gui.theme.badges import paint_badge
from towpath.gui.theme.icons import paint_icon
from towpath.model.stories import Story

FEED_ICON = 16
AFTER_FEED_ICON = INSET + FEED_ICON + 7
BADGE_ICON = 14
BADGE_GAP = 14
HEART = 12
DOT_RADIUS = 3


def paint_feed_icon(
    painter: QPainter, top: int, story: Story, images: ImageLoader, painting: Painting
) -> None:
    """Paint the feed's icon on a line of small text, with a dot before it if the story is unseen."""
    if not story.seen:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(painting.colours.accent))
        painter.drawEllipse(QPointF(INSET / 2 - 1, top + LINE / 2), DOT_RADIUS, DOT_RADIUS)
    icon = images.icon(story.feed_id, FEED_ICON, painter.device().devicePixelRatioF())
    painter.setOpacity(0.6 if painting.dims(story) else 1)
    paint_badge(painter, QRect(INSET, top + 1, FEED_ICON, FEED_ICON), story.feed_title, icon)
    painter.setOpacity(1)


class SourceLine:
    """The unseen dot, the feed's icon and name, and the story's age. It is LINE pixels high."""

    def __init__(self, story: Story, small: SmallText, images: ImageLoader, width: int) -> None:
        self._story, self._small, self._images = story, small, images
        room = width - FEED_ICON - 90 - HEART * story.favourite
        self._name = Lines([small.strong.elided(story.feed_title, room)], small.strong)
        self._age = ("", Lines([], small.plain))

    def paint(self, painter: QPainter, top: int, painting: Painting) -> None:
        story, muted = self._story, painting.colours.muted
        paint_feed_icon(painter, top, story, self._images, painting)
        self._name.paint(painter, AFTER_FEED_ICON, top, muted)
        x = AFTER_FEED_ICON + self._name.width
        if story.favourite:
            paint_icon(painter, QRect(x + 4, top + 3, HEART, HEART), "heart-filled", muted)
            x += HEART + 4
        if age := captions.age(story, painting.now):
            if age != self._age[0]:
                self._age = (age, Lines([f" · {age}"], self._small.plain))
            self._age[1].paint(painter, x, top, muted)


class _PlacedBadge(NamedTuple):
    badge: CardBadge
    label: Lines
    rect: QRect


class Badges:
    """Lines of badges from the top left of `area`. Each is LINE pixels high, with `gap` between them."""

    def __init__(self, lines: list[list[CardBadge]], small: SmallText, area: QRect, gap: int = 0) -> None:
        self._small = small
        self._placed = [
            placed
            for number, line in enumerate(lines)
            for placed in self._place(line, area.translated(0, number * (gap + LINE)))
        ]

    def link_at(self, point: QPoint) -> tuple[Link, QRect] | None:
        for badge, _label, rect in self._placed:
            if badge.link and rect.adjusted(-6, -3, 6, 3).contains(point):
                return badge.link, rect
        return None

    def paint(self, painter: QPainter, painting: Painting) -> None:
        for badge, label, rect in self._placed:
            colour = painting.colours.muted if badge.quiet else painting.colours.accent
            if badge.icon:
                paint_icon(
                    painter, QRect(rect.x() - 1, rect.y() + 2, BADGE_ICON, BADGE_ICON), badge.icon, colour
                )
            x = rect.x() + rect.width() - label.width
            label.paint(painter, x, rect.y(), colour)
            if badge.link and badge.link == painting.hovered_link:
                painter.fillRect(
                    x, rect.y() + self._small.medium.baseline + 2, label.width, 1, QColor(colour)
                )

    def _place(self, line: list[CardBadge], area: QRect) -> Iterator[_PlacedBadge]:
        style, x = self._small.medium, 0
        for number, badge in enumerate(line):
            icon = BADGE_ICON + 3 if badge.icon else 0
            # Links later in the line must still fit.
            reserved = sum(
                min(style.width(each.text), 80) + BADGE_GAP for each in line[number + 1 :] if each.link
            )
            if (room := area.width() - x - icon - reserved) > 2 * BADGE_ICON:
                label = Lines([style.elided(badge.text, room)], style)
                yield _PlacedBadge(badge, label, QRect(area.x() + x, area.y(), icon + label.width, LINE))
                x += icon + label.width + BADGE_GAP
