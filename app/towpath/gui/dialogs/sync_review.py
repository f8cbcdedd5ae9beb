"""The dialog that shows what a sync would change on each side, and asks its questions."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QLayout, QWidget

from towpath.gui.context import Context
from towpath.gui.widgets.basic import no_mnemonic, plain_tooltip
from towpath.gui.widgets.controls import Segments
from towpath.gui.widgets.dialog import Sheet
from towpath.gui.widgets.layouts import (
    STRETCH,
    caption,
    card,
    column,
    group,
    row,
    scrolling,
    tab_in_reading_order,
)
from towpath.gui.widgets.text import Paragraph
from towpath.library.sync.preview import Answers, Preview, Question
from towpath.model.translation import _

WIDTH = 620
TICK_LIST_HEIGHT = 130


def review_sync(context: Context, parent: QWidget) -> "SyncReview":
    return (SyncReview.open_over(parent) or SyncReview(context, parent)).present()


class SyncReview(Sheet):
    def __init__(self, context: Context, parent: QWidget) -> None:
        super().__init__(context, parent, _("Review this sync"), _("Sync"))
        self._ticks: dict[int, QCheckBox] = {}
        self._choices: dict[Question, Segments[bool]] = {}
        self._parts = column()
        self.arrange(WIDTH, self._parts)
        self.body.hide()
        self.primary.setEnabled(False)
        self.cancel.setText(_("Not now"))
        self.perform(self._load())

    async def confirm(self) -> None:
        answers = Answers(
            frozenset(feed_id for feed_id, tick in self._ticks.items() if tick.isChecked()),
            {question: choice.value for question, choice in self._choices.items()},
        )
        self.notice.say(_("Syncing… You can close this and go on reading."), waiting=True)
        self.cancel.setText(_("Close"))
        self.body.setEnabled(False)
        try:
            outcome = await self.library.sync.run(answers)
        finally:
            self.body.setEnabled(True)
        if outcome.warning:
            self.conclude(outcome.warning)
        else:
            self.accept()

    async def _load(self) -> None:
        self.notice.say(_("Comparing this computer with the server…"), waiting=True)
        self._show(await self.library.sync.preview())
        self.notice.clear()
        self.body.show()
        self.primary.setEnabled(True)
        tab_in_reading_order(self)

    def _show(self, preview: Preview) -> None:
        if preview.first:
            self.heading.setText(_("Your first sync"))
            promise = _("It adds to each side what the other has, and removes nothing.")
            self._parts.addWidget(Paragraph(promise, tone="muted"))
        for question in preview.questions:
            self._parts.addWidget(self._question(question))
        sides = _side(_("On this computer"), preview.here), _side(_("On the server"), preview.there)
        self._parts.addLayout(row(*sides, gap=12, stretch=[1, 1]))
        if preview.secret_feeds:
            self._parts.addLayout(self._secret_feeds(preview))

    def _question(self, question: Question) -> QWidget:
        choice = self._choices[question] = Segments({False: question.keep, True: question.follow})
        choice.setAccessibleName(question.text)
        choice.choose(False)
        return card(Paragraph(question.text), row(choice, STRETCH), gap=10)

    def _secret_feeds(self, preview: Preview) -> QLayout:
        for feed in preview.secret_feeds:
            name = self.fontMetrics().elidedText(feed.title, Qt.TextElideMode.ElideRight, WIDTH - 120)
            tick = self._ticks[feed.id] = QCheckBox(no_mnemonic(name))
            tick.setToolTip(plain_tooltip(feed.title))
        ticks = group(column(*self._ticks.values(), gap=0))
        area = scrolling(ticks, _("Secret feeds"))
        area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        ticks.ensurePolished()
        area.setFixedHeight(min(ticks.sizeHint().height(), TICK_LIST_HEIGHT))
        about = _("These stay on this computer unless you tick them. The server would learn their addresses.")
        return column(caption(_("Secret feeds")), Paragraph(about, tone="muted", size=13), area, gap=6)


def _side(name: str, changes: Sequence[str]) -> QWidget:
    lines = [Paragraph(each) for each in changes] or [Paragraph(_("No changes"), tone="muted")]
    return card(caption(name), *lines, STRETCH, gap=6)
