"""The dialog that lists keyboard shortcuts."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QWidget

from towpath.gui.context import Context
from towpath.gui.theme.fonts import MEDIUM
from towpath.gui.widgets.basic import Label, button, frame
from towpath.gui.widgets.dialog import Dialog
from towpath.gui.widgets.layouts import MARGIN, STRETCH, caption, column, group, row, scrolling
from towpath.gui.widgets.text import Paragraph
from towpath.model.translation import _

WIDTH = 940
COLUMNS = 3


def show_shortcuts(context: Context, parent: QWidget | None, rows: Sequence[tuple[str, str, str]]) -> Dialog:
    return (ShortcutsDialog.open_over(parent) or ShortcutsDialog(context, parent, rows)).present()


class ShortcutsDialog(Dialog):
    """Each row is (section, keys, description). Alternative keys are separated by a comma and a space."""

    def __init__(
        self, context: Context, parent: QWidget | None, rows: Sequence[tuple[str, str, str]]
    ) -> None:
        super().__init__(context, parent, _("Keyboard shortcuts"))
        sections: dict[str, list[QLayout]] = {}
        for section, keys, description in rows:
            sections.setdefault(section, []).append(_line(keys, description))
        stacks: list[list[QLayout]] = [[] for _n in range(COLUMNS)]
        heights = [0] * COLUMNS
        for section, lines in sections.items():
            shortest = heights.index(min(heights))
            stacks[shortest].append(column(caption(section), *lines, gap=6))
            heights[shortest] += len(lines) + 1  # with its caption
        filled = [column(*stack, STRETCH, gap=22) for stack in stacks if stack]
        columns = row(*filled, gap=32, stretch=[1] * len(filled), margins=(MARGIN, 16, MARGIN, 16))
        listing = scrolling(group(columns), _("Keyboard shortcuts"))
        header = row(self.heading, margins=(MARGIN, 16, MARGIN, 14))
        footer = row(STRETCH, button(_("Close"), self.reject), margins=(MARGIN, 12, MARGIN, 12))
        self.setLayout(column(header, frame("rule"), listing, frame("rule"), footer, gap=0))
        self.ensurePolished()
        self.setMinimumWidth(760)
        around = header.sizeHint().height() + footer.sizeHint().height() + 4
        self.resize_within_screen(WIDTH, around + columns.heightForWidth(WIDTH))
        listing.setFocus()

    def entered(self) -> None:
        self.accept()


def _line(keys: str, description: str) -> QLayout:
    line = row(gap=4)
    line.addWidget(Paragraph(description, size=13), 1, Qt.AlignmentFlag.AlignVCenter)
    for key in filter(None, keys.split(", ")):
        cap = Label(key, size=12, weight=MEDIUM)
        cap.setProperty("kind", "key")
        cap.setAlignment(Qt.AlignmentFlag.AlignCenter)
        line.addWidget(cap, 0, Qt.AlignmentFlag.AlignVCenter)
    return line
