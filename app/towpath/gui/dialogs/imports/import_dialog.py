"""The dialog that previews an OPML file or reading list, imports it, and shows the result."""

from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QWidget

from towpath.formats.urls import for_display, site_name
from towpath.gui.context import Context
from towpath.gui.dialogs.file_choosers import choose_opml
from towpath.gui.dialogs.imports.opml_tree import OpmlTree
from towpath.gui.theme.fonts import SEMIBOLD
from towpath.gui.widgets import formatting
from towpath.gui.widgets.basic import Label, button
from towpath.gui.widgets.controls import line_edit
from towpath.gui.widgets.dialog import Sheet
from towpath.gui.widgets.layouts import STRETCH, card, column, field, group, row
from towpath.gui.widgets.text import Paragraph, inline
from towpath.model.documents import OpmlList
from towpath.model.errors import TowpathError
from towpath.model.feeds import Folder
from towpath.model.subscribing import ImportResult
from towpath.model.translation import _, ngettext

TREE_HEIGHT = 360
TREE_ROW = 28


def import_opml(context: Context, parent: QWidget | None, source: Path | str | None = None) -> QWidget:
    """`source` is a file or a URL. Without one, a file chooser comes first."""
    if source is None:
        return choose_opml(parent, lambda path: import_opml(context, parent, path))
    return ImportDialog(context, parent, source).present()


