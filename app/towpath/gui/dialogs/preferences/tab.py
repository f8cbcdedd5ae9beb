"""The base class and layout helpers of the Preferences tabs."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QWidget

from towpath.gui.theme.fonts import MEDIUM
from towpath.gui.widgets.dialog import Dialog
from towpath.gui.widgets.layouts import MARGIN, STRETCH, Part, column, row
from towpath.gui.widgets.text import Paragraph
from towpath.model.preferences import Preferences


class PreferencesTab(QWidget):
    def __init__(self, dialog: Dialog, title: str) -> None:
        super().__init__()
        self.title = title
        self.dialog = dialog
        self.context = dialog.context
        self.library = dialog.library

    def arrange(self, *parts: Part) -> None:
        self.setLayout(column(*parts, STRETCH, gap=14, margins=(MARGIN, 18, MARGIN, 8)))
        self.context.preferences_changed.connect(self._refresh)
        self._refresh()

    def show_preferences(self, preferences: Preferences) -> None:
        """Update the controls. This is called at the start and after every change of preferences."""

    def change(self, **changed: object) -> None:
        self.context.save(self.library.settings.change(**changed))

    def _refresh(self) -> None:
        self.show_preferences(self.context.preferences)


def explained(name: str, about: str = "") -> QLayout:
    texts = column(Paragraph(name, weight=MEDIUM), gap=1)
    if about:
        texts.addWidget(Paragraph(about, tone="muted", size=13))
    return texts


def setting(name: str, control: QWidget, about: str = "") -> QLayout:
    control.setAccessibleName(name)
    control.setAccessibleDescription(about)
    line = row(column(STRETCH, explained(name, about), STRETCH, gap=0), gap=MARGIN, stretch=[1])
    line.addWidget(control, 0, Qt.AlignmentFlag.AlignVCenter)
    return line
