"""What a click on an image does: it plays an animation, or opens the viewer."""

from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, Qt
from PySide6.QtGui import QCursor, QMouseEvent
from PySide6.QtWidgets import QMenu, QWidget

from towpath.formats.article.blocks import BlockKind
from towpath.gui.article.document import ArticleDocument
from towpath.gui.article.image_slots import Slot
from towpath.gui.article.share_menu import add_item
from towpath.gui.article.text_browser import TextBrowser
from towpath.gui.context import Context
from towpath.gui.viewer.dialog import ImageViewer, ViewedImage, links_to_image
from towpath.model.translation import _

_LARGEST_ICON = 48  # in height; a smaller image is part of its sentence
_TALLEST_BUTTON = 120  # a linked image up to this height is a button or a banner, and opens its link


class ImageClicks(QObject):
    def __init__(self, context: Context, view: TextBrowser, *surfaces: QWidget) -> None:
        """`surfaces` are the widgets on which the view's images are painted."""
        super().__init__(view)
        self._context = context
        self._view = view
        self._pressed: Slot | None = None
        view.menu_opening.connect(self._add_to_menu)
        for surface in surfaces:
            surface.installEventFilter(self)

    def open_viewer(self, chosen: Slot | None = None) -> bool:
        """Open the viewer at an image, or the first that is not above the screen. False if there is none."""
        document, slots = self._view.document(), self._viewable()
        if not isinstance(document, ArticleDocument) or not slots:
            return False
        top = self._view.verticalScrollBar().value()
        chosen = chosen or next((each for each in slots if document.rect_of(each).bottom() > top), slots[-1])
        images = [
            ViewedImage(each.image.url, each.image.alt or each.image.title, each.link) for each in slots
        ]
        document.image_slots.stop_playing()
        ImageViewer(
            self._context, self._view, document.image_slots.story, images, slots.index(chosen)
        ).present()
        return True

    def eventFilter(self, surface: QObject, event: QEvent) -> bool:
        if not isinstance(event, QMouseEvent) or not isinstance(surface, QWidget):
            return False
        slot = self._clickable_at(event.globalPosition().toPoint())
        if event.type() == QEvent.Type.MouseMove:
            if event.buttons():
                return self._pressed is not None
            surface.setCursor(Qt.CursorShape.PointingHandCursor if slot else Qt.CursorShape.ArrowCursor)
            if slot:
                self._view.show_target("")
            return slot is not None
        if event.button() != Qt.MouseButton.LeftButton:
            return False
        if event.type() != QEvent.Type.MouseButtonRelease:
            self._pressed = slot
            return slot is not None
        pressed, self._pressed = self._pressed, None
        if slot and slot is pressed:
            self._click(slot)
        return pressed is not None

    def _click(self, slot: Slot) -> None:
        document = self._view.document()
        if isinstance(document, ArticleDocument) and document.image_slots.is_animated(slot):
            document.image_slots.play_or_stop(slot)
        else:
            self.open_viewer(slot)

    def _add_to_menu(self, menu: QMenu) -> None:
        if self._viewable():
            slot = self._clickable_at(QCursor.pos())
            add_item(menu, _("View picture") if slot else _("View pictures"), lambda: self.open_viewer(slot))

    def _viewable(self) -> list[Slot]:
        document = self._view.document()
        if not isinstance(document, ArticleDocument):
            return []
        return [slot for slot in document.slots if _is_viewable(document, slot)]

    def _clickable_at(self, on_screen: QPoint) -> Slot | None:
        view, document = self._view, self._view.document()
        if not isinstance(document, ArticleDocument):
            return None
        scrolled = QPoint(view.horizontalScrollBar().value(), view.verticalScrollBar().value())
        point = QPointF(view.viewport().mapFromGlobal(on_screen) + scrolled)
        for slot in document.slots_between(point.y(), point.y()):
            if _is_viewable(document, slot) and document.rect_of(slot).contains(point):
                is_button = slot.link and slot.size.height() <= _TALLEST_BUTTON
                return None if is_button and not links_to_image(slot.link) else slot
        return None


def _is_viewable(document: ArticleDocument, slot: Slot) -> bool:
    is_link = slot.block.watch or slot.block.kind is BlockKind.EMBED
    if is_link or document.image_slots.fallback_text(slot) is not None:
        return False
    return slot.alone or slot.size.height() > _LARGEST_ICON
