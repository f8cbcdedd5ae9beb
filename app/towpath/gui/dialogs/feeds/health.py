"""The feed health dialog: every feed, failing ones first, with remedies for each."""

import asyncio
from collections.abc import Sequence
from datetime import datetime
from itertools import chain, repeat

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from towpath.gui.context import Context
from towpath.gui.dialogs.feeds import health_facts
from towpath.gui.dialogs.feeds.feed_settings import FeedSettingsDialog
from towpath.gui.dialogs.feeds.health_details import FeedDetails
from towpath.gui.dialogs.feeds.merge_feeds import MergeDialog
from towpath.gui.dialogs.feeds.repair_feed import ChangeUrlDialog, SignInDialog
from towpath.gui.runtime.reloader import Reloader
from towpath.gui.widgets import formatting
from towpath.gui.widgets.basic import ElidedLabel, Tone, button, frame
from towpath.gui.widgets.controls import line_edit
from towpath.gui.widgets.dialog import Dialog
from towpath.gui.widgets.dialog_undo import DialogUndo
from towpath.gui.widgets.layouts import MARGIN, STRETCH, column, group, row, scrolling
from towpath.gui.widgets.row_list import ListRow, RowList
from towpath.gui.widgets.text import Paragraph, inline
from towpath.library.health import site_notes
from towpath.model.feeds import Feed
from towpath.model.health import Health, Remedy
from towpath.model.status import Change, Refreshed
from towpath.model.translation import _, ngettext

DEBOUNCE_SECONDS = 0.5  # the report reads every feed, and a refresh changes them all
NOTES_SHOWN = 4


def show_health(context: Context, parent: QWidget | None) -> Dialog:
    return (HealthDialog.open_over(parent) or HealthDialog(context, parent)).present()


class HealthDialog(Dialog):
    def __init__(self, context: Context, parent: QWidget | None) -> None:
        super().__init__(context, parent, _("Feed health"))
        self._report: dict[int, Health] = {}
        self._rows: list[tuple[str, ListRow]] = []
        self._summary = ElidedLabel(_("Looking at your feeds…"), tone="muted", size=13)
        self._notes = [Paragraph(size=13) for _note in range(NOTES_SHOWN)]
        self._notes_panel = group(column(*self._notes, gap=4))
        self._notes_panel.hide()
        self._filter = line_edit(_("Filter"))
        self._filter.setAccessibleName(_("Filter by name, address or trouble"))
        self._filter.setProperty("kind", "search")
        self._filter.setFixedWidth(220)
        self._filter.textChanged.connect(self._filter_changed)
        self._list = RowList(context.theme, _("Feeds"))
        self._list.setSelectionMode(RowList.SelectionMode.ExtendedSelection)
        self._list.chosen.connect(self._show_selected)
        self._details = FeedDetails()
        self._details.wanted.connect(self._apply)
        self._empty = Paragraph(tone="muted")
        self._empty.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        self._undoing = DialogUndo(self)
        self._arrange()
        QShortcut(QKeySequence(QKeySequence.StandardKey.Find), self).activated.connect(self._filter.setFocus)
        Reloader(context, self, self._load, Change.FEEDS, Change.RELAY, rest=DEBOUNCE_SECONDS).request()

    def entered(self) -> None:
        (self._list if self.focusWidget() is self._filter else self._details).setFocus()

    def _arrange(self) -> None:
        header = column(
            row(column(self.heading, self._summary, gap=2), self._filter, gap=16), self._notes_panel, gap=10
        )
        header.setContentsMargins(MARGIN, 16, MARGIN, 14)
        listing = row(self._list, margins=(12, 8, 4, 0))
        details = scrolling(self._details, _("The selected feed"))
        details.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        details.setFixedWidth(390)
        self._split = group(row(listing, frame("divide"), details, gap=0))
        self._empty_panel = group(column(STRETCH, self._empty, STRETCH))
        notice = column(STRETCH, self.notice, STRETCH, gap=0)
        buttons = (self._undoing.button, button(_("Close"), self.reject))
        footer = row(notice, STRETCH, *buttons, stretch=[100], margins=(MARGIN, 12, MARGIN, 12))
        parts = (header, frame("rule"), self._split, self._empty_panel, frame("rule"), footer)
        self.setLayout(column(*parts, gap=0, stretch=[0, 0, 1, 1]))
        self._empty_panel.hide()
        self.setMinimumSize(680, 380)
        self.resize_within_screen(940, 620)
        self._list.setFocus()

    async def _load(self) -> None:
        report = await self.library.subscriptions.health()
        self._rows = await asyncio.to_thread(_rows_of, report, self.library.clock.now())
        self._report = {each.feed.id: each for each in report}
        self._summary.setText(_summary(report))
        notes = site_notes(report)
        for paragraph, note in zip(self._notes, chain(notes, repeat("")), strict=False):
            paragraph.setText(note)
            paragraph.setVisible(bool(note))
        self._notes_panel.setVisible(bool(notes))
        self._show_matching()

    def _filter_changed(self) -> None:
        self._list.show_rows([])
        self._show_matching()

    def _show_matching(self) -> None:
        rows = self._rows
        for term in self._filter.text().casefold().split():
            rows = [(text, each) for text, each in rows if term in text]
        self._list.show_rows([each for _text, each in rows])
        self._empty.setText(
            _("No feed matches. Try fewer words.")
            if self._report
            else _("Add or import some feeds, and you will see here how each feed is doing.")
        )
        self._split.setVisible(bool(rows))
        self._empty_panel.setVisible(not rows)
        self._filter.setVisible(bool(self._report))

    def _selected(self) -> list[Health]:
        return [self._report[feed_id] for feed_id in self._list.selected()]

    def _show_selected(self) -> None:
        self._details.show_feeds(self._selected(), self.library.clock.now())

    def _apply(self, remedy: Remedy | None) -> None:
        feeds = [health.feed for health in self._selected()]
        match remedy:
            case Remedy.RETRY:
                self.perform(self._check(feeds))
            case Remedy.UNSUBSCRIBE:
                self.perform(self._unsubscribe(feeds))
            case Remedy.FIND_AGAIN:
                ChangeUrlDialog(self.context, self, feeds[0], from_site=True).present()
            case Remedy.SIGN_IN:
                SignInDialog(self.context, self, feeds[0]).present()
            case Remedy.KEEP:
                self.perform(self.library.reading_lists.keep_feed(feeds[0].id))
            case Remedy.MOVE | Remedy.MERGE:
                self._accept_move(self._selected()[0])
            case Remedy.KEEP_BOTH:
                self.perform(self._keep_both(feeds[0]))
            case None:
                FeedSettingsDialog(self.context, self, feeds[0]).present()

    def _accept_move(self, health: Health) -> None:
        feed, move = health.feed, health.move
        if move is None:
            return
        if move.merge:
            question = MergeDialog(self.context, self, feed, move.merge).present()
            question.accepted.connect(lambda: self.perform(self._move(feed, move.redirect.url, merge=True)))
        else:
            self.perform(self._move(feed, move.redirect.url, merge=False))

    async def _move(self, feed: Feed, url: str, *, merge: bool) -> None:
        await self.library.subscriptions.moves.accept(feed.id, url, merge=merge)
        self._undoing.button.hide()
        self.notice.say(_("The two feeds are now one.") if merge else _("The address is changed."), "good")

    async def _keep_both(self, feed: Feed) -> None:
        await self.library.subscriptions.moves.keep_both(feed.id)
        self._undoing.button.hide()
        self.notice.say(_("The two stay separate. You can still merge them here later."))
        self._list.setFocus()

    async def _check(self, feeds: Sequence[Feed]) -> None:
        self._undoing.button.hide()
        self.notice.say(_("Checking…"), waiting=True)
        self.notice.say(*_outcome(await self.library.poller.refresh(feed_ids=[feed.id for feed in feeds])))

    async def _unsubscribe(self, feeds: Sequence[Feed]) -> None:
        undo = await self.library.subscriptions.unsubscribe(feed.id for feed in feeds)
        if len(feeds) == 1:
            message = _("Unsubscribed from “{feed}”.").format(feed=inline(feeds[0].title))
        else:
            message = ngettext(
                "Unsubscribed from {count} feed.", "Unsubscribed from {count} feeds.", len(feeds)
            )
            message = message.format(count=formatting.number(len(feeds)))
        self._undoing.offer(message, undo)
        self._list.setFocus()


