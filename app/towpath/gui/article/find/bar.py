"""The box for finding words in the open article."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from towpath.gui.article.find.finder import MOST_MATCHES, Finder
from towpath.gui.article.view import ArticleView
from towpath.gui.theme.theme import Theme
from towpath.gui.widgets.basic import Label, icon_button
from towpath.gui.widgets.controls import line_edit
from towpath.gui.widgets.layouts import row
from towpath.model.translation import _

_LONGEST_TEXT = 200


class FindBar(QWidget):
    def __init__(self, theme: Theme, view: ArticleView) -> None:
        super().__init__()
        self.finder = Finder(view)
        self._view = view
        self.box = line_edit(_("Find in this article"))
        self.box.setAccessibleName(_("Find in this article"))
        self.box.setProperty("kind", "search")
        self.box.setMaxLength(_LONGEST_TEXT)
        self.count = Label("", tone="muted", size=13)
        self.count.setContentsMargins(8, 0, 6, 0)
        self.previous = icon_button(theme, "chevron-up", _("Previous match"), lambda: self.finder.step(-1))
        self.next = icon_button(theme, "chevron-down", _("Next match"), lambda: self.finder.step(1))
        buttons = (self.previous, self.next, icon_button(theme, "close", _("Close"), self.dismiss))
        for each in buttons:
            each.setIconSize(QSize(16, 16))
        self.setLayout(row(self.box, self.count, *buttons, gap=2, margins=(0, 6, 0, 6), stretch=[1]))
        self.box.textChanged.connect(self.finder.find)
        self.finder.counted.connect(self._show_count)
        self.hide()

    def present(self) -> None:
        """Show the bar, to find the selected words or else those that were typed last."""
        selected = self._view.textCursor().selectedText().strip()
        was_hidden = self.isHidden()
        self.show()
        if selected and selected.isprintable() and not self.box.hasFocus():
            self.box.setText(selected)
        if was_hidden:
            self.finder.find(self.box.text())
        self.box.setFocus()
        self.box.selectAll()

    def step(self, direction: int) -> None:
        if self.isHidden():
            self.present()
        else:
            self.finder.step(direction)

    def dismiss(self) -> None:
        if not self.isHidden():
            if self.isAncestorOf(self.window().focusWidget() or self._view):
                self._view.setFocus()
            self.hide()
            self.finder.find("")

    def fit_to(self, margin: int) -> None:
        self.setContentsMargins(margin, 0, margin, 0)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.finder.step(-1 if Qt.KeyboardModifier.ShiftModifier in event.modifiers() else 1)
        else:
            super().keyPressEvent(event)

    def _show_count(self) -> None:
        total = len(self.finder.matches)
        if total:
            words = _("{number:,} of {total:,}+") if total == MOST_MATCHES else _("{number:,} of {total:,}")
            self.count.setText(words.format(number=self.finder.current + 1, total=total))
        else:
            self.count.setText(_("No matches") if self.box.text().strip() else "")
        for each in (self.previous, self.next):
            each.setEnabled(total > 0)
