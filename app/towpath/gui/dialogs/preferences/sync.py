"""The Sync tab: signing in to an account, and how its last sync went."""

from datetime import datetime

from towpath.gui.dialogs.preferences.tab import PreferencesTab, explained
from towpath.gui.dialogs.sync_review import review_sync
from towpath.gui.runtime.reloader import Reloader
from towpath.gui.theme.fonts import SEMIBOLD
from towpath.gui.widgets import formatting
from towpath.gui.widgets.basic import Tone, button, set_tone
from towpath.gui.widgets.controls import SignInFields, line_edit
from towpath.gui.widgets.dialog import Dialog
from towpath.gui.widgets.layouts import STRETCH, card, column, field, group, row
from towpath.gui.widgets.notice import Notice
from towpath.gui.widgets.text import Paragraph
from towpath.model.status import Change, SyncState, SyncStatus
from towpath.model.translation import _


class SyncTab(PreferencesTab):
    def __init__(self, dialog: Dialog) -> None:
        super().__init__(dialog, _("Sync"))
        self._signing_in = False
        self.headline = Paragraph(size=16, weight=SEMIBOLD)
        self.detail = Paragraph(tone="muted", size=13)
        self.notice = Notice(self.context.theme)
        self.address = line_edit("https://rss.example.org")
        self.fields = SignInFields()
        for each in (self.address, self.fields.name, self.fields.password):
            each.returnPressed.connect(self._sign_in_once)
        self._form = group(column(field(_("Server"), self.address), self.fields, gap=12))
        self.sign_in = button(_("Sign in"), self._sign_in_once, "primary")
        self.review = button(_("Review…"), lambda: review_sync(self.context, dialog))
        self.sync_now = button(
            _("Sync now"), lambda: dialog.perform(self.library.sync.attempt(), self.notice)
        )
        self.disconnect_account = button(_("Disconnect"), lambda: dialog.perform(self._leave(), self.notice))
        buttons = (self.sign_in, self.sync_now, self.review, self.disconnect_account)
        heading = column(self.headline, self.detail, gap=2)
        about = _(
            "Subscriptions, folders, stars and what you have seen. Towpath still fetches every feed itself. "
            "Private feeds, and those with a password or a secret key, are sent only if you tick them."
        )
        self.arrange(
            card(heading, self._form, self.notice, row(*buttons, STRETCH), gap=12, margins=(16, 14, 16, 16)),
            explained(_("What the server learns"), about),
        )
        for part in (self._form, *buttons):
            part.hide()
        Reloader(self.context, self, self._load, Change.SYNC).request()

    async def _load(self) -> None:
        status = await self.library.sync.status()
        headline, tone, detail = _described(status, self.library.clock.now())
        self.headline.setText(headline)
        set_tone(self.headline, tone)
        self.detail.setText(detail)
        signed_out = status.state in (SyncState.OFF, SyncState.SIGNED_OUT)
        if status.state is SyncState.SIGNED_OUT and self._form.isHidden():
            self.address.setText(status.url or "")
            self.fields.name.setText(status.user or "")
        self._form.setVisible(signed_out)
        self.sign_in.setVisible(signed_out)
        asking = status.state in (SyncState.NEW, SyncState.ASKING)
        self.review.setVisible(not signed_out)
        self.sync_now.setVisible(not (signed_out or asking))
        self.disconnect_account.setVisible(status.state is not SyncState.OFF)

    def _sign_in_once(self) -> None:
        if not self._signing_in:
            self._signing_in = True
            self.dialog.perform(self._sign_in(), self.notice)

    async def _sign_in(self) -> None:
        self.notice.say(_("Signing in…"), waiting=True)
        sync, fields = self.library.sync, self.fields
        try:
            in_keyring = await sync.connect(self.address.text(), fields.name.text(), fields.password.text())
        finally:
            self._signing_in = False
        fields.password.setText("")  # unlike clear(), this also empties the undo history
        no_keyring = _("There is no system keyring, so you may be asked for the password again.")
        self.notice.say("" if in_keyring else no_keyring)
        if (await sync.status()).state is SyncState.NEW and self.dialog.isVisible():
            review_sync(self.context, self.dialog)

    async def _leave(self) -> None:
        self.notice.say(_("Disconnecting…"), waiting=True)
        await self.library.sync.disconnect()
        self.notice.say(_("Disconnected. Nothing was removed, here or on the server."), "good")


def _described(status: SyncStatus, now: datetime) -> tuple[str, Tone, str]:
    """Return a headline, its tone, and the detail."""
    if status.state is SyncState.OFF:
        detail = _("Sign in to FreshRSS, Miniflux or another server with the Google Reader API.")
        return _("Keep your phone and other computers in step"), "text", detail
    account = _("The account is {user} at {url}.").format(user=status.user, url=status.url)
    detail = f"{status.error or ''} {account}".strip()
    if status.running or status.state is SyncState.STARTED:
        return _("Syncing…"), "text", account
    match status.state:
        case SyncState.SIGNED_OUT:
            return _("Sign in again"), "warning", status.error or ""
        case SyncState.FAILED:
            return _("Could not sync"), "warning", _("{detail} Towpath keeps trying.").format(detail=detail)
        case SyncState.ASKING:
            return _("Sync has a question"), "warning", detail
        case SyncState.SYNCED if status.synced_at:
            return _("Synced {when}").format(when=formatting.ago(status.synced_at, now)), "good", detail
    return _("Signed in, and not yet synced"), "text", detail
