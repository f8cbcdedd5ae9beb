"""The viewer: a story's images, one at a time, to zoom, copy and save."""

import asyncio
from collections.abc import Callable, Coroutine, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QGuiApplication, QKeySequence, QPixmap, QShortcut
from PySide6.QtWidgets import QAbstractButton, QWidget

from towpath.formats.images.pixels import LONGEST_SIDE, Pixels
from towpath.formats.text import shorten
from towpath.formats.urls import absolute, site_name
from towpath.gui.context import Context
from towpath.gui.dialogs.file_choosers import name_image
from towpath.gui.image_loader import as_pixmap
from towpath.gui.viewer.animation import Animation
from towpath.gui.viewer.canvas import ZOOM_STEP, Canvas
from towpath.gui.widgets.basic import Label, button, icon_button, plain_tooltip
from towpath.gui.widgets.dialog import Dialog
from towpath.gui.widgets.layouts import STRETCH, column, row
from towpath.gui.widgets.text import inline
from towpath.library.media.file_names import ending_of, file_name
from towpath.model.errors import TowpathError
from towpath.model.stories import Story
from towpath.model.translation import _

_IMAGE_ENDINGS = {"jpg", "jpeg", "png", "gif", "webp", "avif", "svg"}
_Standard = QKeySequence.StandardKey


class ViewedImage(NamedTuple):
    url: str
    description: str
    link: str | None


def links_to_image(link: str | None) -> bool:
    url = absolute("", link)
    return url is not None and ending_of(url) in _IMAGE_ENDINGS


