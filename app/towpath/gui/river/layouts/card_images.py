"""A card's images: a thumbnail beside the text, or under it a strip of several or one uncropped image."""

from enum import Enum, auto

from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QColor, QPainter

from towpath.gui.image_loader import ImageLoader
from towpath.gui.river import captions
from towpath.gui.theme.badges import paint_rounded
from towpath.gui.theme.colours import ON_BADGE, Colours
from towpath.gui.theme.fonts import SEMIBOLD, font
from towpath.gui.theme.icons import paint_icon
from towpath.gui.widgets import formatting
from towpath.model.stories import Story, StoryImage

RADIUS = 6
TILE_GAP = 4
LEAST_TILE_WIDTH = 96
MOST_TILES = 4
CAPTION = 60  # a text of at most this many characters only accompanies its image
LEAST_UNCROPPED_WIDTH = 240  # a narrower image was made to be a thumbnail
CROPPABLE = (0.6, 2.4)  # a thumbnail of an image with a ratio outside these would lose most of it
UNKNOWN_HEIGHT = 280  # the room that is left for an image whose size is not stated


class Arrangement(Enum):
    THUMBNAIL = auto()
    STRIP = auto()
    UNCROPPED = auto()


def arrangement(story: Story) -> Arrangement:
    if not story.images or captions.medium_badge(story):
        return Arrangement.THUMBNAIL
    first = story.images[0]
    text = "" if story.previewed else captions.own_text(story)
    mostly_images = not story.title or len(text) <= CAPTION or first.description.startswith(text.rstrip("…"))
    if len(story.images) >= (2 if mostly_images else 3):
        return Arrangement.STRIP
    if story.external_link or (first.width and first.width < LEAST_UNCROPPED_WIDTH):
        return Arrangement.THUMBNAIL
    ratio = first.width / first.height if first.width and first.height else 1
    is_croppable = CROPPABLE[0] <= ratio <= CROPPABLE[1]
    return Arrangement.UNCROPPED if mostly_images or not is_croppable else Arrangement.THUMBNAIL


def strip_frames(count: int, width: int, most_height: int) -> list[QRect]:
    """Frames side by side for as many of `count` images as fit."""
    count = max(2, min(count, MOST_TILES, width // LEAST_TILE_WIDTH))
    step = (width + TILE_GAP) // count
    return [QRect(number * step, 0, step - TILE_GAP, min(most_height, step)) for number in range(count)]


def uncropped_frame(image: StoryImage, width: int, most_height: int) -> QRect:
    """The room for the image. It is fixed before the image loads, so that no card moves."""
    if not (image.width and image.height):
        return QRect(0, 0, width, min(most_height, UNKNOWN_HEIGHT, width * 3 // 5))
    height = min(image.height, most_height, image.height * width // image.width)
    return QRect(0, 0, width, max(1, height))


def paint_cropped(
    painter: QPainter, frame: QRect, story: Story, url: str, images: ImageLoader, colours: Colours
) -> None:
    if pixmap := images.thumbnail(story, frame.size(), painter.device().devicePixelRatioF(), url):
        paint_rounded(painter, frame, pixmap, RADIUS)
    else:
        _paint_empty_frame(painter, frame, colours)


def paint_uncropped(
    painter: QPainter, frame: QRect, story: Story, images: ImageLoader, colours: Colours
) -> None:
    url, ratio = story.images[0].url, painter.device().devicePixelRatioF()
    if pixmap := images.uncropped(story, url, frame.size(), ratio):
        # On a dense screen the pixmap may have fewer pixels than the frame.
        size = pixmap.size().scaled(frame.size().boundedTo(pixmap.size()), Qt.AspectRatioMode.KeepAspectRatio)
        area = QRect(frame.topLeft(), size)
        if not (story.images[0].width and story.images[0].height):
            # The frame's shape was a guess, so a background fills what the image leaves of it.
            _fill(painter, frame, colours.panel)
            area.moveCenter(frame.center())
        paint_rounded(painter, area, pixmap, RADIUS)
    else:
        _paint_empty_frame(painter, frame, colours)


def paint_count_left_out(painter: QPainter, frame: QRect, count: int) -> None:
    label = QRect(frame.right() - 35, frame.bottom() - 25, 30, 20)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(0, 0, 0, 170))
    painter.drawRoundedRect(label, RADIUS, RADIUS)
    painter.setPen(QColor(ON_BADGE))
    painter.setFont(font(12, SEMIBOLD))
    painter.drawText(label, Qt.AlignmentFlag.AlignCenter, f"+{formatting.number(count)}")


def _fill(painter: QPainter, frame: QRect, colour: str) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colour))
    painter.drawRoundedRect(frame, RADIUS, RADIUS)


def _paint_empty_frame(painter: QPainter, frame: QRect, colours: Colours) -> None:
    """The placeholder for an image that is loading or has failed."""
    _fill(painter, frame, colours.hover)
    paint_icon(painter, QRect(frame.center() - QPoint(11, 11), QSize(24, 24)), "picture", colours.disabled)
