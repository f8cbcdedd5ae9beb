"""The line over an article that names its labels."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QLabel, QWidget

from towpath.formats.text import shorten
from towpath.gui.theme.icons import icon_pixmap
from towpath.gui.theme.theme import Theme
from towpath.gui.widgets.text import Paragraph, comma_separated
from towpath.model.translation import _

_ICON = 16


class LabelLine(QWidget):
    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self._icon = QLabel()
        self.names = Paragraph(tone="accent", size=13)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(5)
        row.addWidget(self._icon, alignment=Qt.AlignmentFlag.AlignTop)
        row.addWidget(self.names, 1)
        theme.changed.connect(self._draw_icon)
        self._draw_icon()
        self.hide()

    def show_labels(self, labels: Sequence[str]) -> None:
        names = comma_separated(labels)
        self.names.setText(shorten(names))
        self.names.setAccessibleName(_("Labels: {names}").format(names=names))
        self.setVisible(bool(labels))

    def _draw_icon(self) -> None:
        self._icon.setPixmap(
            icon_pixmap("label", self._theme.colours.accent, _ICON, self.devicePixelRatioF())
        )
