"""The bar over an article with several versions. It names the one shown and offers the others."""

from functools import partial

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtWidgets import QBoxLayout, QFrame, QHBoxLayout, QMenu

from towpath.gui.article.share_menu import add_item, delete_on_close
from towpath.gui.theme.fonts import font
from towpath.gui.widgets.basic import button
from towpath.gui.widgets.layouts import row
from towpath.gui.widgets.text import Paragraph
from towpath.logic.identity.edits import word_count
from towpath.model.stories import Story
from towpath.model.translation import _, ngettext
from towpath.model.versions import Version, Versions

_PADDING = 6
_INSET = 8  # a button's own text padding, which the sentence lines up with


class VersionBar(QFrame):
    chosen = Signal(Version)

    def __init__(self) -> None:
        super().__init__()
        self._others: list[tuple[str, Version]] = []
        self._measure = 0
        self.setProperty("kind", "card")
        self.setAccessibleName(_("Versions"))
        self.words = Paragraph(tone="muted", size=13)
        self.keep = button(_("Keep this version"), kind="link")
        self.switch = button("", self._switch, "link")
        self._buttons = row(self.keep, self.switch, gap=0)
        for each in (self.keep, self.switch):
            each.setFont(font(13))
        self._box = QBoxLayout(QBoxLayout.Direction.LeftToRight, self)
        self._box.setContentsMargins(_PADDING, 5, _PADDING, 5)
        self._box.setSpacing(0)
        sentence = QHBoxLayout()
        sentence.setContentsMargins(_INSET, 4, _INSET, 4)
        sentence.addWidget(self.words, 1, Qt.AlignmentFlag.AlignVCenter)
        self._box.addLayout(sentence, 1)
        self._box.addLayout(self._buttons)
        self._box.setAlignment(self._buttons, Qt.AlignmentFlag.AlignLeading)
        self.hide()

    def describe(self, versions: Versions, shown: Version, story: Story) -> None:
        """Show the state of `versions`, or hide the bar if there is only one."""
        self._others = [(_name(versions, each, story), each) for each in versions.all if each is not shown]
        self.setVisible(len(versions.all) > 1)
        self.words.setText(_sentence(versions, shown, story))
        # An earlier version of any other story is kept by giving it a star, a label or a note.
        self.keep.setVisible(shown is versions.newer or (story.kept and shown is not versions.current))
        self.switch.setText(self._others[0][0] if len(self._others) == 1 else _("Other versions"))
        self.fit_to(self._measure)

    def fit_to(self, measure: int) -> None:
        """Stack the sentence and the buttons as far as is needed to fit the width."""
        self._measure, direction = measure, QBoxLayout.Direction
        buttons = sum(each.sizeHint().width() for each in (self.keep, self.switch) if not each.isHidden())
        sentence = self.words.fontMetrics().horizontalAdvance(self.words.text()) + 2 * _INSET + 1
        room = measure - 2 * _PADDING
        self._box.setDirection(direction.LeftToRight if sentence + buttons <= room else direction.TopToBottom)
        self._buttons.setDirection(direction.LeftToRight if buttons <= room else direction.TopToBottom)

    def _switch(self) -> None:
        if len(self._others) == 1:
            self.chosen.emit(self._others[0][1])
            return
        menu = delete_on_close(QMenu(self))
        for name, version in reversed(self._others):
            count = word_count(version)
            words = ngettext("{version} ({count:,} word)", "{version} ({count:,} words)", count)
            add_item(menu, words.format(version=name, count=count), partial(self.chosen.emit, version))
        menu.popup(self.switch.mapToGlobal(QPoint(0, self.switch.height() + 4)))


def _name(versions: Versions, version: Version, story: Story) -> str:
    if version is versions.newer:
        return _("Read the newer version")
    if version is not versions.current:
        return _("Read an earlier version")
    if story.starred:
        return _("Read the starred version")
    return _("Read the saved version") if versions.newer else _("Read the current version")


def _sentence(versions: Versions, shown: Version, story: Story) -> str:
    if shown is versions.newer:
        return _("This is the newer version.")
    if shown is not versions.current:
        return _("This is an earlier version.")
    if versions.newer and story.starred:
        return _("This story has changed since you starred it.")
    if versions.newer and story.kept:
        return _("This story has changed since you kept it.")
    return _("The publisher has changed this story.")
