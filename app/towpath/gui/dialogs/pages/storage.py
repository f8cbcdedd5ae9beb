"""How long stories are kept, and backups."""

from gettext import gettext as _

from towpath.gui import dialogs, words
from towpath.gui.dialogs.base import Dialog
from towpath.gui.dialogs.keeping import KeepChooser, change_retention
from towpath.gui.dialogs.layouts import STRETCH, row
from towpath.gui.dialogs.pages.page import Page, explained, setting
from towpath.gui.dialogs.text import Paragraph
from towpath.gui.widgets import button, frame
from towpath.library import backups
from towpath.model.backups import BackupKind
from towpath.model.preferences import Preferences


class StoragePage(Page):
    def __init__(self, dialog: Dialog) -> None:
        super().__init__(dialog)
        self.title = _("Storage")
        self._keep = KeepChooser(for_feed=False)
        self._keep.activated.connect(lambda: self.context.run(self._change(), self))
        self._latest = Paragraph(tone="muted", size=13)
        about_keeping = _("Starred stories always stay. A feed can have its own setting.")
        about_backups = _(
            "Your subscriptions, stars, rules and settings are backed up each day. "
            "Back up by hand to keep every story, or to move to another computer."
        )
        self.arrange(
            setting(_("Keep stories"), self._keep, about_keeping),
            frame("rule"),
            explained(_("Backups"), about_backups),
            row(
                button(_("Back up…"), lambda: dialogs.back_up(self.context, dialog)),
                button(_("Restore…"), lambda: dialogs.restore(self.context, dialog)),
                STRETCH,
            ),
            self._latest,
        )
        self.context.run(self._show_latest(), self)

    def show_preferences(self, preferences: Preferences) -> None:
        self._keep.show_days(preferences.keep_days)

    async def _change(self) -> None:
        if not await change_retention(self.context, self.dialog, self._keep.days, None):
            self.show_preferences(self.context.preferences)

    async def _show_latest(self) -> None:
        daily = [each for each in await backups.kept(self.library.profile) if each.kind is BackupKind.DAILY]
        if daily:
            when = words.date_and_time(daily[0].taken, self.library.clock.now())
            self._latest.setText(_("Latest daily backup: {when}").format(when=when))
