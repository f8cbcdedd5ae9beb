"""A row of the river: a card, and above it any day heading and the "You stopped here" line."""

from bisect import bisect_right
from collections.abc import Callable
from datetime import date, datetime
from typing import NamedTuple

from PySide6.QtCore import QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QHelpEvent, QPainter, QPen, QRegion
from PySide6.QtWidgets import (
    QAbstractItemView,
    QListView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QToolTip,
)

from towpath.gui.context import Context
from towpath.gui.image_loader import ImageLoader
from towpath.gui.river.captions import Link, WebLink
from towpath.gui.river.layouts.base import INSET, Card, CardList, Layout, Painting, Surroundings
from towpath.gui.river.layouts.cards import CardsLayout
from towpath.gui.river.layouts.choice import LayoutKind
from towpath.gui.river.layouts.headlines import HeadlinesLayout
from towpath.gui.river.layouts.warning import WarningCard
from towpath.gui.river.model import Index, LoadedRange
from towpath.gui.widgets import formatting
from towpath.gui.widgets.basic import plain_tooltip
from towpath.logic.search.query import Query
from towpath.model.stories import Place, Story
from towpath.model.translation import _

GUTTER = 12
FOOTER_HEIGHT = 84


class Stop(NamedTuple):
    """Where "You stopped here" goes: the previous session's newest story, and when it ended."""

    place: Place
    moment: datetime


class RiverRow(NamedTuple):
    card: Card
    day: date | None
    heading: bool
    stop_line: bool
    card_top: int  # from the top of the row
    top: int  # from the top of the first row
    height: int


def layout_class(kind: LayoutKind) -> type[Layout]:
    if kind is LayoutKind.WHOLE:
        # Imported here, so that a launch in another layout does not load the article's code.
        from towpath.gui.river.layouts.whole import WholeLayout

        return WholeLayout
    return HeadlinesLayout if kind is LayoutKind.HEADLINES else CardsLayout


