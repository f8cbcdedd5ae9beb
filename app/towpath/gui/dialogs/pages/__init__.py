"""Preferences. To add a page, subclass Page and list it in PAGES."""

from gettext import gettext as _

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStackedWidget, QWidget

from towpath.gui.context import Context
from towpath.gui.dialogs.base import Dialog
from towpath.gui.dialogs.layouts import MARGIN, STRETCH, column, row, scrolling
from towpath.gui.dialogs.pages.network import NetworkPage
from towpath.gui.dialogs.pages.notifications import NotificationsPage
from towpath.gui.dialogs.pages.page import Page
from towpath.gui.dialogs.pages.push import PushPage
from towpath.gui.dialogs.pages.reading import ReadingPage
from towpath.gui.dialogs.pages.sharing import SharingPage
from towpath.gui.dialogs.pages.storage import StoragePage
from towpath.gui.widgets import button, frame

PAGES: dict[str, type[Page]] = {
    "reading": ReadingPage,
    "notifications": NotificationsPage,
    "sharing": SharingPage,
    "push": PushPage,
    "network": NetworkPage,
    "storage": StoragePage,
}


class PreferencesDialog(Dialog):
    def __init__(self, context: Context, parent: QWidget | None) -> None:
        super().__init__(context, parent, _("Preferences"))
        self._pages = [kind(self) for kind in PAGES.values()]
        self._index = QListWidget()
        self._index.setAccessibleName(_("Pages"))
        self._index.setProperty("kind", "pages")
        self._stack = QStackedWidget()
        for page in self._pages:
            QListWidgetItem(page.title, self._index).setSizeHint(QSize(0, 35))
            area = scrolling(page, page.title)
            area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            self._stack.addWidget(area)
        self._index.currentRowChanged.connect(self._turned)
        self._index.setCurrentRow(0)
        side = frame("panel")
        side.setLayout(column(self._index))
        side.setFixedWidth(176)
        header = row(self.heading)
        header.setContentsMargins(MARGIN, 16, MARGIN, 14)
        footer = row(STRETCH, button(_("Close"), self.reject))
        footer.setContentsMargins(MARGIN, 8, MARGIN, 16)
        self.setLayout(row(side, column(header, frame("rule"), self._stack, footer, gap=0), gap=0))
        self.setMinimumSize(660, 360)
        self.resize_within_screen(740, 540)
        self._index.setFocus()

    def turn_to(self, name: str) -> None:
        self._index.setCurrentRow(list(PAGES).index(name))

    def _turned(self, number: int) -> None:
        self._stack.setCurrentIndex(number)
        self.heading.setText(self._pages[number].title)
