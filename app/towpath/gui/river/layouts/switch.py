"""The header's buttons for choosing a layout."""

from functools import partial

from PySide6.QtCore import QSize, Signal
from PySide6.QtWidgets import QFrame, QHBoxLayout, QToolButton

from towpath.gui.river.layouts.choice import LayoutKind
from towpath.gui.theme.theme import Theme
from towpath.gui.widgets.basic import icon_button
from towpath.model.translation import _


class LayoutSwitch(QFrame):
    chosen = Signal(object)  # a LayoutKind

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self.setProperty("kind", "switch")
        self.setAccessibleName(_("Layout"))
        self.setFixedHeight(30)
        self.buttons: dict[LayoutKind, QToolButton] = {}
        row = QHBoxLayout(self)
        row.setContentsMargins(1, 1, 1, 1)
        row.setSpacing(0)
        for kind in LayoutKind:
            button = icon_button(theme, f"layout-{kind}", kind.label, partial(self.chosen.emit, kind))
            button.setIconSize(QSize(16, 16))
            button.setFixedSize(30, 28)
            button.setCheckable(True)
            button.setAutoExclusive(True)
            self.buttons[kind] = button
            row.addWidget(button)

    def show_kind(self, kind: LayoutKind) -> None:
        self.buttons[kind].setChecked(True)
        for each, button in self.buttons.items():
            self._theme.set_icon(button, f"layout-{each}", "accent" if each is kind else "muted")
