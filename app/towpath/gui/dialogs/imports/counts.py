"""A row of figures, each on a card with its name."""

from collections.abc import Mapping

from PySide6.QtWidgets import QWidget

from towpath.gui.theme.fonts import SEMIBOLD
from towpath.gui.widgets import formatting
from towpath.gui.widgets.basic import ElidedLabel, Label
from towpath.gui.widgets.layouts import STRETCH, card, row
from towpath.model.translation import _


class Counts(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._cards: list[QWidget] = []
        self._row = row(gap=8)
        self.setLayout(self._row)

    def show_counts(self, counts: Mapping[str, int]) -> None:
        """Show these counts, by name, in place of the earlier ones. With none, the row is hidden."""
        for old in self._cards:
            old.hide()
            old.deleteLater()
        self._cards = [_card(name, count) for name, count in counts.items()]
        for new in self._cards:
            self._row.addWidget(new, 1)
            new.show()
        self.setVisible(bool(counts))


def _card(name: str, count: int) -> QWidget:
    figure = Label(formatting.number(count), tone="text" if count else "muted", size=20, weight=SEMIBOLD)
    figure.setAccessibleName(_("{what}: {count}").format(what=name, count=figure.text()))
    return card(figure, ElidedLabel(name, tone="muted", size=13), STRETCH, gap=0, margins=(12, 8, 8, 10))
