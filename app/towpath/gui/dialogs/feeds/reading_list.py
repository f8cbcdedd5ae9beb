"""The dialog that shows a reading list's status, and can check it or stop following it."""

from PySide6.QtWidgets import QWidget

from towpath.gui.context import Context
from towpath.gui.runtime.reloader import Reloader
from towpath.gui.widgets import formatting
from towpath.gui.widgets.basic import button
from towpath.gui.widgets.controls import line_edit
from towpath.gui.widgets.dialog import Sheet
from towpath.gui.widgets.layouts import card, field
from towpath.gui.widgets.notice import Notice
from towpath.gui.widgets.text import Paragraph, inline
from towpath.library.reading_lists import checked_in_words
from towpath.model.feeds import Folder
from towpath.model.status import Change
from towpath.model.translation import _


class ReadingListDialog(Sheet):
    def __init__(self, context: Context, parent: QWidget | None, folder: Folder) -> None:
        assert folder.follows is not None
        super().__init__(context, parent, _("Reading list"), _("Done"))
        self._name = inline(folder.name)
        self._followed = folder.follows
        about = _(
            "“{folder}” follows this list. Feeds that join it are added. "
            "One that leaves is no longer checked, and keeps its stories."
        )
        url = line_edit(text=folder.follows.url, read_only=True)
        self._status = Notice(context.theme)
        self._times = Paragraph(tone="muted", size=13)
        self.arrange(
            560,
            Paragraph(about.format(folder=self._name), tone="muted"),
            field(_("Address"), url, button(_("Check now"), lambda: self.perform(self._check()))),
            card(self._status, self._times, gap=6),
            aside=button(_("Stop following"), lambda: self.perform(self._stop())),
        )
        self.cancel.hide()
        self.primary.setFocus()
        self._show_status()
        Reloader(context, self, self._load, Change.FEEDS, rest=0.5)

    async def _load(self) -> None:
        folder = await self.library.reading_lists.folder_of(self._followed.url)
        if folder and folder.follows:
            self._followed = folder.follows
            self._show_status()
        else:
            self.reject()

    def _show_status(self) -> None:
        followed, now = self._followed, self.library.clock.now()
        if followed.error:
            self._status.say(_("{cause} Nothing has been removed.").format(cause=followed.error), "warning")
        elif followed.checked_at:
            self._status.say(_("The last check went well."), "good")
        else:
            self._status.say(_("Not checked yet."))
        last = formatting.date_and_time(followed.checked_at, now) if followed.checked_at else _("never")
        due = formatting.date_and_time(followed.next_check, now) if followed.next_check > now else _("now")
        self._times.setText(_("Last check: {last} · Next check: {next}").format(last=last, next=due))

    async def _check(self) -> None:
        self.notice.say(_("Checking…"), waiting=True)
        done = await self.library.reading_lists.check(list_id=self._followed.id)
        await self._load()
        # An error that the card already shows is not repeated.
        news = [each for each in done if each.error != self._followed.error or not each.error]
        self.notice.say(" ".join(map(checked_in_words, news)))

    async def _stop(self) -> None:
        undo = await self.library.reading_lists.stop(self._followed)
        self.context.tell(
            _("“{folder}” no longer follows a list. Its feeds stay.").format(folder=self._name), undo
        )
        self.accept()
