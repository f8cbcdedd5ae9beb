"""The base of the dialogs that find feeds at a typed URL and let the user choose one."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from datetime import datetime

from PySide6.QtWidgets import QFrame, QWidget

from towpath.formats.urls import split_credentials, web_url
from towpath.gui.context import Context
from towpath.gui.widgets import formatting
from towpath.gui.widgets.basic import ElidedLabel, Label, button
from towpath.gui.widgets.controls import SignInFields, line_edit
from towpath.gui.widgets.dialog import Sheet
from towpath.gui.widgets.layouts import Part, caption, column, field, group, row
from towpath.gui.widgets.notice import ICON, Notice
from towpath.gui.widgets.row_list import ROW_HEIGHT, ListRow, RowList
from towpath.model.documents import Entry
from towpath.model.errors import ErrorKind, HttpsFailed, TowpathError
from towpath.model.subscribing import FoundFeed
from towpath.model.translation import _
from towpath.net.proxy_urls import with_credentials

CHOICES_IN_VIEW = 2.6  # a partly visible row shows that the list scrolls
PREVIEWED = 4


class FinderSheet(Sheet):
    """No request is made until the user presses Enter or Find."""

    def __init__(self, context: Context, parent: QWidget | None, title: str, action: str, hint: str) -> None:
        super().__init__(context, parent, title, action)
        self._hint = hint
        self._found: Sequence[FoundFeed] = ()
        self._search: asyncio.Task[None] | None = None
        self.address = line_edit(_("example.org"))
        self.address.textChanged.connect(self._url_changed)
        self._find_button = button(_("Find"), self._find_or_stop)
        self._find_button.setProperty("wide", True)
        self._status = Notice(context.theme)
        self._http_url = ""
        self._http_button = button(_("Try without encryption"), self._find_over_http)
        self._http_offer = group(row(self._http_button, None, margins=(ICON + 8, 0, 0, 0)))
        self._sign_in = SignInFields()
        self._choices_caption = caption("")
        self._choices = RowList(context.theme, _("Feeds found"))
        self._choices.chosen.connect(self._show_choice)
        self._preview = _Preview()
        self._results = group(
            column(column(self._choices_caption, self._choices, gap=6), self._preview, gap=8)
        )

    def arrange_over(self, *parts: Part) -> None:
        search = column(
            field(_("Address"), self.address, self._find_button), self._status, self._http_offer, gap=8
        )
        self.arrange(560, search, self._sign_in, self._results, *parts)
        self._url_changed()
        self.address.setFocus()

    def chosen(self) -> FoundFeed | None:
        return next((self._found[number] for number in self._choices.selected()), None)

    def choice_changed(self, found: FoundFeed | None) -> None:
        """Called when the chosen feed changes. Subclasses override it."""

    def signing_in(self) -> bool:
        return self._sign_in.credentials() is not None

    def typed_url(self) -> str:
        """Return the typed URL, with the name and password if any were typed."""
        url, credentials = web_url(self.address.text()), self._sign_in.credentials()
        return with_credentials(split_credentials(url)[0], credentials) if credentials else url

    def find_typed(self) -> None:
        pasted, credentials = self.address.text(), self._sign_in.credentials()
        if pasted.strip():
            self.search(lambda: self.library.discovery.find(pasted, credentials))

    def search(self, find: Callable[[], Awaitable[list[FoundFeed]]]) -> None:
        self._reset()
        self._status.say(_("Looking for feeds…"), waiting=True)
        self._find_button.setText(_("Stop"))
        self._search = self.context.run(self._run_search(find), self)

    def entered(self) -> None:
        if self._found:
            super().entered()
        elif self._search is None:
            self.find_typed()

    def reject(self) -> None:
        if self._search:
            self._search.cancel()
        super().reject()

    async def _run_search(self, find: Callable[[], Awaitable[list[FoundFeed]]]) -> None:
        try:
            found = await find()
        except TowpathError as error:
            self._search_ended()
            self.explain(error)
        else:
            self._search_ended()
            self._status.clear()
            self._sign_in.hide()
            self._show_results(found)
            (self._choices if len(found) > 1 else self.primary).setFocus()

    def _search_ended(self) -> None:
        self._search = None
        self._find_button.setText(_("Find"))

    def explain(self, error: TowpathError) -> None:
        if isinstance(error, HttpsFailed):
            words = _("{cause} The site may have only http, which others on the network can read and alter.")
            self._status.say(words.format(cause=error), "warning")
            self._http_url = error.http_url
            self._http_offer.show()
            self.address.setFocus()
            return
        if error.kind is not ErrorKind.NEEDS_PASSWORD:
            self._status.say(f"{error} {_next_step(error.kind)}".strip(), "danger")
            self.address.setFocus()
            return
        if self._sign_in.credentials():
            self._status.say(_("That name and password were not accepted. Try them again."), "danger")
        else:
            self._status.say(_("{cause} Type them here and press Enter.").format(cause=error), "warning")
        self._sign_in.ask()

    def _find_over_http(self) -> None:
        self.address.setFocus()
        self.address.setText(self._http_url)
        self.find_typed()

    def _find_or_stop(self) -> None:
        if self._search:
            self._reset()
        else:
            self.find_typed()

    def _url_changed(self) -> None:
        # A password typed for one URL must not be sent to the next.
        self._sign_in.clear()
        self._sign_in.hide()
        self._find_button.setEnabled(bool(self.address.text().strip()))
        self._reset()

    def _reset(self) -> None:
        if self._search:
            self._search.cancel()
        self._search_ended()
        self._status.say(self._hint)
        self._http_offer.hide()
        self._show_results(())

    def _show_results(self, found: Sequence[FoundFeed]) -> None:
        self._choices.show_rows([])
        self._found = found
        self._choices_caption.setText(_("Choose one of {count} feeds").format(count=len(found)))
        self._choices_caption.setVisible(len(found) > 1)
        self._choices.setFixedHeight(round(min(len(found), CHOICES_IN_VIEW) * ROW_HEIGHT))
        self._choices.show_rows([_row(number, each) for number, each in enumerate(found)])
        self._results.setVisible(bool(found))

    def _show_choice(self) -> None:
        found = self.chosen()
        self.notice.clear()
        self.primary.setEnabled(found is not None)
        if found:
            self._preview.show_entries(found.recent, self.library.clock.now())
            self._preview.setVisible(found.unread_because is None)
            unread = _("{cause} You can go ahead now, and Towpath will read the feed as soon as it can.")
            self._status.say(unread.format(cause=found.unread_because) if found.unread_because else "")
        self.choice_changed(found)


class _Preview(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("kind", "card")
        self._lines = [(ElidedLabel(size=13), Label(tone="muted", size=12)) for _line in range(PREVIEWED)]
        lines = [row(title, when, gap=12, stretch=[1]) for title, when in self._lines]
        self.setLayout(column(caption(_("Recent stories")), *lines, gap=8, margins=(12, 10, 12, 12)))

    def show_entries(self, entries: Sequence[Entry], now: datetime) -> None:
        texts = [
            (
                (entry.title or " ".join(entry.summary.split()) or entry.link or _("Untitled"))[:300],
                formatting.short_date(entry.date, now) if entry.date else "",
            )
            for entry in entries
        ] or [(_("None yet. New stories will appear in the river."), "")]
        for number, labels in enumerate(self._lines):
            for label, text in zip(labels, texts[number] if number < len(texts) else ("", ""), strict=True):
                label.setText(text)
                label.setVisible(bool(text))


def _row(number: int, found: FoundFeed) -> ListRow:
    aside = " · ".join(filter(None, (found.variant, _("Subscribed") if found.subscribed else None)))
    return ListRow(number, found.title, found.url, aside=aside)


def _next_step(kind: ErrorKind) -> str:
    match kind:
        case ErrorKind.BAD_URL:
            return _("Paste an address such as example.org.")
        case ErrorKind.OFFLINE | ErrorKind.NO_SUCH_HOST | ErrorKind.UNREACHABLE:
            return _("Check the address and your connection, then try again.")
        case ErrorKind.PROXY:
            return _("Check the proxy in Preferences.")
        case (
            ErrorKind.NOT_FOUND
            | ErrorKind.GONE
            | ErrorKind.EMPTY
            | ErrorKind.WRONG_FORMAT
            | ErrorKind.FEED_LIST
        ):
            return _("Check the address, or paste another from the same site.")
        case ErrorKind.WEB_PAGE | ErrorKind.BOT_WALL | ErrorKind.REFUSED:
            return _("Look on the site for a link called RSS, Atom or Feed, and paste that.")
        case ErrorKind.NOT_POSSIBLE:
            return ""  # the message says what to do
        case ErrorKind.FORBIDDEN_ADDRESS:
            return _("If it is a feed on your own network, paste its own address.")
        case _:
            return _("Try again later, or try another address.")
