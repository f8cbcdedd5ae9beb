"""Importing OPML: a preview, and then what came of it."""

from gettext import gettext as _
from gettext import ngettext
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QWidget

from towpath.formats.urls import for_display, site_name
from towpath.gui.context import Context
from towpath.gui.dialogs.file_choosers import choose_opml
from towpath.gui.dialogs.imports.opml_tree import OpmlTree
from towpath.gui.theme.fonts import SEMIBOLD
from towpath.gui.widgets import formatting
from towpath.gui.widgets.basic import Label, button, frame
from towpath.gui.widgets.controls import line_edit
from towpath.gui.widgets.dialog import Sheet
from towpath.gui.widgets.layouts import STRETCH, column, field, group, row
from towpath.gui.widgets.text import Paragraph, inline
from towpath.model.documents import FeedList
from towpath.model.errors import TowpathError
from towpath.model.feeds import Folder
from towpath.model.subscribing import ImportResult

TREE_HEIGHT = 360
TREE_ROW = 28


class ImportDialog(Sheet):
    def __init__(self, context: Context, parent: QWidget | None, source: Path | str) -> None:
        super().__init__(context, parent, _("Import feeds"), _("Import"))
        self._summary = Paragraph(tone="muted")
        self._figures = row(gap=12)
        self._tally = group(self._figures)
        self._tree = OpmlTree(context.theme)
        self._tree.ticked.connect(self._count)
        self._all_or_none = group(
            row(
                button(_("Tick all"), lambda: self._tree.tick_all(True), "link"),
                button(_("Tick none"), lambda: self._tree.tick_all(False), "link"),
                gap=0,
            )
        )
        self._another = button(_("Choose another file…"), lambda: choose_opml(self, self._read))
        self._imported = False
        self._rows = 0
        self._address: str | None = None
        self._has_includes = False
        self._follow = QCheckBox(_("Follow this list, so that a folder keeps up with it as it changes"))
        self._follow.clicked.connect(self._follow_switched)
        self._folder = line_edit()
        self._naming = field(_("Folder"), self._folder)
        self._naming.hide()
        self._following = group(column(self._follow, self._naming, gap=8))
        self.arrange(
            640,
            self._summary,
            self._tally,
            self._tree,
            self._following,
            aside=row(self._all_or_none, self._another),
        )
        self._read(source)

    async def confirm(self) -> None:
        if self._imported:
            self.accept()
        elif self._address and self._follow.isChecked():
            self.notice.say(_("Importing…"), waiting=True)
            lists = self.library.reading_lists
            folder, result = await lists.follow(self._address, [self._folder.text()], self._tree.unwanted())
            self._show_result(result)
            self.heading.setText(_("Following the list"))
            told = _("The folder “{folder}” follows it now. Stories appear as they arrive.")
            self._summary.setText(told.format(folder=inline(folder.name)))
        elif self._tree.wanted():
            self.notice.say(_("Importing…"), waiting=True)
            self._show_result(await self.library.feed_lists.subscribe(self._tree.choice()))

    def _follow_switched(self) -> None:
        self._naming.setVisible(self._follow.isChecked())
        self._size_tree(self._rows)
        self._count()
        if self._address and self._has_includes:  # only a list that is followed brings their feeds
            self._read(self._address)

    def _read(self, source: Path | str) -> None:
        is_address = str(source).lower().startswith(("http://", "https://"))
        self._address = str(source) if is_address else None
        if not is_address:
            self._follow.setChecked(False)
        name = inline(
            for_display(source) if isinstance(source, str) and "://" in source else Path(source).name
        )
        for each in (self.body, self._tally, self._all_or_none, self._another):
            each.hide()
        self.primary.setEnabled(False)
        self.notice.say(_("Reading {file}…").format(file=name), waiting=True)
        self.context.run(self._preview(source, name), self)

    async def _preview(self, source: Path | str, name: str) -> None:
        try:
            lists, address = self.library.reading_lists, self._address
            home = await lists.folder_of(address) if address else None
            if address and self._follow.isChecked():
                listed = await lists.preview(address)
            else:
                listed = await self.library.feed_lists.read(source)
                self._has_includes = bool(listed.includes)
            subscribed = await self.library.feed_lists.already_there(listed)
        except TowpathError as error:
            self.notice.say(str(error), "danger")
            self._follow.setChecked(False)
            self._naming.hide()
            self._offer_another()
            return
        self.notice.clear()
        self._tree.show_list(listed, subscribed, self._tree.unwanted())
        self._following.setVisible(bool(address and not home and (listed.feeds or self._has_includes)))
        self._folder.setPlaceholderText(listed.title or site_name(address or ""))
        self._say_what_is_followed(listed, home)
        if offered := self._tree.offered():
            summary = ngettext(
                "{file} has {count} new feed.",
                "{file} has {count} new feeds. Untick any that you do not want.",
                offered,
            )
        elif listed.feeds:
            summary = _("You are already subscribed to every feed in {file}.")
        elif listed.includes:
            summary = _("{file} only points to other lists.")
        else:
            summary = _("{file} lists no feeds. Export it again from your other feed reader.")
        self._summary.setText(summary.format(file=name, count=formatting.number(offered)))
        self._size_tree(len(listed.feeds) + len(listed.folders) + len(listed.skipped))
        self.body.show()
        self._count()
        if offered:
            self._all_or_none.show()
            self._tree.setFocus()
        elif self._following.isHidden():
            self._offer_another()

    def _say_what_is_followed(self, listed: FeedList, home: Folder | None) -> None:
        if home:
            self.notice.say(
                _("The folder “{folder}” already follows this list.").format(folder=inline(home.name))
            )
        elif count := len(listed.following):
            said = ngettext(
                "{count} of its folders follows a reading list, and will go on doing so.",
                "{count} of its folders follow reading lists, and will go on doing so.",
                count,
            )
            self.notice.say(said.format(count=formatting.number(count)))

    def _offer_another(self) -> None:
        self._another.show()
        self._another.setFocus()

    def _size_tree(self, rows: int) -> None:
        self._rows = rows
        room = TREE_HEIGHT - TREE_ROW * (
            self._following.isVisibleTo(self.body) + 3 * self._follow.isChecked()
        )
        self._tree.setVisible(rows > 0)
        self._tree.setFixedHeight(min((rows + 2) * TREE_ROW, room))

    def _count(self) -> None:
        if self._follow.isChecked() and not self._imported:
            self.primary.setText(_("Follow the list"))
            self.primary.setEnabled(not self.body.isHidden())
        elif not self._imported:
            count = len(self._tree.wanted())
            action = ngettext("Import {count} feed", "Import {count} feeds", count)
            self.primary.setText(action.format(count=formatting.number(count)) if count else _("Import"))
            self.primary.setEnabled(count > 0)

    def _show_result(self, result: ImportResult) -> None:
        self._imported = True
        self.heading.setText(_("Feeds imported"))
        self._summary.setText(_("Towpath is fetching the new feeds. Their stories appear as they arrive."))
        self._figures.addWidget(_figure(result.added, _("Added")))
        self._figures.addWidget(_figure(result.already_there, _("Already there")))
        self._figures.addWidget(_figure(len(result.skipped), _("Skipped")))
        self._tally.show()
        self._following.hide()
        self._tree.show_skipped(result.skipped)
        self._size_tree(min(len(result.skipped), 7))
        self.notice.clear()
        if result.passwords_not_kept:
            warning = ngettext(
                "This computer has no keyring, so {count} password is kept only until you quit Towpath.",
                "This computer has no keyring, so {count} passwords are kept only until you quit Towpath.",
                result.passwords_not_kept,
            )
            self.notice.say(warning.format(count=formatting.number(result.passwords_not_kept)), "warning")
        self._all_or_none.hide()
        self.cancel.hide()
        self.primary.setText(_("Done"))
        self.primary.setEnabled(True)
        self.primary.setFocus()


def _figure(count: int, name: str) -> QWidget:
    figure = Label(formatting.number(count), tone="text" if count else "muted", size=24, weight=SEMIBOLD)
    figure.setAccessibleName(_("{what}: {count}").format(what=name, count=figure.text()))
    layout = column(figure, Label(name, tone="muted", size=13), STRETCH, gap=0)
    layout.setContentsMargins(14, 10, 14, 12)
    card = frame("card")
    card.setLayout(layout)
    return card
