"""The proxy."""

from gettext import gettext as _

from PySide6.QtWidgets import QRadioButton

from towpath.formats.addresses import for_display
from towpath.gui.dialogs.base import Dialog
from towpath.gui.dialogs.controls import line_edit
from towpath.gui.dialogs.layouts import column, field, group
from towpath.gui.dialogs.notice import Notice
from towpath.gui.dialogs.pages.page import Page, explained
from towpath.gui.widgets import button
from towpath.model.preferences import Preferences


class NetworkPage(Page):
    """An address applies on Enter, never as it is typed: every request would go to half a host name."""

    def __init__(self, dialog: Dialog) -> None:
        super().__init__(dialog)
        self.title = _("Network")
        self._shown: str | None = ""
        self._system = QRadioButton(_("Follow the system’s settings"))
        self._system.clicked.connect(lambda: self.change(proxy=None))
        self._own = QRadioButton(_("Use a proxy of my own"))
        self._own.toggled.connect(self._explain)
        self._address = line_edit(_("http://host:8080 or socks5://host:1080"))
        self._address.textEdited.connect(self._explain)
        self._address.returnPressed.connect(self._use)
        self._notice = Notice(self.context.theme)
        entry = column(
            field(_("Proxy address"), self._address, button(_("Use"), self._use)), self._notice, gap=8
        )
        entry.setContentsMargins(28, 0, 0, 0)
        self._entry = group(entry)
        about = _("Addresses on this computer and on your own network are always reached directly.")
        self.arrange(explained(_("Proxy"), about), column(self._system, self._own, gap=4), self._entry)

    def show_preferences(self, preferences: Preferences) -> None:
        if preferences.proxy != self._shown:
            self._shown = preferences.proxy
            (self._own if preferences.proxy else self._system).setChecked(True)
            if preferences.proxy:
                self._address.setText(for_display(preferences.proxy))
            self._explain()

    def _in_use(self) -> bool:
        return bool(self._shown) and self._address.text() == for_display(self._shown or "")

    def _explain(self) -> None:
        self._entry.setEnabled(self._own.isChecked())
        if not self._own.isChecked():
            self._notice.clear()
        elif self._in_use():
            self._notice.say(_("Towpath is using this proxy."), "good")
        else:
            self._notice.say(_("Not in use yet. Type the address and press Enter."))

    def _use(self) -> None:
        if self._address.text().strip() and not self._in_use():
            self._shown = ""  # so that it is shown afresh even if it comes to the same proxy
            self.dialog.perform(self.library.settings.change(proxy=self._address.text()), self._notice)
