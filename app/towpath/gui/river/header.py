"""The bar above the river: the view's name and count, the search box, and the Refresh and Add buttons."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLineEdit, QProgressBar, QWidget

from towpath.gui.context import Context
from towpath.gui.river.layouts.switch import LayoutSwitch
from towpath.gui.river.unseen_button import UnseenButton
from towpath.gui.runtime.reloader import Reloader
from towpath.gui.runtime.timers import once
from towpath.gui.theme.fonts import BOLD, font
from towpath.gui.widgets.basic import ElidedLabel, button, icon_button, plain_tooltip
from towpath.model.status import Change
from towpath.model.translation import _

HEIGHT = 48
FULL_LABEL_WIDTH = 640
COUNT_LABEL_WIDTH = 480
BUTTONS_WIDTH = 400  # in a narrower header, only the menus offer Refresh and Add
LAYOUT_SWITCH_WIDTH = 560  # in a narrower header, only the View menu offers the layouts
DEBOUNCE_MILLISECONDS = 150


class SearchBox(QLineEdit):
    def __init__(self) -> None:
        super().__init__()
        self.setPlaceholderText(_("Search"))
        self.setClearButtonEnabled(True)
        self.setAccessibleName(_("Search stories"))
        self.setProperty("kind", "search")
        self.setToolTip(
            plain_tooltip(_('Try "a phrase", -word, this OR that, title:word or after:2026-01-31'))
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.text() and not self.hasFocus():
            with QPainter(self) as painter:
                painter.setPen(self.palette().placeholderText().color())
                right = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
                painter.drawText(self.rect().adjusted(12, 0, -12, 0), right, "/")


class Header(QFrame):
    searched = Signal()

    def __init__(self, context: Context, parent: QWidget) -> None:
        super().__init__(parent)
        self._context = context
        self.setProperty("kind", "header")
        self.setFixedHeight(HEIGHT)
        self.sidebar_button = icon_button(context.theme, "sidebar", _("Show or hide the sidebar"))
        self.title = ElidedLabel(size=16, weight=BOLD)
        self.title.setMinimumWidth(44)
        self.unseen = UnseenButton(context)
        self.only_unseen = button(_("Only unseen"), kind="link")
        self.only_unseen.setFont(font(12))
        self.only_unseen.setToolTip(plain_tooltip(_("Show all stories")))
        self.only_unseen.setLayoutDirection(Qt.LayoutDirection.RightToLeft)
        context.theme.set_icon(self.only_unseen, "close", "accent")
        self.layout_switch = LayoutSwitch(context.theme)
        self.search = SearchBox()
        self.refresh = icon_button(context.theme, "refresh", _("Refresh"))
        self.add = icon_button(context.theme, "add", _("Add a feed"))
        self.progress = QProgressBar(self)
        self.progress.setAccessibleName(_("Checking feeds"))
        self.progress.hide()

        self._row = row = QHBoxLayout(self)
        row.setSpacing(4)
        row.addWidget(self.sidebar_button)
        row.addWidget(self.title)
        row.addWidget(self.unseen)
        row.addWidget(self.only_unseen)
        row.addStretch(1)
        row.addWidget(self.layout_switch)
        row.addSpacing(6)
        row.addWidget(self.search)
        row.addSpacing(6)
        row.addWidget(self.refresh)
        row.addWidget(self.add)
        self.show_sidebar_button(False)

        self._debounce = once(self, DEBOUNCE_MILLISECONDS, self.searched.emit)
        self.search.textChanged.connect(lambda: self._debounce.start())
        Reloader(context, self, self._show_progress, Change.PROGRESS, rest=0.1)

    def show_sidebar_button(self, shown: bool) -> None:
        self.sidebar_button.setVisible(shown)
        self._row.setContentsMargins(10 if shown else 20, 0, 12, 0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.layout_switch.setVisible(self.width() >= LAYOUT_SWITCH_WIDTH)
        self.search.setFixedWidth(max(92, min(220, self.width() - 560)))
        self.only_unseen.setText(_("Only unseen") if self.width() >= FULL_LABEL_WIDTH else _("Unseen"))
        self.unseen.set_narrow(self.width() < COUNT_LABEL_WIDTH)
        for each in (self.refresh, self.add):
            each.setVisible(self.width() >= BUTTONS_WIDTH)
        self.progress.setGeometry(0, HEIGHT - 4, self.width(), 4)

    async def _show_progress(self) -> None:
        progress = self._context.library.progress
        self.progress.setRange(0, progress.total + 1)
        self.progress.setValue(progress.done + 1)
        self.progress.setVisible(progress.busy and not progress.offline)