class ImageViewer(Dialog):
    def __init__(
        self, context: Context, parent: QWidget, story: Story, images: Sequence[ViewedImage], index: int
    ) -> None:
        super().__init__(context, parent, _("Pictures"))
        self._story = story
        self._images = images
        self._index = index
        self._shown: tuple[str, QPixmap] | None = None  # with its URL
        self._loading: asyncio.Task[None] | None = None
        self._animation = Animation(self)
        self._animation.advanced.connect(self._show_frame)
        self.canvas = Canvas(context.theme)
        self.canvas.setAccessibleName(_("Picture"))
        self.canvas.zoomed.connect(self._show_zoom)
        self.position = Label(tone="muted")
        self.description = Label(tone="muted")
        self.description.setWordWrap(True)
        self.description.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        self._add_controls()
        self.setWindowModality(Qt.WindowModality.WindowModal)
        self.setWindowFlag(Qt.WindowType.WindowMaximizeButtonHint)
        window = parent.window()
        self.resize_within_screen(max(640, window.width() - 60), max(480, window.height() - 60))
        self.canvas.setFocus()
        self._go_to(index)

    def done(self, result: int) -> None:
        if self._loading:
            self._loading.cancel()
        self._animation.stop()
        super().done(result)

    def _add_controls(self) -> None:
        def icon(name: str, words: str, action: Callable[[], object], *keys: str) -> QAbstractButton:
            return self._with_keys(icon_button(self.context.theme, name, words, action), words, *keys)

        def worded(words: str, action: Callable[[], object], *keys: str | _Standard) -> QAbstractButton:
            return self._with_keys(button(words, action, "quiet"), words, *keys)

        canvas = self.canvas
        self.previous = icon("chevron-left", _("Previous picture"), lambda: self._step(-1), "Left", "K")
        self.next = icon("chevron-right", _("Next picture"), lambda: self._step(1), "Right", "J")
        smaller = icon("remove", _("Zoom out"), lambda: canvas.zoom_by(1 / ZOOM_STEP), "-", "Ctrl+-")
        larger = icon("add", _("Zoom in"), lambda: canvas.zoom_by(ZOOM_STEP), "+", "=", "Ctrl++", "Ctrl+=")
        self.zoom = worded(_("Actual size"), lambda: canvas.zoom_to(1), "1")
        self.zoom.setAccessibleName(_("Actual size"))
        self.zoom.setMinimumWidth(60)
        fit = worded(_("Fit"), canvas.fit, "0", "Ctrl+0")
        self.play = worded(_("Play"), self._play_or_stop, "Space")
        self.link = worded(_("Open link"), self._open_link, "O")
        self.copy = worded(_("Copy"), self._copy, _Standard.Copy)
        self.save = worded(_("Save…"), lambda: self.perform(self._save()), "Ctrl+S")
        close = icon("close", _("Close"), self.reject)
        for key, steps in (("Shift+Left", -1), ("Shift+Right", 1)):
            QShortcut(QKeySequence(key), self).activated.connect(
                lambda steps=steps: canvas.pan_sideways(steps)
            )
        toolbar = row(
            *(self.previous, self.position, self.next, STRETCH, smaller, self.zoom, larger, fit, STRETCH),
            *(self.play, self.link, self.copy, self.save, close),
            gap=4,
            margins=(10, 8, 10, 8),
        )
        footer = column(self.description, self.notice, gap=6, margins=(20, 10, 20, 10))
        self.setLayout(column(toolbar, canvas, footer, gap=0, stretch=[0, 1]))

    def _with_keys(self, control: QAbstractButton, words: str, *keys: str | _Standard) -> QAbstractButton:
        for key in keys:
            QShortcut(QKeySequence(key), control).activated.connect(control.click)
        if keys:
            key_name = QKeySequence(keys[0]).toString(QKeySequence.SequenceFormat.NativeText)
            control.setToolTip(plain_tooltip(f"{words} ({key_name})"))
        return control

    def _step(self, steps: int) -> None:
        self._go_to((self._index + steps) % len(self._images))

    def _go_to(self, index: int) -> None:
        self._index, self._shown, image = index, None, self._images[index]
        self._animation.stop()
        self.canvas.show_image(None, QSize(1, 1))
        position = _("{number} of {count}").format(number=index + 1, count=len(self._images))
        self.position.setText(position)
        self.description.setText(shorten(image.description, 300))
        self.description.setVisible(bool(image.description))
        self.canvas.setAccessibleDescription(f"{position}. {image.description}")
        self.link.setVisible(bool(absolute("", image.link)) and not links_to_image(image.link))
        self.link.setToolTip(plain_tooltip(site_name(image.link or "")))
        self.play.hide()
        for each in (self.previous, self.next):
            each.setEnabled(len(self._images) > 1)
        for each in (self.copy, self.save):
            each.setEnabled(False)
        self.notice.say(_("Loading…"), waiting=True)
        self._start(self._load(image))

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        """Run `work` in place of whatever is still loading."""
        if self._loading:
            self._loading.cancel()
        self._loading = self.context.run(work, self)

    async def _load(self, image: ViewedImage) -> None:
        try:
            pixels = await self._pixels(image.url)
        except TowpathError as error:
            self.notice.say(str(error), "danger")
            return
        self.notice.clear()
        self._show(image.url, pixels)
        if image.link and image.link != image.url and links_to_image(image.link):
            with suppress(TowpathError):  # the small image stays
                original = await self._pixels(image.link)
                if original.natural_width > pixels.natural_width:
                    self._show(image.link, original)

    async def _pixels(self, url: str) -> Pixels:
        return await self.library.media.images.whole(self._story, url, LONGEST_SIDE)

    def _show(self, url: str, pixels: Pixels) -> None:
        self._shown = (url, as_pixmap(pixels, 1))
        self.canvas.show_image(self._shown[1], QSize(pixels.natural_width, pixels.natural_height))
        self.play.setVisible(pixels.animated)
        for each in (self.copy, self.save):
            each.setEnabled(True)

    def _show_zoom(self) -> None:
        self.zoom.setText(_("{percent}%").format(percent=round(100 * self.canvas.zoom)))

    def _show_frame(self) -> None:
        self.play.setText(_("Stop") if self._animation.pixmap else _("Play"))
        self.canvas.show_frame(self._animation.pixmap or (self._shown[1] if self._shown else None))

    def _play_or_stop(self) -> None:
        if self._animation.pixmap:
            self._animation.stop()
        elif self._shown:
            self._start(self._play(self._shown[0]))

    async def _play(self, url: str) -> None:
        try:
            self._animation.play(await self.library.media.images.frames(self._story, url, LONGEST_SIDE))
        except TowpathError as error:
            self.notice.say(str(error), "danger")

    def _open_link(self) -> None:
        self.context.open_url(self._images[self._index].link or "")

    def _copy(self) -> None:
        if self._shown:
            QGuiApplication.clipboard().setImage(self._shown[1].toImage())
            self.notice.say(_("Picture copied."))

    async def _save(self) -> None:
        async def write(path: Path) -> None:
            await self.library.media.images.save(body, path)
            self.notice.say(_("Saved “{name}”.").format(name=inline(path.name)))

        if self._shown:
            url = self._shown[0]
            body, ending = await self.library.media.images.file(self._story, url)
            stem, _ending = file_name(None, url) if absolute("", url) else file_name(self._story.title, "")
            name_image(self, f"{stem}.{ending}", lambda path: self.perform(write(path)))
