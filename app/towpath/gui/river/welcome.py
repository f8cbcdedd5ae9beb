"""The page that an empty profile shows. It makes no request until the user chooses something."""

import tomllib
from collections.abc import Iterable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import (
    QBoxLayout,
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
from towpath.gui.theme.fonts import BOLD, SEMIBOLD
from towpath.gui.theme.icons import icon_pixmap
from towpath.gui.widgets.basic import Label, button, frame, no_mnemonic, plain_tooltip
from towpath.gui.widgets.layouts import row, tab_in_reading_order
from towpath.model.documents import ListedFeed, OpmlList
from towpath.model.translation import _
from towpath_resources import resource

_BUTTON_WIDTH = 124  # so that the buttons of one card line up
_NARROW = 460  # below this width, each way to import has its button under its words


def starters() -> list[ListedFeed]:
    return [
        ListedFeed(**each) for each in tomllib.loads(resource("starters.toml").read_text("utf-8"))["feeds"]
    ]


class Welcome(QScrollArea):
    import_wanted = Signal(object)  # the Path of a library that was found, or None to choose a file
    feed_wanted = Signal(str)  # the address that was typed

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.setWidgetResizable(True)
        self._context = context
        self.setAccessibleName(_("Welcome"))
        self.import_button = button(_("Import a file…"), lambda: self.import_wanted.emit(None))
        self.sync_button = button(_("Sign in…"), lambda: context.sync_wanted.emit())
        self.address = QLineEdit()
        self.address.setPlaceholderText(_("A site or a feed"))
        self.address.setAccessibleName(_("Address of a site or a feed"))
        self.address.returnPressed.connect(self._find)
        self.ticks = {QCheckBox(no_mnemonic(feed.title or "")): feed for feed in starters()}
        self.follow_button = button(_("Follow these"), self._follow, "primary")

        self._sources = sources = QVBoxLayout()
        importing = _("Choose or drop what your old reader exported: OPML, stars or a whole library.")
        syncing = _("Or sync with FreshRSS, Miniflux or the like.")
        sources.addLayout(_source(Label(importing, tone="muted", wrap=True), self.import_button))
        sources.addLayout(_source(Label(syncing, tone="muted", wrap=True), self.sync_button))
        url_row = QHBoxLayout()
        url_row.addWidget(self.address, 1)
        url_row.addWidget(button(_("Find feed"), self._find))
        grid = QGridLayout()
        grid.setVerticalSpacing(0)
        for number, (tick, feed) in enumerate(self.ticks.items()):
            tick.setToolTip(plain_tooltip(feed.url))
            tick.toggled.connect(self._ticked)
            grid.addWidget(tick, number // 2, number % 2)
        grid.setRowMinimumHeight(grid.rowCount(), 8)
        grid.addWidget(self.follow_button, grid.rowCount(), 1, Qt.AlignmentFlag.AlignRight)
        self._ticked()

        logo = QLabel()
        logo.setPixmap(icon_pixmap("towpath", "", 48, self.devicePixelRatioF()))
        middle = QWidget()
        middle.setMaximumWidth(540)
        column = QVBoxLayout(middle)
        column.setSpacing(10)
        column.addStretch(2)
        for label in (
            logo,
            Label(_("Welcome to Towpath"), size=24, weight=BOLD),
            Label(_("Everything you follow, in one river, newest first."), tone="muted", size=15, wrap=True),
        ):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
            column.addWidget(label)
        column.addSpacing(10)
        column.addWidget(_card(_("Bring your feeds and stars"), sources))
        column.addWidget(_card(_("Paste an address"), url_row))
        column.addWidget(_card(_("Or start with a few of these"), grid))
        column.addStretch(3)
        page = QWidget()
        page.setLayout(row(middle, margins=(0, 9, 0, 9)))
        self.setWidget(page)
        context.run(self._offer_libraries(), self)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_to_width()

    def _fit_to_width(self) -> None:
        narrow = self.width() < _NARROW
        self._sources.setSpacing(14 if narrow else 8)
        direction = QBoxLayout.Direction.TopToBottom if narrow else QBoxLayout.Direction.LeftToRight
        rows: Iterable[QBoxLayout] = self._sources.findChildren(QBoxLayout)
        for source in rows:
            source.setDirection(direction)
            source.setSpacing(6 if narrow else 14)

    async def _offer_libraries(self) -> None:
        await self._context.launched.wait()
        from towpath.library.imports.found import find_libraries  # the first frame does not need it

        libraries = await find_libraries()
        programs = [each.program for each in libraries]
        for number, found in enumerate(libraries):
            words = (
                _("{program} has a library on this computer.")
                if programs.count(found.program) == 1
                else _("{program} has a library in {folder}.")
            )
            advice = Label(words.format(program=found.program, folder=found.path.parent), wrap=True)
            action = button(_("Import it…"), partial(self.import_wanted.emit, found.path))
            action.setAccessibleName(_("Import from {program}").format(program=found.program))
            action.setAccessibleDescription(str(found.path))
            action.setToolTip(plain_tooltip(str(found.path)))
            self._sources.insertLayout(number, _source(advice, action))
        if libraries:
            self._fit_to_width()
            tab_in_reading_order(self)

    def _find(self) -> None:
        self.feed_wanted.emit(self.address.text().strip())

    def _ticked(self) -> None:
        self.follow_button.setEnabled(any(tick.isChecked() for tick in self.ticks))

    def _follow(self) -> None:
        chosen = tuple(feed for tick, feed in self.ticks.items() if tick.isChecked())
        # The user did not type these URLs, so the SSRF guard applies to them.
        self._context.save(
            self._context.library.opml.subscribe(OpmlList(chosen, may_reach_private_network=False))
        )


def _source(advice: QWidget, action: QWidget) -> QLayout:
    action.setMinimumWidth(_BUTTON_WIDTH)
    return row(advice, action, stretch=[1])


def _card(title: str, controls: QLayout) -> QWidget:
    card = frame("card")
    column = QVBoxLayout(card)
    column.setContentsMargins(18, 14, 18, 16)
    column.setSpacing(8)
    column.addWidget(Label(title, size=15, weight=SEMIBOLD))
    column.addLayout(controls)
    return card
