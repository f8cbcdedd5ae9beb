"""The dialog for one feed's settings."""

from datetime import timedelta
from typing import cast

from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from towpath.gui.context import Context
from towpath.gui.dialogs.backups import RetentionChooser, confirm_retention, report_removal
from towpath.gui.dialogs.feeds.feed_fields import PrivacyField, filter_field
from towpath.gui.dialogs.feeds.health_facts import Facts
from towpath.gui.dialogs.feeds.inheritable_fields import InheritableFields
from towpath.gui.dialogs.feeds.repair_feed import ChangeUrlDialog, SignInDialog
from towpath.gui.runtime.reloader import Reloader
from towpath.gui.widgets import formatting
from towpath.gui.widgets.basic import ElidedLabel, button
from towpath.gui.widgets.controls import FolderChooser, line_edit
from towpath.gui.widgets.dialog import Sheet
from towpath.gui.widgets.layouts import STRETCH, card, column, field, row
from towpath.model.feeds import Feed, SettingsChanges
from towpath.model.status import Change
from towpath.model.translation import _


class FeedSettingsDialog(Sheet):
    """Save stores the settings together. The URL and the password are changed in dialogs of their own."""

    def __init__(self, context: Context, parent: QWidget | None, feed: Feed) -> None:
        super().__init__(context, parent, _("Feed settings"), _("Save"))
        self._feed = feed
        self._name = line_edit(feed.publisher_title or feed.title, feed.custom_title or "")
        self._folder = FolderChooser(context, feed.folder_id)
        self._intervals = _intervals(feed.interval)
        self._interval = QComboBox()
        self._interval.addItems(list(self._intervals.values()))
        self._interval.setCurrentText(self._intervals[feed.interval])
        self._inheritable = InheritableFields(feed)
        self._folder.shown.connect(self._inheritable.inherit_from)
        self._keep = RetentionChooser(for_feed=True)
        self._keep.show_days(feed.keep_days)
        self._url = line_edit(read_only=True)
        self._password = ElidedLabel()
        self._set_password = button(_("Set password…"), self._sign_in)
        self._forget = button(_("Forget"), lambda: self.perform(self._forget_password()))
        self._forget.setAccessibleName(_("Forget the password"))
        change_url = button(_("Change…"), self._change_url)
        change_url.setAccessibleName(_("Change the address"))
        self._facts = Facts()
        self._filter, filtering = filter_field(feed.filter or "")
        self._privacy = PrivacyField(feed.privacy)
        self._favourite = QCheckBox(_("Favourite"))
        self._favourite.setChecked(feed.favourite)
        checking = field(_("Check for stories"), self._interval)
        reading = column(
            field(_("Name"), self._name),
            self._folder,
            self._inheritable,
            row(checking, field(_("Keep stories"), self._keep), gap=12),
            self._favourite,
            STRETCH,
        )
        source = column(
            field(_("Address"), self._url, change_url),
            field(_("Password"), self._password, self._forget, self._set_password),
            filtering,
            self._privacy,
            card(self._facts),
            STRETCH,
        )
        self.arrange(860, row(reading, source, gap=32, stretch=[5, 6]))
        filtering.setVisible(feed.takes_filter)
        for part in (checking, self._privacy):
            part.setVisible(not feed.takes_filter)
        self._first_shown = self._shown()
        self._show_feed()
        self._name.setFocus()
        Reloader(context, self, self._load, Change.FEEDS, Change.RELAY, rest=0.5).request()

    async def confirm(self) -> None:
        feed_id, changes = self._feed.id, self._changes()
        if "keep_days" in changes and not await confirm_retention(
            self.context, self, self._keep.days, feed_id
        ):
            self._keep.show_days(self._first_shown["keep_days"])
            return
        folder_path = await self._folder.path() if self._folder.changed_by_user else None
        await self.library.subscriptions.configure([feed_id], folder_path=folder_path, **changes)
        if "keep_days" in changes:
            self.context.run(report_removal(self.context, self.library.retention.apply()))
        self.accept()

    def _shown(self) -> SettingsChanges:
        return SettingsChanges(
            custom_title=self._name.text(),
            interval=list(self._intervals)[self._interval.currentIndex()],
            keep_days=self._keep.days,
            favourite=self._favourite.isChecked(),
        )

    def _changes(self) -> SettingsChanges:
        """Return only what the user changed here, so that a change made elsewhere meanwhile is not undone."""
        changed = dict(self._shown().items() - self._first_shown.items())
        changes = cast("SettingsChanges", {**changed, **self._inheritable.changes()})
        if self._filter.isModified():
            changes["filter"] = self._filter.text()
        if self._privacy.changed_by_user:
            changes["privacy"] = self._privacy.privacy
        return changes

    async def _load(self) -> None:
        health = await self.library.subscriptions.health_of(self._feed.id)
        if health is None:
            self.conclude(_("That feed has been unsubscribed."))
            return
        self._feed = health.feed
        self._facts.show_health(health, self.library.clock.now())
        self._show_feed()

    def _show_feed(self) -> None:
        if self._url.text() != self._feed.url:
            self._url.setText(self._feed.url)
            self._url.setCursorPosition(0)
            self._privacy.follow(self._feed.privacy)
        self._password.setText(_("A password is set.") if self._feed.login else _("None is set."))
        self._password.setAccessibleDescription(self._password.text())
        self._forget.setVisible(self._feed.login is not None)

    def _change_url(self) -> None:
        ChangeUrlDialog(self.context, self, self._feed, from_site=False).present()

    def _sign_in(self) -> None:
        SignInDialog(self.context, self, self._feed).present()

    async def _forget_password(self) -> None:
        await self.library.subscriptions.set_credentials(self._feed.id, None)
        self._set_password.setFocus()


def _intervals(current: timedelta | None) -> dict[timedelta | None, str]:
    names = {
        None: _("To match its rhythm"),
        timedelta(minutes=15): _("Every 15 minutes"),
        timedelta(minutes=30): _("Every 30 minutes"),
        timedelta(hours=1): _("Every hour"),
        timedelta(hours=3): _("Every 3 hours"),
        timedelta(hours=12): _("Every 12 hours"),
        timedelta(days=1): _("Every day"),
        timedelta(weeks=1): _("Every week"),
    }
    if current and current not in names:
        names[current] = _("Every {span}").format(span=formatting.duration(int(current.total_seconds())))
    return names
