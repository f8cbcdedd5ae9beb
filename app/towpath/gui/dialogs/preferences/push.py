"""The Push tab: pairing with a relay, and the status of the connection."""

from towpath.gui.dialogs.preferences.tab import PreferencesTab, explained, setting
from towpath.gui.runtime.reloader import Reloader
from towpath.gui.theme.fonts import SEMIBOLD
from towpath.gui.widgets import formatting
from towpath.gui.widgets.basic import Tone, button, set_tone
from towpath.gui.widgets.controls import Switch, line_edit
from towpath.gui.widgets.dialog import Dialog
from towpath.gui.widgets.layouts import STRETCH, card, column, field, group, row
from towpath.gui.widgets.notice import Notice
from towpath.gui.widgets.text import Paragraph
from towpath.model.status import Change, RelayConnectionState, RelayStatus
from towpath.model.translation import _, ngettext


class PushTab(PreferencesTab):
    def __init__(self, dialog: Dialog) -> None:
        super().__init__(dialog, _("Push"))
        self._pairing = False
        self._headline = Paragraph(size=16, weight=SEMIBOLD)
        self._detail = Paragraph(tone="muted", size=13)
        self._retry = button(_("Try again"), self.library.relay.retry_now)
        self._disconnect = button(_("Disconnect"), lambda: dialog.perform(self._unpair(), self._notice))
        self._actions = group(row(self._retry, self._disconnect, STRETCH))
        self._link = line_edit(_("Paste it here"))
        self._link.returnPressed.connect(self._connect)
        self._link_field = field(
            _("Pairing link"), self._link, button(_("Connect"), self._connect, "primary")
        )
        self._notice = Notice(self.context.theme)
        heading = column(self._headline, self._detail, gap=2)
        state = card(heading, self._actions, self._link_field, self._notice, gap=12, margins=(16, 14, 16, 16))
        about_getting = _(
            "A relay is a small server that takes stories from publishers and hands them to Towpath. "
            "Ask someone who runs one for a pairing link, or run your own with “towpath-relay serve” and "
            "make a link with “towpath-relay invite”. The manual’s page on push has the steps."
        )
        about_privacy = _(
            "The addresses of your feeds that offer push, their stories, your network address and "
            "when you are connected. It never learns what you read or star, and feeds with a password "
            "or marked private are never named to it."
        )
        about_cache = _(
            "The relay will learn the addresses of your other feeds too. It fetches each once for all its "
            "readers, and keeps collecting while this computer is off."
        )
        self._cache_switch = Switch(self.context.theme, self._use_cached_feeds)
        self._cache_setting = group(
            setting(_("Use the relay’s shared copies"), self._cache_switch, about_cache)
        )
        self._cache_setting.hide()
        self._how_to = group(explained(_("How to get a relay"), about_getting))
        self.arrange(
            state, self._cache_setting, self._how_to, explained(_("What a relay learns"), about_privacy)
        )
        self._actions.hide()
        self._link_field.hide()
        Reloader(self.context, self, self._load, Change.RELAY, Change.FEEDS).request()

    async def _load(self) -> None:
        status = await self.library.relay.status()
        headline, tone, detail = _described(status)
        self._headline.setText(headline)
        set_tone(self._headline, tone)
        self._detail.setText(f"{detail} {_cached_feeds_sentence(status)}".strip())
        paired = status.connection is not RelayConnectionState.UNPAIRED
        self._actions.setVisible(paired)
        self._retry.setVisible(status.connection in (RelayConnectionState.AWAY, RelayConnectionState.REFUSED))
        self._link_field.setVisible(
            status.connection in (RelayConnectionState.UNPAIRED, RelayConnectionState.REFUSED)
        )
        self._how_to.setVisible(not paired)
        self._cache_setting.setVisible(paired)
        self._cache_switch.setChecked(status.share_copies)

    def _use_cached_feeds(self, share: bool) -> None:
        self.dialog.perform(self.library.relay.share_copies(share), self._notice)

    def _connect(self) -> None:
        if not self._pairing:
            self._pairing = True
            self.dialog.perform(self._pair(), self._notice)

    async def _pair(self) -> None:
        self._notice.say(_("Connecting…"), waiting=True)
        try:
            await self.library.relay.connect(self._link.text())
        finally:
            self._pairing = False
        self._link.setText("")  # unlike clear(), this also removes the token from the undo history
        self._notice.clear()

    async def _unpair(self) -> None:
        self._notice.say(_("Disconnecting…"), waiting=True)
        if await self.library.relay.disconnect():
            self._notice.say(_("Disconnected. Your feeds are checked as usual."), "good")
        else:
            message = _("Disconnected. The relay could not be told, so ask its operator to revoke your link.")
            self._notice.say(message, "warning")


def _cached_feeds_sentence(status: RelayStatus) -> str:
    if not status.share_copies:
        return ""
    if not status.relay_shares:
        return _("It does not share copies.")
    watching = ngettext(
        "It watches {count} feed for you.", "It watches {count} feeds for you.", status.watched
    )
    return watching.format(count=formatting.number(status.watched))


def _described(status: RelayStatus) -> tuple[str, Tone, str]:
    """Return a headline, its tone, and a sentence of detail."""
    tone: Tone = "text"
    match status.connection:
        case RelayConnectionState.UNPAIRED if status.offering:
            headline = ngettext(
                "{offering} of your feeds offers push", "{offering} of your feeds offer push", status.offering
            )
            detail = _("With a relay, new stories from such feeds arrive within a second of being published.")
        case RelayConnectionState.UNPAIRED:
            headline = _("None of your feeds offers push yet")
            detail = _("Many blogs and all YouTube channels do. With a relay, their stories arrive at once.")
        case RelayConnectionState.CONNECTED:
            headline = ngettext(
                "Connected: {live} feed is live", "Connected: {live} feeds are live", status.live
            )
            tone = "good"
            detail = ngettext(
                "The relay is at {url}. {offering} of your feeds offers push.",
                "The relay is at {url}. {offering} of your feeds offer push.",
                status.offering,
            )
        case RelayConnectionState.AWAY:
            headline, tone = _("The relay is away"), "warning"
            detail = _("{error} Towpath keeps trying {url}, and checks your feeds as usual meanwhile.")
        case RelayConnectionState.REFUSED:
            headline, tone = _("The relay has turned this computer away"), "warning"
            detail = _("{error} Ask the operator of {url} for a new pairing link.")
        case RelayConnectionState.CONNECTING | RelayConnectionState.IDLE:
            headline, detail = _("Connecting…"), _("The relay is at {url}.")
    offering, live = formatting.number(status.offering), formatting.number(status.live)
    fields = {"offering": offering, "live": live, "url": status.url, "error": status.error or ""}
    return headline.format(**fields), tone, detail.format(**fields).strip()
