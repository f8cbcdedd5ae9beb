"""The card that stands for a story until its content warning is lifted."""

from functools import cached_property

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QColor, QPainter

from towpath.gui.river import captions
from towpath.gui.river.captions import CardBadge, CardLink, Link
from towpath.gui.river.layouts.base import INSET, LINE, Card, Layout, Painting
from towpath.gui.river.layouts.parts import Badges, SourceLine
from towpath.gui.river.text_lines import Lines, TextStyle
from towpath.gui.theme.fonts import SEMIBOLD, font
from towpath.model.stories import Story
from towpath.model.translation import _

PADDING = 12
GAP = 6
BAR_PADDING = QPoint(12, 9)
MOST_LINES = 3


class WarningCard(Card):
    def __init__(self, story: Story, layout: Layout) -> None:
        self.story = story
        self._layout = layout
        self._width = width = layout.width - 2 * INSET
        bold, plain = TextStyle(font(16, SEMIBOLD), 22), TextStyle(font(14), 20)
        title = bold.wrap(story.title or "", width, MOST_LINES)
        self._title = Lines(title, TextStyle(font(16), 22) if story.seen else bold, width)
        show_width = layout.small.medium.width(_("Show"))
        room = width - 3 * BAR_PADDING.x() - show_width
        self._reason = Lines(plain.wrap(captions.warning(story), room, MOST_LINES), plain, room)
        top = PADDING + LINE + GAP + (self._title.height and self._title.height + GAP)
        self._bar = bar = QRect(INSET, top, width, self._reason.height + 2 * BAR_PADDING.y())
        area = QRect(
            bar.right() - BAR_PADDING.x() - show_width, bar.center().y() - LINE // 2 + 1, width, LINE
        )
        self._show = Badges([[CardBadge(None, _("Show"), CardLink.REVEAL)]], layout.small, area)
        lines, below = captions.badge_lines(story), top + bar.height()
        self._badges = Badges(lines, layout.small, QRect(INSET, below + GAP, width, LINE), GAP)
        self.height = below + len(lines) * (GAP + LINE) + PADDING

    @cached_property
    def _source(self) -> SourceLine:
        return SourceLine(self.story, self._layout.small, self._layout.images, self._width)

    def update(self, story: Story) -> bool:
        return story == self.story

    def link_at(self, point: QPoint) -> tuple[Link, QRect] | None:
        return (CardLink.REVEAL, self._bar) if self._bar.contains(point) else self._badges.link_at(point)

    def paint(self, painter: QPainter, painting: Painting) -> None:
        colours = painting.colours
        colour = colours.muted if painting.dims(self.story) else colours.text
        self._source.paint(painter, PADDING, painting)
        self._title.paint(painter, INSET, PADDING + LINE + GAP, colour)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colours.hover))
        painter.drawRoundedRect(self._bar, 8, 8)
        corner = self._bar.topLeft() + BAR_PADDING
        self._reason.paint(painter, corner.x(), corner.y(), colour)
        self._show.paint(painter, painting)
        self._badges.paint(painter, painting)
