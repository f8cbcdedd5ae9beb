"""An empty profile's three ways in. Nothing here contacts anybody until the reader chooses."""

import tomllib
from gettext import gettext as _

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from towpath.gui.context import Context
from towpath.gui.dialogs import show
from towpath.gui.theme.fonts import BOLD, SEMIBOLD
from towpath.gui.theme.icons import icon_pixmap
from towpath.gui.widgets.basic import Label, button, frame, no_mnemonic, plain_tooltip
from towpath.model.documents import FeedList, ListedFeed
from towpath_resources import resource


def starters() -> list[ListedFeed]:
    return [
        ListedFeed(**each) for each in tomllib.loads(resource("starters.toml").read_text("utf-8"))["feeds"]
    ]


class Welcome(QScrollArea):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self.setWidgetResizable(True)
        self._context = context
        self.setAccessibleName(_("Welcome"))
        self.import_button = button(_("Import OPML…"), lambda: show.import_opml(context, self.window()))
        self.address = QLineEdit()
        self.address.setPlaceholderText(_("A site or a feed"))
        self.address.setAccessibleName(_("Address of a site or a feed"))
        self.address.returnPressed.connect(self._find)
        self.ticks = {QCheckBox(no_mnemonic(feed.title or "")): feed for feed in starters()}
        self.follow_button = button(_("Follow these"), self._follow, "primary")

        bringing = QHBoxLayout()
        advice = _("Export an OPML file from your old reader, then choose it or drop it here.")
        bringing.addWidget(Label(advice, tone="muted", wrap=True), 1)
        bringing.addSpacing(8)
        bringing.addWidget(self.import_button)
        pasting = QHBoxLayout()
        pasting.addWidget(self.address, 1)
        pasting.addWidget(button(_("Find feed"), self._find))
        ticking = QGridLayout()
        ticking.setVerticalSpacing(0)
        for number, (tick, feed) in enumerate(self.ticks.items()):
            tick.setToolTip(plain_tooltip(feed.url))
            tick.toggled.connect(self._ticked)
            ticking.addWidget(tick, number // 2, number % 2)
        ticking.setRowMinimumHeight(ticking.rowCount(), 8)
        ticking.addWidget(self.follow_button, ticking.rowCount(), 1, Qt.AlignmentFlag.AlignRight)
        self._ticked()

        mark = QLabel()
        mark.setPixmap(icon_pixmap("towpath", "", 48, self.devicePixelRatioF()))
        middle = QWidget()
        middle.setMaximumWidth(540)
        column = QVBoxLayout(middle)
        column.setSpacing(10)
        column.addStretch(2)
        for label in (
            mark,
            Label(_("Welcome to Towpath"), size=24, weight=BOLD),
            Label(_("Everything you follow, in one river, newest first."), tone="muted", size=15, wrap=True),
        ):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
            column.addWidget(label)
        column.addSpacing(10)
        column.addWidget(_way_in(_("Bring your feeds"), bringing))
        column.addWidget(_way_in(_("Paste an address"), pasting))
        column.addWidget(_way_in(_("Or start with a few of these"), ticking))
        column.addStretch(3)
        page = QWidget()
        QHBoxLayout(page).addWidget(middle)
        self.setWidget(page)

    def _find(self) -> None:
        show.add_feed(self._context, self.window(), self.address.text().strip())

    def _ticked(self) -> None:
        self.follow_button.setEnabled(any(tick.isChecked() for tick in self.ticks))

    def _follow(self) -> None:
        chosen = tuple(feed for tick, feed in self.ticks.items() if tick.isChecked())
        # The reader did not type these addresses, so they may not lead to a private one.
        self._context.save(self._context.library.feed_lists.subscribe(FeedList(chosen, trusted=False)))


def _way_in(title: str, controls: QLayout) -> QWidget:
    card = frame("card")
    column = QVBoxLayout(card)
    column.setContentsMargins(18, 14, 18, 16)
    column.setSpacing(8)
    column.addWidget(Label(title, size=15, weight=SEMIBOLD))
    column.addLayout(controls)
    return card
