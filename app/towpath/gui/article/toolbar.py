"""The buttons over an article. They line up with its text, and shrink to icons in a narrow pane.

Each button has the same place for every story, so that it can be clicked again without aiming.
"""

from PySide6.QtCore import QSize
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QWidget

from towpath.gui.theme.fonts import font
from towpath.gui.theme.theme import Theme
from towpath.gui.widgets.basic import button, plain_tooltip
from towpath.model.stories import Story
from towpath.model.translation import _

HEIGHT = 48
_PADDING = 8  # inside a button
_ICON = 16
_ALL_BUTTONS = 320  # with narrower text, only the key and the menus offer labels


class ArticleToolbar(QWidget):
    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self._measure = 0
        self._ruled = False
        self.setFixedHeight(HEIGHT)
        self._row = QHBoxLayout(self)
        self._row.setSpacing(2)
        self._row.setSizeConstraint(QHBoxLayout.SizeConstraint.SetNoConstraint)
        self._names: dict[QPushButton, str] = {}
        self.back = self._add("back", _("Back"))
        self._row.addStretch()
        # Many stories have no comments. As the first of its group, that button leaves no hole.
        self.comments = self._add("comments", _("Comments"))
        self.star = self._add("star", _("Star"))
        self.labels = self._add("label", _("Label"))
        self.note = self._add("note", _("Note"))
        self.full_text = self._add("text", _("Full text"))
        self.browser = self._add("external", _("Open in browser"))
        self.share = self._add("share", _("Share"))
        self.star.setCheckable(True)
        self.full_text.setCheckable(True)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, HEIGHT)

    def set_ruled(self, ruled: bool) -> None:
        """Show or hide the line that separates the toolbar from scrolled text."""
        if ruled != self._ruled:
            self._ruled = ruled
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._ruled:
            with QPainter(self) as painter:
                painter.fillRect(0, HEIGHT - 1, self.width(), 1, QColor(self._theme.colours.rule))

    def describe(self, story: Story) -> None:
        self.star.setChecked(story.starred)
        self.star.setAccessibleName(_("Starred") if story.starred else _("Star"))
        self._theme.set_icon(self.star, *(("star-filled", "accent") if story.starred else ("star", "muted")))
        self._theme.set_icon(self.labels, "label", "accent" if story.labels else "muted")
        self._theme.set_icon(self.note, "note", "accent" if story.note else "muted")
        self.comments.setVisible(story.comments_link is not None)
        for needs_link in (self.full_text, self.browser, self.share):
            needs_link.setEnabled(story.link is not None)
        self._label()

    def set_full_text(self, on: bool) -> None:
        self.full_text.setChecked(on)
        self._theme.set_icon(self.full_text, "text", "accent" if on else "muted")

    def fit_to(self, pane_width: int, measure: int) -> None:
        margin = max(0, (pane_width - measure) // 2 - _PADDING)
        self._row.setContentsMargins(margin, 0, margin, 0)
        self._measure = measure
        self.labels.setVisible(measure >= _ALL_BUTTONS)
        self._label()
        self._row.activate()

    def _add(self, icon: str, name: str) -> QPushButton:
        made = button("", kind="quiet")
        made.setFont(font(13))
        made.setAccessibleName(name)
        made.setIconSize(QSize(_ICON, _ICON))
        self._theme.set_icon(made, icon)
        self._row.addWidget(made)
        self._names[made] = name
        return made

    def _label(self) -> None:
        needed = sum(each.fontMetrics().horizontalAdvance(name) + 44 for each, name in self._names.items())
        bare: set[QPushButton] = set()
        # The buttons whose icons are easiest to recognise lose their words first.
        marks = [self.star, self.labels, self.note]
        for buttons in ([self.comments], [self.share], [self.browser], marks, self._names):
            if needed > self._measure:
                needed -= sum(each.fontMetrics().horizontalAdvance(self._names[each]) + 8 for each in buttons)
                bare.update(buttons)
        for each, name in self._names.items():
            worded = each not in bare or each is self.back
            each.setText(f"\u2009{name}" if worded else "")
            each.setToolTip("" if worded else plain_tooltip(each.accessibleName()))
