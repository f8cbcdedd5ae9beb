"""The Notifications tab: notifications, quiet hours and starting at login."""

from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker, QTime
from PySide6.QtWidgets import QTimeEdit

from towpath.gui.dialogs.preferences.tab import PreferencesTab, setting
from towpath.gui.widgets.basic import frame
from towpath.gui.widgets.controls import Switch
from towpath.gui.widgets.dialog import Dialog
from towpath.gui.widgets.layouts import STRETCH, field, group, row
from towpath.model.errors import TowpathError
from towpath.model.preferences import Preferences
from towpath.model.translation import _
from towpath.system.autostart import autostart_for


class NotificationsTab(PreferencesTab):
    def __init__(self, dialog: Dialog) -> None:
        super().__init__(dialog, _("Notifications"))
        theme = self.context.theme
        self._autostart = autostart_for(self.library.profile)
        self._notify = Switch(theme, lambda on: self.change(notifications_paused=not on))
        self._quiet = Switch(theme, lambda on: self.change(quiet_hours=on))
        self._from = _time_edit(lambda minute: self.change(quiet_from=minute))
        self._until = _time_edit(lambda minute: self.change(quiet_until=minute))
        self._hours = group(
            row(field(_("From"), self._from), field(_("Until"), self._until), STRETCH, gap=12)
        )
        self._at_login = Switch(theme, self._start_at_login)
        self._at_login.setChecked(self._autostart.is_enabled())
        about_news = _(
            "At most once in 15 minutes, and never while the window is in front. "
            "Favourites, alerts and feeds set to “Always” do not wait."
        )
        self.arrange(
            setting(_("Notify me of new stories"), self._notify, about_news),
            frame("rule"),
            setting(_("Quiet hours"), self._quiet, _("Nothing notifies, and stories still arrive.")),
            self._hours,
            frame("rule"),
            setting(_("Start at login"), self._at_login, _("In the tray, with the window hidden.")),
        )

    def show_preferences(self, preferences: Preferences) -> None:
        self._notify.setChecked(not preferences.notifications_paused)
        self._quiet.setChecked(preferences.quiet_hours)
        self._hours.setEnabled(preferences.quiet_hours)
        for edit, minute in ((self._from, preferences.quiet_from), (self._until, preferences.quiet_until)):
            if not edit.hasFocus():
                with QSignalBlocker(edit):
                    edit.setTime(QTime(*divmod(minute, 60)))

    def _start_at_login(self, on: bool) -> None:
        try:
            self._autostart.set_enabled(on)
        except TowpathError as error:
            self._at_login.setChecked(not on)
            self.context.tell(str(error))


def _time_edit(changed: Callable[[int], object]) -> QTimeEdit:
    edit = QTimeEdit()
    edit.setDisplayFormat(edit.displayFormat().replace(":ss", ""))
    edit.setWrapping(True)
    edit.setFixedWidth(120)
    edit.timeChanged.connect(lambda time: changed(time.hour() * 60 + time.minute()))
    return edit