class ImportDialog(Sheet):
    def __init__(self, context: Context, parent: QWidget | None, source: Path | str) -> None:
        super().__init__(context, parent, _("Import feeds"), _("Import"))
        self._summary = Paragraph(tone="muted")
        self._count_cards = row(gap=12)
        self._counts = group(self._count_cards)
        self._tree = OpmlTree(context.theme)
        self._tree.ticked.connect(self._update_primary_button)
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
        self._url: str | None = None
        self._has_includes = False
        self._follow = QCheckBox(_("Follow this list, so that a folder keeps up with it as it changes"))
        self._follow.clicked.connect(self._follow_switched)
        self._folder = line_edit()
        self._folder_field = field(_("Folder"), self._folder)
        self._folder_field.hide()
        self._follow_options = group(column(self._follow, self._folder_field, gap=8))
        self._added_ids: tuple[int, ...] = ()
        self._skip_backlog = QCheckBox(_("Count the new feeds’ stories older than a day as seen"))
        self._skip_backlog.hide()
        links = row(self._all_or_none, self._another)
        self.arrange(
            640,
            self._summary,
            self._counts,
            self._tree,
            self._follow_options,
            self._skip_backlog,
            aside=links,
        )
        self._read(source)

    async def confirm(self) -> None:
        if self._imported:
            if self._skip_backlog.isChecked():
                undo = await self.library.stories.skip_backlog(self._added_ids)
                self.context.tell(_("The new feeds’ stories older than a day count as seen."), undo)
            self.accept()
        elif self._url and self._follow.isChecked():
            self.notice.say(_("Importing…"), waiting=True)
            lists = self.library.reading_lists
            folder, result = await lists.follow(self._url, [self._folder.text()], self._tree.unticked_urls())
            self._show_result(result)
            self.heading.setText(_("Following the list"))
            message = _("The folder “{folder}” follows it now. Stories appear as they arrive.")
            self._summary.setText(message.format(folder=inline(folder.name)))
        elif self._tree.ticked_feeds():
            self.notice.say(_("Importing…"), waiting=True)
            self._show_result(await self.library.opml.subscribe(self._tree.choice()))

    def _follow_switched(self) -> None:
        self._folder_field.setVisible(self._follow.isChecked())
        self._size_tree(self._rows)
        self._update_primary_button()
        if self._url and self._has_includes:  # included lists are read only when following
            self._read(self._url)

    def _read(self, source: Path | str) -> None:
        is_url = str(source).lower().startswith(("http://", "https://"))
        self._url = str(source) if is_url else None
        if not is_url:
            self._follow.setChecked(False)
        name = inline(
            for_display(source) if isinstance(source, str) and "://" in source else Path(source).name
        )
        for each in (self.body, self._counts, self._all_or_none, self._another):
            each.hide()
        self.primary.setEnabled(False)
        self.notice.say(_("Reading {file}…").format(file=name), waiting=True)
        self.context.run(self._preview(source, name), self)

    async def _preview(self, source: Path | str, name: str) -> None:
        try:
            lists, url = self.library.reading_lists, self._url
            following_folder = await lists.folder_of(url) if url else None
            if url and self._follow.isChecked():
                listed = await lists.preview(url)
            else:
                listed = await self.library.opml.read(source)
                self._has_includes = bool(listed.includes)
            subscribed = await self.library.opml.already_there(listed)
        except TowpathError as error:
            self.notice.say(str(error), "danger")
            self._follow.setChecked(False)
            self._folder_field.hide()
            self._offer_another()
            return
        self.notice.clear()
        self._tree.show_list(listed, subscribed, self._tree.unticked_urls())
        self._follow_options.setVisible(
            bool(url and not following_folder and (listed.feeds or self._has_includes))
        )
        self._folder.setPlaceholderText(listed.title or site_name(url or ""))
        self._show_follow_notice(listed, following_folder)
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
        self._update_primary_button()
        if offered:
            self._all_or_none.show()
            self._tree.setFocus()
        elif self._follow_options.isHidden():
            self._offer_another()

    def _show_follow_notice(self, listed: OpmlList, following_folder: Folder | None) -> None:
        if following_folder:
            message = _("The folder “{folder}” already follows this list.")
            self.notice.say(message.format(folder=inline(following_folder.name)))
        elif count := len(listed.following):
            message = ngettext(
                "{count} of its folders follows a reading list, and will go on doing so.",
                "{count} of its folders follow reading lists, and will go on doing so.",
                count,
            )
            self.notice.say(message.format(count=formatting.number(count)))

    def _offer_another(self) -> None:
        self._another.show()
        self._another.setFocus()

    def _size_tree(self, rows: int) -> None:
        self._rows = rows
        room = TREE_HEIGHT - TREE_ROW * (
            self._follow_options.isVisibleTo(self.body) + 3 * self._follow.isChecked()
        )
        self._tree.setVisible(rows > 0)
        self._tree.setFixedHeight(min((rows + 2) * TREE_ROW, room))

    def _update_primary_button(self) -> None:
        if self._follow.isChecked() and not self._imported:
            self.primary.setText(_("Follow the list"))
            self.primary.setEnabled(not self.body.isHidden())
        elif not self._imported:
            count = len(self._tree.ticked_feeds())
            action = ngettext("Import {count} feed", "Import {count} feeds", count)
            self.primary.setText(action.format(count=formatting.number(count)) if count else _("Import"))
            self.primary.setEnabled(count > 0)

    def _show_result(self, result: ImportResult) -> None:
        self._imported = True
        self.heading.setText(_("Feeds imported"))
        self._summary.setText(_("Towpath is fetching the new feeds. Their stories appear as they arrive."))
        self._count_cards.addWidget(_count_card(result.added, _("Added")))
        self._count_cards.addWidget(_count_card(result.already_there, _("Already there")))
        self._count_cards.addWidget(_count_card(len(result.skipped), _("Skipped")))
        self._counts.show()
        self._follow_options.hide()
        self._added_ids = result.added_ids
        self._skip_backlog.setVisible(bool(result.added_ids))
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


def _count_card(count: int, name: str) -> QWidget:
    label = Label(formatting.number(count), tone="text" if count else "muted", size=24, weight=SEMIBOLD)
    label.setAccessibleName(_("{what}: {count}").format(what=name, count=label.text()))
    return card(label, Label(name, tone="muted", size=13), STRETCH, gap=0, margins=(14, 10, 14, 12))
