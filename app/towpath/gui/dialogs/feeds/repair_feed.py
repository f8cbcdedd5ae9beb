"""The dialogs that change a feed's URL and set its password."""

from urllib.parse import urlsplit

from PySide6.QtWidgets import QWidget

from towpath.gui.context import Context
from towpath.gui.dialogs.feeds.finder import FinderSheet
from towpath.gui.dialogs.feeds.merge_feeds import MergeDialog
from towpath.gui.widgets.controls import SignInFields
from towpath.gui.widgets.dialog import Sheet
from towpath.gui.widgets.text import Paragraph, inline, no_keyring
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.feeds import Feed
from towpath.model.subscribing import FoundFeed
from towpath.model.translation import _


class ChangeUrlDialog(FinderSheet):
    def __init__(self, context: Context, parent: QWidget | None, feed: Feed, *, from_site: bool) -> None:
        title = _("Find “{feed}” again") if from_site else _("Change the address of “{feed}”")
        hint = _("Paste the new address and press Enter. The feed keeps its name, folder and stories.")
        super().__init__(context, parent, title.format(feed=inline(feed.title)), _("Use this feed"), hint)
        self._feed = feed
        self._site = feed.site_url or "{0.scheme}://{0.netloc}".format(urlsplit(feed.url))
        self._from_site = from_site
        self.arrange_over()
        self.address.setText(self._site if from_site else feed.url)
        self.address.selectAll()
        if from_site:
            self.find_typed()

    def find_typed(self) -> None:
        # The site's URL came from the feed and not from the user, so the SSRF guard applies to it.
        if self._from_site and self.address.text() == self._site and not self.signing_in():
            self.search(lambda: self.library.discovery.find_again(self._feed))
        else:
            super().find_typed()

    def choice_changed(self, found: FoundFeed | None) -> None:
        if found and found.url == self._feed.url:
            self.notice.say(_("This is the address that the feed has now."))

    async def confirm(self) -> None:
        if (found := self.chosen()) is None:
            return
        if merge := await self.library.subscriptions.moves.merge_at(self._feed.id, found.url):
            question = MergeDialog(self.context, self, self._feed, merge).present()
            question.accepted.connect(lambda: self.perform(self._replace(found, merge=True)))
        else:
            await self._replace(found, merge=False)

    async def _replace(self, found: FoundFeed, *, merge: bool) -> None:
        self.notice.say(_("Changing the address…"), waiting=True)
        outcome = await self.library.discovery.replace(self._feed.id, found, merge=merge)
        if outcome.password_not_kept:
            self.conclude(no_keyring())
        else:
            self.accept()


class SignInDialog(Sheet):
    def __init__(self, context: Context, parent: QWidget | None, feed: Feed) -> None:
        super().__init__(
            context, parent, _("Sign in to “{feed}”").format(feed=inline(feed.title)), _("Sign in")
        )
        self._feed = feed
        self._fields = SignInFields()
        self._fields.changed.connect(self._typed)
        about = _(
            "The password is sent only to {host}, and is kept in your system’s keyring if there is one."
        )
        host = urlsplit(feed.url).hostname
        self.arrange(460, Paragraph(about.format(host=host), tone="muted", size=13), self._fields)
        self._fields.name.setFocus()
        self._typed()

    async def confirm(self) -> None:
        self.notice.say(_("Signing in…"), waiting=True)
        stored = await self.library.subscriptions.set_credentials(self._feed.id, self._fields.credentials())
        checked = await self.library.poller.refresh(feed_ids=[self._feed.id])
        if any(error.kind is ErrorKind.NEEDS_PASSWORD for _feed, error in checked.failed):
            # Sending a wrong password at every check could lock the account.
            await self.library.subscriptions.set_credentials(self._feed.id, None)
            self._fields.ask()
            raise TowpathError(
                ErrorKind.NEEDS_PASSWORD, _("That name and password were not accepted. Try them again.")
            )
        if stored:
            self.accept()
        else:
            self.conclude(no_keyring())

    def _typed(self) -> None:
        self.primary.setEnabled(self._fields.credentials() is not None)
