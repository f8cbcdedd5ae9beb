"""A QTextBrowser with our own link handling and context menu. It never opens or loads URLs itself."""

from functools import partial

from PySide6.QtCore import QEvent, QMimeData, QPoint, Qt, QUrl, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent, QTextOption, QWheelEvent
from PySide6.QtWidgets import QFrame, QMenu, QTextBrowser

from towpath.gui.article.share_menu import add_item, copy_link, delete_on_close, open_link
from towpath.gui.context import Context
from towpath.gui.widgets.basic import ElidedLabel
from towpath.model.translation import _

_Flag = Qt.TextInteractionFlag


class TextBrowser(QTextBrowser):
    anchor_chosen = Signal(str)
    menu_opening = Signal(QMenu)

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._pressed: str | None = None
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setOpenLinks(False)
        self.setAcceptDrops(False)
        self.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        # Clicks on links are handled here, so that a whole embed card can be a link.
        self.setTextInteractionFlags(_Flag.TextSelectableByMouse | _Flag.LinksAccessibleByKeyboard)
        self.viewport().setMouseTracking(True)
        self.target = ElidedLabel(tone="muted", size=12)
        self.target.setParent(self)
        self.target.setProperty("kind", "link-target")
        self.target.setContentsMargins(8, 4, 8, 4)
        self.target.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.target.hide()

    def link_at(self, point: QPoint) -> str:
        return self.anchorAt(point)

    def focused_link(self) -> str:
        """Return the link that has keyboard focus, or an empty string."""
        cursor = self.textCursor()
        if not cursor.hasSelection():
            return ""
        links = set()
        for position in (cursor.selectionStart() + 1, cursor.selectionEnd()):
            cursor.setPosition(position)
            links.add(cursor.charFormat().anchorHref())
        return links.pop() if len(links) == 1 else ""

    def follow(self, link: str) -> None:
        if link.startswith("#"):
            self.anchor_chosen.emit(link)
        else:
            open_link(self._context, link)

    def show_target(self, link: str) -> None:
        if link and not link.startswith("#"):
            self.target.setText(_display_url(link))
            size = self.target.sizeHint()
            self.target.setGeometry(
                6, self.height() - size.height() - 6, min(size.width() + 2, self.width() - 24), size.height()
            )
        self.target.setVisible(bool(link) and not link.startswith("#"))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QWheelEvent):  # over the margin, which is outside the viewport
            self.wheelEvent(event)
            return True
        if event.type() == QEvent.Type.ShortcutOverride and self._is_enter_on_link(event):
            event.accept()
            return True
        if event.type() in (QEvent.Type.Leave, QEvent.Type.FocusOut):
            self.show_target("")
        handled = super().event(event)
        if event.type() == QEvent.Type.KeyPress:
            self.show_target(self.focused_link())
        return handled

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._is_enter_on_link(event):
            self.follow(self.focused_link())
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = self.link_at(event.position().toPoint())
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        link = "" if event.buttons() else self.link_at(event.position().toPoint())
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if link else Qt.CursorShape.ArrowCursor)
        self.show_target(link)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        pressed, self._pressed = self._pressed, None
        opens = event.button() in (Qt.MouseButton.LeftButton, Qt.MouseButton.MiddleButton)
        selecting = event.button() == Qt.MouseButton.LeftButton and self.textCursor().hasSelection()
        if pressed and opens and not selecting and pressed == self.link_at(event.position().toPoint()):
            self.follow(pressed)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self._pressed = None
        by_keys = event.reason() == QContextMenuEvent.Reason.Keyboard
        link = self.focused_link() if by_keys else self.link_at(event.pos())
        menu = delete_on_close(QMenu(self))
        if link and not link.startswith("#"):
            add_item(menu, _("Open link"), partial(self.follow, link))
            add_item(menu, _("Copy link address"), partial(copy_link, self._context, link))
            menu.addSeparator()
        if self.textCursor().hasSelection():
            add_item(menu, _("Copy"), self.copy)
        add_item(menu, _("Select all"), self.selectAll)
        self.menu_opening.emit(menu)
        menu.popup(event.globalPos())

    def createMimeDataFromSelection(self) -> QMimeData:
        """Copy plain text only, since rich text would carry the theme's colours."""
        data = super().createMimeDataFromSelection()
        words = data.text().replace("\ufffc", "").replace("\u2068", "").replace("\u2069", "")
        data.clear()
        data.setText(words)
        return data

    def _is_enter_on_link(self, event: QEvent) -> bool:
        is_enter = isinstance(event, QKeyEvent) and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        return is_enter and bool(self.focused_link())


def _display_url(link: str) -> str:
    """Return the URL encoded and without user info, so that one site cannot pose as another."""
    url = QUrl(link)
    url.setUserInfo("")
    return bytes(url.toEncoded().data()).decode().replace("://@", "://", 1)
