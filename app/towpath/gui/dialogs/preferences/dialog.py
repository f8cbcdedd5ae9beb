"""The Preferences dialog. To add a tab, subclass PreferencesTab and list it in TABS."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStackedWidget, QWidget

from towpath.gui.context import Context
from towpath.gui.dialogs.preferences.appearance import AppearanceTab
from towpath.gui.dialogs.preferences.network import NetworkTab
from towpath.gui.dialogs.preferences.notifications import NotificationsTab
from towpath.gui.dialogs.preferences.push import PushTab
from towpath.gui.dialogs.preferences.share_services import ShareServicesTab
from towpath.gui.dialogs.preferences.storage import StorageTab
from towpath.gui.dialogs.preferences.sync import SyncTab
from towpath.gui.dialogs.preferences.tab import PreferencesTab
from towpath.gui.widgets.basic import button, frame
from towpath.gui.widgets.dialog import Dialog
from towpath.gui.widgets.layouts import MARGIN, STRETCH, column, row, scrolling
from towpath.model.translation import _

TABS: dict[str, Callable[[Dialog], PreferencesTab]] = {
    "reading": AppearanceTab,
    "notifications": NotificationsTab,
    "sharing": ShareServicesTab,
    "sync": SyncTab,
    "push": PushTab,
    "network": NetworkTab,
    "storage": StorageTab,
}


def show_preferences(context: Context, parent: QWidget | None, tab: str | None = None) -> Dialog:
    dialog = PreferencesDialog.open_over(parent) or PreferencesDialog(context, parent)
    if tab:
        dialog.turn_to(tab)
    return dialog.present()


class PreferencesDialog(Dialog):
    def __init__(self, context: Context, parent: QWidget | None) -> None:
        super().__init__(context, parent, _("Preferences"))
        self._tabs = [kind(self) for kind in TABS.values()]
        self._index = QListWidget()
        self._index.setAccessibleName(_("Pages"))
        self._index.setProperty("kind", "pages")
        self._stack = QStackedWidget()
        for tab in self._tabs:
            QListWidgetItem(tab.title, self._index).setSizeHint(QSize(0, 35))
            area = scrolling(tab, tab.title)
            area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            self._stack.addWidget(area)
        self._index.currentRowChanged.connect(self._show_tab)
        self._index.setCurrentRow(0)
        side = frame("panel")
        side.setLayout(column(self._index))
        side.setFixedWidth(176)
        header = row(self.heading, margins=(MARGIN, 16, MARGIN, 14))
        footer = row(STRETCH, button(_("Close"), self.reject), margins=(MARGIN, 8, MARGIN, 16))
        self.setLayout(row(side, column(header, frame("rule"), self._stack, footer, gap=0), gap=0))
        self.setMinimumSize(660, 360)
        self.resize_within_screen(740, 540)
        self._index.setFocus()

    def turn_to(self, name: str) -> None:
        self._index.setCurrentRow(list(TABS).index(name))

    def _show_tab(self, number: int) -> None:
        self._stack.setCurrentIndex(number)
        self.heading.setText(self._tabs[number].title)
