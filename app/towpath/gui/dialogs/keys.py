"""The list of keys."""

from collections.abc import Sequence
from gettext import gettext as _

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QWidget

from towpath.gui.context import Context
from towpath.gui.dialogs.base import Dialog
from towpath.gui.dialogs.layouts import MARGIN, STRETCH, caption, column, group, row, scrolling
from towpath.gui.dialogs.text import Paragraph
from towpath.gui.theme.fonts import MEDIUM
from towpath.gui.widgets import Label, button, frame

WIDTH = 780


class KeysDialog(Dialog):
    def __init__(
        self, context: Context, parent: QWidget | None, rows: Sequence[tuple[str, str, str]]
    ) -> None:
        super().__init__(context, parent, _("Keyboard shortcuts"))
        sections: dict[str, list[QLayout]] = {}
        for section, keys, what in rows:
            sections.setdefault(section, []).append(_line(keys, what))
        halves: tuple[list[QLayout], list[QLayout]] = ([], [])
        placed = 0
        for section, lines in sections.items():
            height = len(lines) + 1  # with its caption
            past_the_middle = placed + height / 2 > (len(rows) + len(sections)) / 2
            halves[past_the_middle].append(column(caption(section), *lines, gap=6))
            placed += height
        columns = row(*(column(*half, STRETCH, gap=22) for half in halves if half), gap=40)
        for number in range(columns.count()):
            columns.setStretch(number, 1)
        columns.setContentsMargins(MARGIN, 16, MARGIN, MARGIN)
        listing = scrolling(group(columns), _("Keyboard shortcuts"))
        header = row(self.heading, button(_("Close"), self.reject))
        header.setStretch(0, 1)
        header.setContentsMargins(MARGIN, 14, MARGIN, 14)
        self.setLayout(column(header, frame("rule"), listing, gap=0))
        self.ensurePolished()
        self.setMinimumWidth(560)
        self.resize_within_screen(WIDTH, header.sizeHint().height() + columns.heightForWidth(WIDTH) + 4)
        listing.setFocus()

    def entered(self) -> None:
        self.accept()


def _line(keys: str, what: str) -> QLayout:
    line = row(gap=4)
    line.addWidget(Paragraph(what, size=13), 1, Qt.AlignmentFlag.AlignVCenter)
    for key in filter(None, keys.split(", ")):
        cap = Label(key, size=12, weight=MEDIUM)
        cap.setProperty("kind", "key")
        cap.setAlignment(Qt.AlignmentFlag.AlignCenter)
        line.addWidget(cap, 0, Qt.AlignmentFlag.AlignVCenter)
    return line
