"""Paints all but the text: images, boxes, bullets, arrows, quote bars and rules."""

import re

from PySide6.QtCore import QPointF, QRect, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPixmap, QTextOption

from towpath.formats.article.blocks import BlockKind, Indent
from towpath.gui.article.document import ArticleDocument, PlacedBlock
from towpath.gui.article.image_slots import ImageSlots, Slot, fallback_font
from towpath.gui.article.style import BADGE, GUTTER, RADIUS
from towpath.gui.theme.fonts import SEMIBOLD, font
from towpath.gui.theme.icons import paint_icon
from towpath.model.translation import _

_BAR = 3
_MEDIA_URL = re.compile(
    r"youtu|vimeo|video|watch|audio|play|sound|spotify|\.(?:mp[34]|m4[av]|webm|og[agv]|mov)"
)
_SMALLEST_ROUNDED = 120
_PLAY_BADGE = 48


def paint_under(
    painter: QPainter, document: ArticleDocument, image_slots: ImageSlots, top: float, bottom: float
) -> None:
    painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
    for index in document.placed_between(top, bottom):
        placed = document.placed[index]
        paint_indents(painter, document, index)
        if placed.block.summary:
            _paint_arrow(painter, document, placed, is_open=placed.block.summary.open)
        if placed.block.kind is BlockKind.CODE:
            paint_box(painter, document.extent(placed), QColor(document.style.colours.panel))
        elif placed.block.kind is BlockKind.EMBED:
            _paint_embed(painter, document, placed)
        elif placed.block.kind is BlockKind.RULE:
            area = document.extent(placed)
            rule = QRectF(area.left(), round(area.center().y()), area.width(), 1)
            painter.fillRect(rule, QColor(document.style.colours.rule))
    paint_images(painter, document, image_slots, top, bottom)


def paint_images(
    painter: QPainter, document: ArticleDocument, image_slots: ImageSlots, top: float, bottom: float
) -> None:
    painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
    for slot in document.slots_between(top, bottom):
        if not slot.size.isEmpty():
            _paint_slot(painter, document, image_slots, slot)
            if slot.block.watch and image_slots.fallback_text(slot) is None:
                _paint_watch_button(painter, document, document.rect_of(slot))


def paint_indents(painter: QPainter, document: ArticleDocument, index: int) -> None:
    """Paint the quote bars and the bullet beside a block."""
    placed = document.placed[index]
    if Indent.QUOTE in placed.block.indents:
        _paint_quote_bars(painter, document, placed, document.placed[index - 1])
    if placed.block.marker and not placed.block.marker.style:
        _paint_bullet(painter, document, placed)


def badge_rect(document: ArticleDocument) -> QRect:
    return QRect(GUTTER, round(document.line_at(0).center().y() - BADGE / 2), BADGE, BADGE)


def paint_box(painter: QPainter, area: QRectF, colour: QColor, radius: float = RADIUS) -> None:
    box = QPainterPath()
    box.addRoundedRect(area, radius, radius)
    painter.fillPath(box, colour)


def _paint_quote_bars(
    painter: QPainter, document: ArticleDocument, placed: PlacedBlock, above: PlacedBlock
) -> None:
    block, area = placed.block, document.extent(placed)
    for depth, indent in enumerate(block.indents):
        if indent is Indent.QUOTE:
            joined = above.block.indents[: depth + 1] == block.indents[: depth + 1]
            top = round(document.extent(above).bottom() if joined else area.top())
            inset = document.style.indent(block.indents[:depth])
            left = GUTTER + (document.measure - inset - _BAR if block.rtl else inset)
            painter.fillRect(
                QRectF(left, top, _BAR, round(area.bottom()) - top), QColor(document.style.colours.edge)
            )


def _paint_bullet(painter: QPainter, document: ArticleDocument, placed: PlacedBlock) -> None:
    style, area, line = document.style, document.extent(placed), document.line_at(placed.position)
    x = area.right() + style.em(0.85) if placed.block.rtl else area.left() - style.em(0.85)
    colour, hollow = QColor(style.colours.muted), placed.block.indents.count(Indent.LIST) % 2 == 0
    painter.setPen(colour)
    painter.setBrush(Qt.BrushStyle.NoBrush if hollow else colour)
    centre = QPointF(x, line.top() + min(line.height(), style.em(1.25)) / 2 + style.size * 0.04)
    painter.drawEllipse(centre, style.size * 0.13, style.size * 0.13)


def _paint_arrow(painter: QPainter, document: ArticleDocument, placed: PlacedBlock, *, is_open: bool) -> None:
    area, side, rtl = document.extent(placed), document.style.em(1), placed.block.rtl
    top = document.line_at(placed.position).center().y() - side / 2
    arrow = QRect(round(area.right() - side if rtl else area.left()), round(top), side, side)
    icon = "chevron-down" if is_open else "chevron-left" if rtl else "chevron-right"
    paint_icon(painter, arrow, icon, document.style.colours.accent)


