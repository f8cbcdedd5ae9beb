"""The Network tab, which sets the proxy."""

from towpath.gui.dialogs.preferences.tab import PreferencesTab, explained
from towpath.gui.widgets.basic import button
from towpath.gui.widgets.controls import line_edit, radio
from towpath.gui.widgets.dialog import Dialog
from towpath.gui.widgets.layouts import column, field, group
from towpath.gui.widgets.notice import Notice
from towpath.model.preferences import Preferences
from towpath.model.translation import _


class NetworkTab(PreferencesTab):
    """The proxy URL applies on Enter. Applied while typing, it would send requests to partial host names."""

    def __init__(self, dialog: Dialog) -> None:
        super().__init__(dialog, _("Network"))
        self._shown: str | None = None
        self._system = radio(_("Follow the system’s settings"))
        self._system.clicked.connect(lambda: self.change(proxy=None))
        self._own = radio(_("Use a proxy of my own"))
        self._own.toggled.connect(self._show_status)
        self._url = line_edit(_("http://host:8080 or socks5://host:1080"))
        self._url.textEdited.connect(self._show_status)
        self._url.returnPressed.connect(self._use)
        self._notice = Notice(self.context.theme)
        form = column(field(_("Proxy address"), self._url, button(_("Use"), self._use)), self._notice, gap=8)
        form.setContentsMargins(28, 0, 0, 0)
        self._form = group(form)
        about = _("Addresses on this computer and on your own network are always reached directly.")
        self.arrange(explained(_("Proxy"), about), column(self._system, self._own, gap=4), self._form)
        self._show_proxy(self.context.preferences.proxy)

    def show_preferences(self, preferences: Preferences) -> None:
        if preferences.proxy != self._shown:
            self._show_proxy(preferences.proxy)

    def _show_proxy(self, proxy: str | None) -> None:
        self._shown = proxy
        (self._own if proxy else self._system).setChecked(True)
        if proxy:
            self._url.setText(proxy)
        self._show_status()

    def _in_use(self) -> bool:
        return self._url.text() == self.context.preferences.proxy

    def _show_status(self) -> None:
        self._form.setEnabled(self._own.isChecked())
        if not self._own.isChecked():
            self._notice.clear()
        elif self._in_use() and not self.library.settings.proxy_password_kept:
            self._notice.say(
                _("In use. There is no system keyring, so its password lasts only until you quit.")
            )
        elif self._in_use():
            self._notice.say(_("Towpath is using this proxy."), "good")
        else:
            self._notice.say(_("Not in use yet. Type the address and press Enter."))

    def _use(self) -> None:
        if self._url.text().strip():
            self.dialog.perform(self._change_to(self._url.text()), self._notice)

    async def _change_to(self, url: str) -> None:
        await self.library.settings.change(proxy=url)
        self._show_proxy(self.context.preferences.proxy)  # no change is signalled if the URL is the same
