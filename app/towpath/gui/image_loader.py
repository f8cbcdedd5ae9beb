"""Thumbnails and site icons for painting. Those that are not cached load in the background."""

import asyncio
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Coroutine, Hashable
from datetime import datetime
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, QSize, Signal
from PySide6.QtGui import QImage, QPixmap

from towpath.gui.context import Context
from towpath.gui.runtime.reloader import Reloader
from towpath.logic.link_only_stories import lacks_preview
from towpath.model.errors import TowpathError
from towpath.model.limits import IMAGE_RETRY, MEGABYTE
from towpath.model.status import Change
from towpath.model.stories import Story

if TYPE_CHECKING:
    from towpath.formats.images.pixels import Pixels
    from towpath.library.media.media import Media

THUMBNAIL_BYTES = 16 * MEGABYTE
ICON_BYTES = 4 * MEGABYTE
MOST_LOADS = 48  # of each kind; a screen shows fewer, so the oldest has been scrolled away
_MOST_ABSENT = 2000

_Key = tuple[str | int, *tuple[Hashable, ...]]  # starts with the image's URL or the feed's id
_Load = Callable[["Media"], Awaitable["Pixels | None"]]


def as_pixmap(pixels: "Pixels", ratio: float) -> QPixmap:
    image = QImage(pixels.rgba, pixels.width, pixels.height, QImage.Format.Format_RGBA8888)
    pixmap = QPixmap.fromImage(image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied))
    pixmap.setDevicePixelRatio(ratio)
    return pixmap


