"""Sizes the open story's images, loads those near the viewport, and plays animations."""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass, field

from PySide6.QtCore import QObject, QRect, QSize, Qt, Signal
from PySide6.QtGui import QFont, QFontMetrics, QPixmap

from towpath.formats.article.blocks import Block, BlockKind, InlineImage
from towpath.formats.images.pixels import LONGEST_SIDE
from towpath.formats.text import shorten
from towpath.gui.article.style import ArticleStyle
from towpath.gui.context import Context
from towpath.gui.image_loader import as_pixmap
from towpath.gui.theme.fonts import font
from towpath.gui.viewer.animation import Animation
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.stories import Story
from towpath.model.translation import _

_NEARLY_FULL = 0.8  # of the text's width; a wider image is stretched to line up with the text
_DEFAULT_ASPECT = 9 / 16
# An image may run wider than the text if that is clearly wider, and leaves the pane a margin.
_WIDE_LEAST, _WIDE_MOST = 1.12, 1.45  # of the text's width
_WIDE_MARGIN = 40
_WIDE_ASPECT = 0.8  # a taller image would fill the screen
_MAX_LOADED = 60


@dataclass(slots=True)
class Slot:
    """The space reserved for one image in the document."""

    position: int
    image: InlineImage
    block: Block
    share: float  # the part of the text's width that it may fill
    gap: float  # the top margin of its block
    link: str | None
    size: QSize = field(default_factory=QSize)

    @property
    def alone(self) -> bool:
        return self.block.kind is BlockKind.IMAGE


def fallback_font(style: ArticleStyle) -> QFont:
    return font(style.em(0.82))