class RiverDelegate(QStyledItemDelegate):
    def __init__(
        self,
        context: Context,
        images: ImageLoader,
        view: QListView,
        card_list: CardList,
        presented: Callable[[Story], Story],
    ) -> None:
        """`presented` gives the form of a story that its card shows."""
        super().__init__(view)
        self.rows: list[RiverRow] = []
        self.stop: Stop | None = None
        self.left = GUTTER
        self.hovered: int | None = None  # a story's id
        self.hovered_link: Link | None = None
        self.searched: Query = ()
        self.by_star_time = False  # whether the day headings say when the stories were starred
        self.focus_ring = False
        self.kind = LayoutKind.CARDS
        self._context = context
        self._images = images
        self._view = view
        self._card_list = card_list
        self._presented = presented
        self._layout = self._new_layout(CardsLayout.widest)
        self._laid_out_for: object = None
        self._cards: dict[int, Card] = {}

    @property
    def width(self) -> int:
        return self._layout.width

    @property
    def stop_line_height(self) -> int:
        """The space that is left for "You stopped here", which is a widget."""
        return self._layout.stop_line_height

    def arrange(self, loaded: LoadedRange) -> None:
        preferences, room = self._context.preferences, self._view.width()
        # The scroll bar is the right-hand gutter.
        width = min(layout_class(self.kind).widest, room - 2 * GUTTER)
        self.left = (room - width) // 2
        today = formatting.local_day(self._context.library.clock.now())
        wanted = (self.kind, width, preferences, self.searched, today)
        if wanted != self._laid_out_for:
            self._layout.close(layout := self._new_layout(width))
            self._laid_out_for, self._layout, self._cards = wanted, layout, {}
        self._cards = {story.id: self._card(self._presented(story)) for story in loaded.stories}
        stop_row = loaded.row_at(self.stop.place) if self.stop else 0
        self.rows, top, section = [], 0, self._layout.section
        for number, card in enumerate(self._cards.values()):
            moment = card.story.place.moment
            day = formatting.local_day(moment) if moment else None
            heading = section(day) != section(self.rows[-1].day) if number else not loaded.more_above
            stop_line = 0 < number == stop_row
            card_top = self._layout.heading_height * heading + self._layout.stop_line_height * stop_line
            height = card_top + card.height + (FOOTER_HEIGHT if number == len(self._cards) - 1 else 0)
            self.rows.append(RiverRow(card, day, heading, stop_line, card_top, top, height))
            top += height

    def spoken_text(self, story: Story) -> str:
        card = self._cards.get(story.id)
        return card.spoken_text() if card else ""

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(1, self.rows[index.row()].height)

    def paint_rows(self, painter: QPainter, region: QRegion, scrolled: int) -> None:
        """Paint what lies in `region` of a list that is scrolled down by `scrolled` pixels."""
        bounds = region.boundingRect()
        first = bisect_right(self.rows, scrolled + bounds.top(), key=lambda row: row.top + row.height)
        end = bisect_right(self.rows, scrolled + bounds.bottom(), key=lambda row: row.top)
        for number, row in enumerate(self.rows[first:end], first):
            area = QRect(0, row.top - scrolled, self._view.width(), row.height)
            if region.intersects(area):
                painter.save()
                # Stacked accents can overflow a card, and a whole story draws only what is within the clip.
                painter.setClipRect(region.intersected(area).boundingRect())
                self._paint_row(painter, number, area.y())
                painter.restore()

    def _paint_row(self, painter: QPainter, number: int, top: int) -> None:
        row = self.rows[number]
        colours, now = self._context.theme.colours, self._context.library.clock.now()
        rect = QRect(self.left, top + row.card_top, self.width, row.card.height)
        if row.heading:
            painter.setFont(self._layout.small.strong.font)
            painter.setPen(QColor(colours.muted))
            baseline = rect.y() - self._layout.heading_height // 4 - 1
            heading = self._layout.heading(row.day, now)
            heading = _("Starred · {day}").format(day=heading) if self.by_star_time else heading
            painter.drawText(self.left + INSET, baseline, heading)
        selected = self._view.selectionModel().isRowSelected(number)
        if selected and not self._layout.tinted:
            ring = self.focus_ring and self._view.hasFocus()
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(colours.accent if ring else colours.edge), 1))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(QRectF(rect).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)
        elif self._layout.tinted and (selected or row.card.story.id == self.hovered):
            ring = selected and self.focus_ring and self._view.hasFocus()
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(colours.accent), 1) if ring else QPen(Qt.PenStyle.NoPen))
            painter.setBrush(QColor(colours.selected if selected else colours.panel))
            painter.drawRoundedRect(QRectF(rect).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)
        elif self._layout.ruled and not self._is_above_highlight(number):
            painter.fillRect(
                rect.x() + INSET, rect.bottom(), rect.width() - 2 * INSET, 1, QColor(colours.rule)
            )
        hovered_link = self.hovered_link if row.card.story.id == self.hovered else None
        painter.translate(rect.topLeft())
        row.card.paint(painter, Painting(colours, now, selected, hovered_link))

    def helpEvent(
        self, event: QHelpEvent, view: QAbstractItemView, option: QStyleOptionViewItem, index: Index
    ) -> bool:
        text = ""
        if index.isValid():
            row = self.rows[index.row()]
            point = event.pos() - QPoint(self.left, view.visualRect(index).y() + row.card_top)
            if QRect(0, 0, self.width, row.card.height).contains(point):
                found = row.card.link_at(point)
                text = found[0].url if found and isinstance(found[0], WebLink) else row.card.tooltip_at(point)
        QToolTip.showText(event.globalPos(), plain_tooltip(text), view)
        return bool(text)

    def _new_layout(self, width: int) -> Layout:
        surroundings = Surroundings(self._context, self._images, width, self.searched, self._card_list)
        return layout_class(self.kind)(surroundings)

    def _card(self, story: Story) -> Card:
        card = self._cards.get(story.id)
        if card and card.update(story):
            return card
        if story.content_warning and self._layout.shows_text:
            return WarningCard(story, self._layout)
        return self._layout.card(story)

    def _is_above_highlight(self, number: int) -> bool:
        if number + 1 == len(self.rows) or (below := self.rows[number + 1]).card_top:
            return False
        hovered = self._layout.tinted and below.card.story.id == self.hovered
        return hovered or self._view.currentIndex().row() == number + 1