def _paint_watch_button(painter: QPainter, document: ArticleDocument, image: QRectF) -> None:
    style, label = document.style, _("Watch")
    painter.setFont(font(style.em(0.9), SEMIBOLD))
    side, inset = style.em(1.1), style.em(0.8)
    pill = QRectF(0, 0, painter.fontMetrics().horizontalAdvance(label) + side + 2.6 * inset, style.em(2.4))
    pill.moveCenter(image.center())
    if image.contains(pill):
        paint_box(painter, pill, QColor(style.colours.accent), pill.height() / 2)
        icon = QRect(round(pill.left() + inset), round(pill.center().y() - side / 2), side, side)
        paint_icon(painter, icon, "play", style.colours.on_accent)
        painter.setPen(QColor(style.colours.on_accent))
        painter.drawText(pill.adjusted(side + 1.4 * inset, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, label)


def _paint_embed(painter: QPainter, document: ArticleDocument, placed: PlacedBlock) -> None:
    style, area = document.style, document.extent(placed)
    paint_box(painter, area, QColor(style.colours.panel))
    side, inset = style.em(2.2), style.em(1.9)
    disc = QRectF(0, 0, side, side)
    disc.moveCenter(
        QPointF(area.right() - inset if placed.block.rtl else area.left() + inset, area.center().y())
    )
    paint_box(painter, disc, QColor(style.colours.accent), side / 2)
    margin = side / 4
    icon = "play" if _MEDIA_URL.search(placed.block.spans[0].link or "") else "external"
    paint_icon(
        painter, disc.adjusted(margin, margin, -margin, -margin).toRect(), icon, style.colours.on_accent
    )


def _paint_slot(painter: QPainter, document: ArticleDocument, image_slots: ImageSlots, slot: Slot) -> None:
    style, area = document.style, document.rect_of(slot)
    words, pixmap = image_slots.fallback_text(slot), image_slots.pixmap(slot)
    if words is None and pixmap is not None:
        _paint_image(painter, area, pixmap, QColor(style.colours.page))
        if image_slots.is_animated(slot) and not image_slots.is_playing(slot):
            _paint_play_badge(painter, area)
        return
    if words and not slot.alone:
        area.translate(0, style.em(0.2))  # align with the line's baseline
    paint_box(painter, area, QColor(style.colours.panel), RADIUS if slot.alone else 3)
    if not words:
        return
    painter.setFont(fallback_font(style))
    painter.setPen(QColor(style.colours.muted))
    if slot.alone:
        side = style.em(1.1)
        icon = QRect(round(area.left() + style.em(0.8)), round(area.center().y() - side / 2), side, side)
        paint_icon(painter, icon, "picture", style.colours.muted)
        text = area.adjusted(style.em(2.5), 0, -style.em(0.8), 0)
        painter.drawText(text, words, QTextOption(Qt.AlignmentFlag.AlignVCenter))
    else:
        shown = painter.fontMetrics().elidedText(words, Qt.TextElideMode.ElideRight, int(area.width()) - 6)
        painter.drawText(area, Qt.AlignmentFlag.AlignCenter, shown)


def _paint_play_badge(painter: QPainter, image: QRectF) -> None:
    if min(image.width(), image.height()) > _PLAY_BADGE:
        disc, margin = QRectF(0, 0, _PLAY_BADGE, _PLAY_BADGE), _PLAY_BADGE / 4
        disc.moveCenter(image.center())
        paint_box(painter, disc, QColor(0, 0, 0, 160), _PLAY_BADGE / 2)
        paint_icon(painter, disc.adjusted(margin, margin, -margin, -margin).toRect(), "play", "#ffffff")


def _paint_image(painter: QPainter, area: QRectF, pixmap: QPixmap, background: QColor) -> None:
    ratio = painter.device().devicePixelRatioF()
    exact = QSizeF(pixmap.width() / ratio, pixmap.height() / ratio)
    if abs(exact.width() - area.width()) < 1 and abs(exact.height() - area.height()) <= 1:
        area = QRectF(area.topLeft(), exact)  # scaling by a fraction of a pixel would blur it
    painter.drawPixmap(area, pixmap, QRectF(pixmap.rect()))
    if min(area.width(), area.height()) >= _SMALLEST_ROUNDED:
        corners = QPainterPath()
        corners.addRect(area.adjusted(-1, -1, 1, 1))
        corners.addRoundedRect(area, RADIUS - 2, RADIUS - 2)
        painter.fillPath(corners, background)
