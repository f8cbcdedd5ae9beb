"""A dialog with examples of the query language."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from towpath.gui.context import Context
from towpath.gui.theme.fonts import MEDIUM
from towpath.gui.widgets.basic import Label
from towpath.gui.widgets.dialog import Sheet
from towpath.gui.widgets.text import Paragraph
from towpath.model.translation import _


class SearchTipsDialog(Sheet):
    def __init__(self, context: Context, parent: QWidget | None) -> None:
        super().__init__(context, parent, _("Search tips"), _("Close"))
        table = QGridLayout()
        table.setHorizontalSpacing(18)
        table.setVerticalSpacing(7)
        table.setColumnStretch(1, 1)
        for number, (example, meaning) in enumerate(_examples()):
            typed = Label(example, size=13, weight=MEDIUM)
            typed.setProperty("kind", "key")
            table.addWidget(typed, number, 0, Qt.AlignmentFlag.AlignLeft)
            table.addWidget(Label(meaning, size=13), number, 1)
        where = _("For searches, saved rivers, mutes and alerts. Case and accents do not matter.")
        self.arrange(580, Paragraph(where, tone="muted", size=13), table)
        self.cancel.hide()
        self.primary.setFocus()


def _examples() -> list[tuple[str, str]]:
    return [
        ("swing bridge", _("Both words, in any order")),
        ('"swing bridge"', _("This very phrase")),
        ("bridge -card", _("Without this word; any term can take the minus")),
        ("ferry OR boat", _("Either of its two neighbours")),
        ("harb*", _("Words that begin so")),
        ("title:ferry", _("In the title; also author: and tag:")),
        ('feed:"Town Wire"', _("From this feed; also folder:")),
        ('label:"to read"', _("With this label")),
        ("has:note", _("With a note, whose words are searched too")),
        ("is:starred", _("Also is:unseen and is:seen")),
        ("has:audio", _("Also has:video, has:picture and has:label")),
        ("after:2026-01-31", _("On that day or later")),
        ("before:2026-02", _("Before that day, month or year")),
    ]