class ImageSlots(QObject):
    arrived = Signal(str)  # the URL of an image that has loaded or failed
    repainted = Signal()  # an animation has another frame to show

    def __init__(self, parent: QObject, context: Context, story: Story) -> None:
        super().__init__(parent)
        self._context = context
        self.story = story
        self.pane_width = 0
        self._animated: set[str] = set()
        self._scalable: set[str] = set()
        self._playing: tuple[str, asyncio.Task[None]] | None = None  # one animation plays at a time
        self._animation = Animation(self)
        self._animation.advanced.connect(self.repainted)
        self._natural: dict[str, QSize] = {}
        self._failed: dict[str, ErrorKind] = {}
        self._pixmaps: dict[str, QPixmap] = {}
        self._loads: dict[str, tuple[int, asyncio.Task[None]]] = {}  # by URL, with the requested width

    def pixmap(self, slot: Slot) -> QPixmap | None:
        frame = self._animation.pixmap if self.is_playing(slot) else None
        return frame or self._pixmaps.get(slot.image.url)

    def is_animated(self, slot: Slot) -> bool:
        return slot.image.url in self._animated

    def is_playing(self, slot: Slot) -> bool:
        return self._playing is not None and self._playing[0] == slot.image.url

    def play_or_stop(self, slot: Slot) -> None:
        url, was_playing = slot.image.url, self.is_playing(slot)
        self.stop_playing()
        if not was_playing and url in self._pixmaps:
            self._playing = (url, self._context.run(self._play(url, self._pixmaps[url].width()), self))

    def stop_playing(self) -> None:
        if self._playing:
            self._playing[1].cancel()
        self._playing = None
        self._animation.stop()

    def fallback_text(self, slot: Slot) -> str | None:
        """Return the text to show in place of an image, or None if it is loaded or may still load."""
        error, alt = self._failed.get(slot.image.url), shorten(slot.image.alt, 300)
        if slot.image.ornament and (error or not self._context.preferences.load_pictures):
            return ""
        if not self._context.preferences.load_pictures:
            return alt or (_("Pictures are turned off") if slot.alone else "")
        if error is None:
            return None
        if error is ErrorKind.EMPTY:
            return ""
        return alt or (_("This picture could not be loaded") if slot.alone else "")

    def size(self, slot: Slot, style: ArticleStyle, measure: int) -> QSize:
        room = max(24, int((measure - style.indent(slot.block.indents)) * slot.share))
        room -= 2 * style.padding(slot.block)
        if (fallback := self.fallback_text(slot)) is not None:
            return _fallback_size(fallback, slot.alone, style, room)
        image, natural = slot.image, self._natural.get(slot.image.url)
        if natural:
            aspect = natural.height() / natural.width()
        elif image.width and image.height:
            aspect = image.height / image.width
        else:
            aspect = _DEFAULT_ASPECT if slot.alone else 1
        unstated = natural.width() if natural else room if slot.alone else style.size
        width = image.width or (image.height / aspect if image.height else unstated)
        may_run_wide = slot.alone and not slot.block.indents and slot.share == 1 and aspect <= _WIDE_ASPECT
        sharp = min(width, natural.width()) if natural else width
        wide = min(sharp, measure * _WIDE_MOST, self.pane_width - 2 * _WIDE_MARGIN)
        if may_run_wide and wide >= measure * _WIDE_LEAST:
            width = measure + (wide - measure) // 2 * 2  # the same overhang on each side
        elif width > room * _NEARLY_FULL:
            width = room
        width = max(1, round(min(width, LONGEST_SIDE / aspect)))
        return QSize(width, min(LONGEST_SIDE, max(1, round(width * aspect))))

    def load_only(self, slots: Iterable[Slot], measure: int, ratio: float) -> None:
        """Load the images of these slots in order, and cancel or unload all others."""
        widths: dict[str, int] = {}
        for slot in slots:
            url = slot.image.url
            if self.fallback_text(slot) is None and (url in widths or len(widths) < _MAX_LOADED):
                known = url in self._natural or slot.image.width
                widths[url] = max(
                    widths.get(url, 0), round((slot.size.width() if known else measure) * ratio)
                )
        for url in self._loads.keys() - widths.keys():
            self._loads.pop(url)[1].cancel()
            self._pixmaps.pop(url, None)
            if self._playing and self._playing[0] == url:
                self.stop_playing()
        for url, width in widths.items():
            asked, load = self._loads.get(url, (0, None))
            if load is None or (load.done() and asked != width and not self._is_sharp(url, width)):
                self._loads[url] = (width, self._context.run(self._load(url, width, ratio), self))

    def stop(self) -> None:
        self.load_only([], 0, 1)

    def _is_sharp(self, url: str, width: int) -> bool:
        if url not in self._pixmaps:
            return False
        best = width if url in self._scalable else min(width, self._natural[url].width())
        return self._pixmaps[url].width() == best

    async def _play(self, url: str, width: int) -> None:
        try:
            self._animation.play(await self._context.library.media.images.frames(self.story, url, width))
        except TowpathError:
            self._playing = None
            self.repainted.emit()
            raise

    async def _load(self, url: str, width: int, ratio: float) -> None:
        try:
            pixels = await self._context.library.media.images.whole(self.story, url, width)
        except TowpathError as error:
            if url not in self._pixmaps and error.kind is not ErrorKind.NOT_POSSIBLE:
                self._failed[url] = error.kind
        else:
            self._natural[url] = QSize(pixels.natural_width, pixels.natural_height)
            self._pixmaps[url] = as_pixmap(pixels, ratio)
            if pixels.animated:
                self._animated.add(url)
            if pixels.scalable:
                self._scalable.add(url)
        self.arrived.emit(url)


def _fallback_size(fallback: str, alone: bool, style: ArticleStyle, room: int) -> QSize:
    metrics = QFontMetrics(fallback_font(style))
    if not fallback:
        return QSize(0, 0)
    if not alone:
        return QSize(min(room, metrics.horizontalAdvance(fallback) + 10), metrics.height())
    text = metrics.boundingRect(QRect(0, 0, room - style.em(3.4), 0), Qt.TextFlag.TextWordWrap, fallback)
    return QSize(room, text.height() + style.em(1.4))
