"""The Storage tab: retention and backups."""

from towpath.gui.dialogs.backups import (
    RetentionChooser,
    choose_and_back_up,
    choose_and_restore,
    confirm_retention,
    report_removal,
)
from towpath.gui.dialogs.preferences.tab import PreferencesTab, explained, setting
from towpath.gui.widgets import formatting
from towpath.gui.widgets.basic import button, frame
from towpath.gui.widgets.dialog import Dialog
from towpath.gui.widgets.layouts import STRETCH, row
from towpath.gui.widgets.text import Paragraph
from towpath.library import backups
from towpath.model.backups import BackupKind
from towpath.model.preferences import Preferences
from towpath.model.translation import _


class StorageTab(PreferencesTab):
    def __init__(self, dialog: Dialog) -> None:
        super().__init__(dialog, _("Storage"))
        self._retention = RetentionChooser(for_feed=False)
        self._retention.activated.connect(lambda: self.context.run(self._change(), self))
        self._latest = Paragraph(tone="muted", size=13)
        about_retention = _(
            "Stories with a star, a label or a note always stay. A feed can have its own setting."
        )
        about_backups = _(
            "Your subscriptions, stars, labels, notes, rules and settings are backed up each day. "
            "Back up by hand to keep every story, or to move to another computer."
        )
        self.arrange(
            setting(_("Keep stories"), self._retention, about_retention),
            frame("rule"),
            explained(_("Backups"), about_backups),
            row(
                button(_("Back up…"), lambda: choose_and_back_up(self.context, dialog)),
                button(_("Restore…"), lambda: choose_and_restore(self.context, dialog)),
                STRETCH,
            ),
            self._latest,
        )
        self.context.run(self._show_latest(), self)

    def show_preferences(self, preferences: Preferences) -> None:
        self._retention.show_days(preferences.keep_days)

    async def _change(self) -> None:
        days = self._retention.days
        if await confirm_retention(self.context, self.dialog, days, None):
            self.context.run(report_removal(self.context, self.library.retention.choose(days)))
        else:
            self.show_preferences(self.context.preferences)

    async def _show_latest(self) -> None:
        daily = [each for each in await backups.kept(self.library.profile) if each.kind is BackupKind.DAILY]
        if daily:
            when = formatting.date_and_time(daily[0].taken, self.library.clock.now())
            self._latest.setText(_("Latest daily backup: {when}").format(when=when))