class ImageLoader(QObject):
    ready = Signal()  # an image may have become available
    ready_for = Signal(object)  # the same, with the image's URL, a feed's id, or None for any

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._media: Media | None = None
        self._allowed = context.preferences.load_pictures
        self._thumbnails = _PixmapCache(context, self, THUMBNAIL_BYTES)
        self._icons = _PixmapCache(context, self, ICON_BYTES)
        self._previews = _Loads(context, self)
        context.preferences_changed.connect(self._follow_preference)
        Reloader(context, self, self._retry_missing_icons, Change.FEEDS, rest=1.0, busy_rest=2.0)

    def thumbnail(self, story: Story, size: QSize, ratio: float, url: str | None = None) -> QPixmap | None:
        """The story's lead image, or the one at `url`, cropped to fill `size`."""
        if (url := url or story.image) is None or not self._allowed:
            return None
        width, height = round(size.width() * ratio), round(size.height() * ratio)
        return self._thumbnails.get(
            (url, story.from_private_network, width, height, ratio),
            lambda media: media.images.thumbnail(story, url, width, height),
            ratio,
        )

    def uncropped(self, story: Story, url: str, size: QSize, ratio: float) -> QPixmap | None:
        """The whole image, scaled down to fit in `size`."""
        width, height = round(size.width() * ratio), round(size.height() * ratio)

        async def load(media: "Media") -> "Pixels":
            pixels = await media.images.whole(story, url, width)
            if pixels.height <= height:
                return pixels
            return await media.images.whole(story, url, max(1, pixels.width * height // pixels.height))

        key = (url, story.from_private_network, width, height, ratio, "uncropped")
        return self._thumbnails.get(key, load, ratio) if self._allowed else None

    def icon(self, feed_id: int, size: int, ratio: float) -> QPixmap | None:
        if not self._allowed:
            return None
        return self._icons.get(
            (feed_id, size, ratio), lambda media: media.icons.of_feed(feed_id, round(size * ratio)), ratio
        )

    def awaits_preview(self, story: Story) -> bool:
        """Whether `want_preview` would fetch for it, so that its card can leave room."""
        return self._media.previews.wanted(story) if self._media else self._allowed and lacks_preview(story)

    def want_preview(self, story: Story) -> None:
        """Fetch the preview for a card on screen. The result arrives as Change.STORIES."""

        async def fetch() -> None:
            await (await self.media()).previews.fetch(story.id)

        if self.awaits_preview(story):
            self._previews.want(story.id, fetch)

    async def media(self) -> "Media":
        await self._context.launched.wait()
        self._media = self._context.library.media
        return self._media

    def release(self) -> None:
        """Drop the thumbnails and cancel all loads, for a window that has been hidden."""
        self._thumbnails.clear()
        self._icons.loads.clear()
        self._previews.clear()

    def announce(self, subject: str | int | None) -> None:
        self.ready.emit()
        self.ready_for.emit(subject)

    def _follow_preference(self) -> None:
        if self._allowed != self._context.preferences.load_pictures:
            self._allowed = not self._allowed
            for each in (self._thumbnails, self._icons, self._previews):
                each.clear()
            self.announce(None)

    async def _retry_missing_icons(self) -> None:
        """A feed's icon cannot be fetched before its first check."""
        if self._icons.absent:
            self._icons.absent.clear()
            self.announce(None)


class _Loads:
    """The running loads. Past MOST_LOADS, the least recently wanted one is cancelled."""

    def __init__(self, context: Context, images: ImageLoader) -> None:
        self._context = context
        self._images = images
        self._dropped = False
        self._tasks: OrderedDict[Hashable, asyncio.Task[None]] = OrderedDict()

    def want(self, key: Hashable, work: Callable[[], Coroutine[Any, Any, None]]) -> None:
        if key in self._tasks:
            self._tasks.move_to_end(key)
            return
        task = self._tasks[key] = self._context.run(work(), self._images)
        task.add_done_callback(lambda _task: self._finished(key, task))
        if len(self._tasks) > MOST_LOADS:
            self._tasks.popitem(last=False)[1].cancel()
            self._dropped = True

    def clear(self) -> None:
        while self._tasks:
            self._tasks.popitem()[1].cancel()

    def _finished(self, key: Hashable, task: asyncio.Task[None]) -> None:
        if self._tasks.get(key) is task:
            del self._tasks[key]
            if self._dropped and not self._tasks and not task.cancelled():
                self._dropped = False
                self._images.announce(None)  # whatever is still on screen will be wanted again


class _PixmapCache:
    """An LRU cache of pixmaps, bounded in bytes, which loads what it lacks."""

    def __init__(self, context: Context, images: ImageLoader, most_bytes: int) -> None:
        self.absent: OrderedDict[Hashable, datetime] = OrderedDict()  # failed keys, and when to retry
        self._clock = context.library.clock
        self._images = images
        self.loads = _Loads(context, images)
        self._pixmaps: OrderedDict[Hashable, QPixmap] = OrderedDict()
        self._most_bytes = most_bytes
        self._bytes = 0

    def get(self, key: _Key, load: _Load, ratio: float) -> QPixmap | None:
        if key in self._pixmaps:
            self._pixmaps.move_to_end(key)
            return self._pixmaps[key]
        if key not in self.absent or self.absent[key] <= self._clock.now():
            self.loads.want(key, lambda: self._fill(key, load, ratio))
        return None

    def clear(self) -> None:
        self.loads.clear()
        self._pixmaps.clear()
        self.absent.clear()
        self._bytes = 0

    async def _fill(self, key: _Key, load: _Load, ratio: float) -> None:
        try:
            pixels = await load(await self._images.media())
        except TowpathError:
            pixels = None
        if pixels is None:
            self.absent[key] = self._clock.now() + IMAGE_RETRY
            if len(self.absent) > _MOST_ABSENT:
                self.absent.popitem(last=False)
            return
        self._pixmaps[key] = as_pixmap(pixels, ratio)
        self._bytes += len(pixels.rgba)
        while self._bytes > self._most_bytes and len(self._pixmaps) > 1:
            _key, oldest = self._pixmaps.popitem(last=False)
            self._bytes -= oldest.width() * oldest.height() * 4
        self._images.announce(key[0])
