"""One feed's settings."""

from datetime import timedelta
from gettext import gettext as _

from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from towpath.gui.context import Context
from towpath.gui.dialogs.backups import KeepChooser, change_retention
from towpath.gui.dialogs.feeds.feed_fields import PrivacyField, filter_field
from towpath.gui.dialogs.feeds.health_facts import Facts
from towpath.gui.dialogs.feeds.repair_feed import AddressDialog, SignInDialog
from towpath.gui.runtime.reloader import Reloader
from towpath.gui.widgets import formatting
from towpath.gui.widgets.basic import ElidedLabel, button, frame
from towpath.gui.widgets.controls import FolderChooser, Segments, line_edit
from towpath.gui.widgets.dialog import Sheet
from towpath.gui.widgets.layouts import STRETCH, column, field, row
from towpath.model.errors import ErrorKind
from towpath.model.feeds import Feed, FeedKind, Notify
from towpath.model.status import Change


class FeedSettingsDialog(Sheet):
    """Address and password have their own steps. Save is for the rest."""

    def __init__(self, context: Context, parent: QWidget | None, feed: Feed) -> None:
        super().__init__(context, parent, _("Feed settings"), _("Save"))
        self._feed = feed
        self._name = line_edit(feed.publisher_title or feed.title, feed.custom_title or "")
        self._folder = FolderChooser(context, feed.folder_id)
        self._intervals = _intervals(feed.interval)
        self._interval = QComboBox()
        self._interval.addItems(list(self._intervals.values()))
        self._interval.setCurrentText(self._intervals[feed.interval])
        self._notify = feed.notify
        notifying = Segments(
            {Notify.ALWAYS: _("Always"), Notify.NORMAL: _("Normal"), Notify.NEVER: _("Never")},
            self._choose_notify,
        )
        notifying.choose(feed.notify)
        self._keep = KeepChooser(for_feed=True)
        self._keep.show_days(feed.keep_days)
        self._address = line_edit()
        self._address.setReadOnly(True)
        self._password = ElidedLabel()
        self._set_password = button(_("Set password…"), self._sign_in)
        self._forget = button(_("Forget"), lambda: self.perform(self._forget_password()))
        self._forget.setAccessibleName(_("Forget the password"))
        change_address = button(_("Change…"), self._change_address)
        change_address.setAccessibleName(_("Change the address"))
        self._facts = Facts()
        self._health = frame("card")
        inside = column(self._facts)
        inside.setContentsMargins(14, 12, 14, 12)
        self._health.setLayout(inside)
        self._filter, filtering = filter_field(feed.filter or "")
        self._privacy = PrivacyField(feed.privacy)
        self._favourite, self._apart = QCheckBox(_("Favourite")), QCheckBox(_("Keep out of the main river"))
        self._favourite.setChecked(feed.favourite)
        self._apart.setChecked(feed.apart)
        self._full_text = QCheckBox(_("Fetch the full text of each new story"))
        self._full_text.setChecked(feed.full_text)
        checking = field(_("Check for stories"), self._interval)
        reading = column(
            field(_("Name"), self._name),
            self._folder,
            row(field(_("Notifications"), notifying), STRETCH),
            row(checking, field(_("Keep stories"), self._keep), gap=12),
            column(self._favourite, self._apart, self._full_text, gap=10),
            STRETCH,
        )
        source = column(
            field(_("Address"), self._address, change_address),
            field(_("Password"), self._password, self._forget, self._set_password),
            filtering,
            self._privacy,
            self._health,
            STRETCH,
        )
        halves = row(reading, source, gap=32)
        halves.setStretch(0, 5)
        halves.setStretch(1, 6)
        self.arrange(860, halves)
        is_firehose = feed.kind is FeedKind.FIREHOSE or feed.trouble is ErrorKind.FIREHOSE
        filtering.setVisible(is_firehose)
        for part in (checking, self._privacy):
            part.setVisible(not is_firehose)
        self._show_feed()
        self._name.setFocus()
        Reloader(context, self, self._load, Change.FEEDS, Change.RELAY, rest=0.5).request()

    async def confirm(self) -> None:
        feed, subscriptions = self._feed, self.library.subscriptions
        interval = list(self._intervals)[self._interval.currentIndex()]
        if self._name.isModified():
            await subscriptions.rename(feed.id, self._name.text())
        if self._folder.changed_by_user:
            await subscriptions.move([feed.id], await self.library.folders.create(await self._folder.path()))
        if interval != feed.interval:
            await subscriptions.set_interval(feed.id, interval)
        if self._filter.isModified():
            await subscriptions.set_filter(feed.id, self._filter.text())
        if self._privacy.changed_by_user:
            await subscriptions.configure([feed.id], privacy=self._privacy.privacy)
        favourite, apart = self._favourite.isChecked(), self._apart.isChecked()
        if (favourite, apart) != (feed.favourite, feed.apart):
            await subscriptions.configure([feed.id], favourite=favourite, apart=apart)
        if self._full_text.isChecked() != feed.full_text:
            await subscriptions.configure([feed.id], full_text=self._full_text.isChecked())
        if self._notify != feed.notify:
            await subscriptions.configure([feed.id], notify=self._notify)
        days = self._keep.days
        if days == feed.keep_days or await change_retention(self.context, self, days, feed.id):
            self.accept()
        else:
            self._keep.show_days(self._feed.keep_days)

    def _choose_notify(self, notify: Notify) -> None:
        self._notify = notify

    async def _load(self) -> None:
        health = await self.library.subscriptions.health_of(self._feed.id)
        if health is None:
            self.conclude(_("That feed has been unsubscribed."))
            return
        self._feed = health.feed
        self._facts.show_health(health, self.library.clock.now())
        self._show_feed()

    def _show_feed(self) -> None:
        if self._address.text() != self._feed.url:
            self._address.setText(self._feed.url)
            self._address.setCursorPosition(0)
            self._privacy.follow(self._feed.privacy)
        self._password.setText(_("A password is set.") if self._feed.login else _("None is set."))
        self._password.setAccessibleDescription(self._password.text())
        self._forget.setVisible(self._feed.login is not None)

    def _change_address(self) -> None:
        AddressDialog(self.context, self, self._feed, from_site=False).present()

    def _sign_in(self) -> None:
        SignInDialog(self.context, self, self._feed).present()

    async def _forget_password(self) -> None:
        await self.library.subscriptions.set_credentials(self._feed.id, None)
        self._set_password.setFocus()


def _intervals(present: timedelta | None) -> dict[timedelta | None, str]:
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
    if present and present not in names:
        names[present] = _("Every {span}").format(span=formatting.duration(int(present.total_seconds())))
    return names
