"""The panel of the health dialog that shows the selected feeds and their remedies, best first."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from towpath.gui.dialogs.feeds import health_facts
from towpath.gui.theme.fonts import SEMIBOLD
from towpath.gui.widgets import formatting
from towpath.gui.widgets.basic import button
from towpath.gui.widgets.layouts import MARGIN, STRETCH, column, tab_in_reading_order
from towpath.gui.widgets.text import Paragraph
from towpath.model.health import Health, Remedy
from towpath.model.translation import _, ngettext


class FeedDetails(QWidget):
    wanted = Signal(object)  # a Remedy, or None for the feed's settings

    def __init__(self) -> None:
        super().__init__()
        self._title = Paragraph(size=16, weight=SEMIBOLD)
        self._url = Paragraph(tone="muted", size=12)
        self._facts = health_facts.Facts()
        self._shown: list[Remedy | None] = []
        self._actions = QGridLayout()
        self._actions.setSpacing(8)
        self._buttons = {
            remedy: button(text, partial(self.wanted.emit, remedy))
            for remedy, text in (
                (Remedy.RETRY, _("Check now")),
                (Remedy.FIND_AGAIN, _("Find it again…")),
                (Remedy.SIGN_IN, _("Sign in…")),
                (Remedy.KEEP, _("Keep checking it")),
                (Remedy.MOVE, _("Use new address")),
                (Remedy.MERGE, _("Merge…")),
                (Remedy.KEEP_BOTH, _("Keep both")),
                (Remedy.UNSUBSCRIBE, _("Unsubscribe")),
                (None, _("Settings…")),
            )
        }
        for each in self._buttons.values():
            self._actions.addWidget(each)
        heading = column(self._title, self._url, gap=2)
        self.setLayout(column(heading, self._facts, self._actions, STRETCH, margins=(16, 16, MARGIN, 16)))
        self._show_remedies([])
        self._facts.hide()

    def show_feeds(self, selected: Sequence[Health], now: datetime) -> None:
        self._facts.setVisible(len(selected) == 1)
        if len(selected) == 1:
            (health,) = selected
            self._title.setText(health.feed.title[:200])
            self._url.setText(health.feed.url[:300])
            self._facts.show_health(health, now)
            self._show_remedies([*_remedies(health), None], health.remedies[:1])
        else:
            count = ngettext("{count} feed selected", "{count} feeds selected", len(selected))
            self._title.setText(count.format(count=formatting.number(len(selected))))
            self._url.setText("" if selected else _("Select a feed to see how it is doing."))
            self._show_remedies([Remedy.RETRY, Remedy.UNSUBSCRIBE] if selected else [])

    def _show_remedies(self, remedies: list[Remedy | None], advised: Sequence[Remedy] = ()) -> None:
        for remedy, each in self._buttons.items():
            each.setVisible(remedy in remedies)
            if each.property("kind") != (kind := "primary" if remedy in advised else "plain"):
                each.setProperty("kind", kind)
                each.style().polish(each)
        if remedies != self._shown:
            self._shown = remedies
            ordered = [self._buttons[remedy] for remedy in remedies]
            for number, each in enumerate(ordered):
                self._actions.removeWidget(each)
                self._actions.addWidget(each, number // 2, number % 2)
            self.setFocusProxy(ordered[0] if ordered else self._title)
            tab_in_reading_order(self.window())


def _remedies(health: Health) -> list[Remedy]:
    """Return the advised remedies or the usual ones, and always one that accepts a pending move."""
    remedies = list(health.remedies or (Remedy.RETRY, Remedy.UNSUBSCRIBE))
    if health.move and (accept := Remedy.MERGE if health.move.merge else Remedy.MOVE) not in remedies:
        remedies.insert(1, accept)
    return remedies
