"""The dialog for subscribing to a feed."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from towpath.gui.context import Context
from towpath.gui.dialogs.feeds.feed_fields import PrivacyField, filter_field
from towpath.gui.dialogs.feeds.finder import FinderSheet
from towpath.gui.dialogs.imports.import_dialog import ImportDialog
from towpath.gui.widgets.controls import FolderChooser, line_edit
from towpath.gui.widgets.layouts import field, group, row
from towpath.gui.widgets.text import no_keyring
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.feeds import Feed, Folder
from towpath.model.subscribing import FoundFeed
from towpath.model.translation import _


class AddFeedDialog(FinderSheet):
    subscribed = Signal(Feed)  # also emitted for "Show feed", on a feed that is already subscribed

    def __init__(
        self, context: Context, parent: QWidget | None, address: str = "", folder: Folder | None = None
    ) -> None:
        hint = _(
            "Paste the address of a site, an article or a feed, and press Enter. "
            "A YouTube channel, r/name and @name@mastodon.social work too."
        )
        super().__init__(context, parent, _("Add a feed"), _("Subscribe"), hint)
        self._name = line_edit()
        self._folder = FolderChooser(context, folder.id if folder else None)
        self._name_and_folder = group(row(field(_("Name"), self._name), self._folder, gap=12, stretch=[2, 3]))
        self._filter, self._filter_field = filter_field()
        self._privacy = PrivacyField()
        self._paired = False
        self.arrange_over(self._name_and_folder, self._filter_field, self._privacy)
        context.run(self._load_pairing(), self)
        self.address.setText(address)
        self.find_typed()

    def choice_changed(self, found: FoundFeed | None) -> None:
        known = found is not None and found.subscribed
        self._name_and_folder.setVisible(found is not None and not known)
        self._filter_field.setVisible(found is not None and not known and found.kind.has_filter)
        self._privacy.setVisible(found is not None and not known and found.kind.is_polled and self._paired)
        self.primary.setText(_("Show feed") if known else _("Subscribe"))
        if known:
            self.notice.say(_("You are already subscribed to this feed."), "good")
        elif found:
            self._name.setPlaceholderText(found.title)
            if found.kind.has_filter:
                self.notice.say(_("This is a firehose, an endless stream of entries. Say which to keep."))

    async def _load_pairing(self) -> None:
        self._paired = (await self.library.relay.status()).url is not None
        self.choice_changed(self.chosen())

    def explain(self, error: TowpathError) -> None:
        if error.kind is not ErrorKind.FEED_LIST:
            super().explain(error)
            return
        address = self.typed_url()
        self.reject()
        ImportDialog(self.context, self.parentWidget(), address).present()

    async def confirm(self) -> None:
        if (found := self.chosen()) is None:
            return
        if not found.subscribed:
            self.notice.say(_("Subscribing…"), waiting=True)
        filter_ = self._filter.text().strip() or None if found.kind.has_filter else None
        outcome = await self.library.discovery.subscribe(
            found,
            await self._folder.path(),
            self._name.text(),
            filter_=filter_,
            privacy=self._privacy.privacy,
        )
        self.subscribed.emit(outcome.feed)
        if outcome.password_not_kept:
            self.heading.setText(_("Subscribed"))
            self.conclude(no_keyring())
        else:
            self.accept()