def _rows_of(report: Sequence[Health], now: datetime) -> list[tuple[str, ListRow]]:
    """Return each row, paired with the text that the filter searches."""
    rows = []
    for health in report:
        feed, (detail, tone) = health.feed, health_facts.headline(health, now)
        searched = f"{feed.title} {feed.url} {detail}".casefold()
        rows.append((searched, ListRow(feed.id, feed.title, detail, tone, health_facts.rate(health))))
    return rows


def _summary(report: Sequence[Health]) -> str:
    failing = sum(each.feed.error_kind is not None or each.merge_proposed for each in report)
    silent = sum(each.silent and each.feed.error_kind is None for each in report)
    if not report:
        return _("No feeds yet")
    counts = (
        (len(report), ngettext("{count} feed", "{count} feeds", len(report))),
        (failing, ngettext("{count} needs attention", "{count} need attention", failing)),
        (silent, ngettext("{count} has gone quiet", "{count} have gone quiet", silent)),
    )
    return " · ".join(text.format(count=formatting.number(count)) for count, text in counts if count)


def _outcome(refreshed: Refreshed) -> tuple[str, Tone]:
    if refreshed.offline:
        return _("This computer seems to be offline. Towpath will check when the network is back."), "warning"
    if failed := len(refreshed.failed):
        text = ngettext("Checked. {count} feed is failing.", "Checked. {count} feeds are failing.", failed)
        return text.format(count=formatting.number(failed)), "warning"
    if refreshed.paused:
        return _("The server has asked for a pause. Towpath will check when that is over."), "warning"
    if refreshed.site_down:
        return _("Checked. The site’s feeds still seem to be down."), "muted"
    if not refreshed.checked:
        return _("A check is already under way."), "muted"
    if new := refreshed.new_stories:
        text = ngettext(
            "Checked. There is {count} new story.", "Checked. There are {count} new stories.", new
        )
        return text.format(count=formatting.number(new)), "good"
    return _("Checked. All is well, and nothing is new."), "good"
