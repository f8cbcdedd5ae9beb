"""The dialog that previews a file or a reading list, imports it, and shows the result."""

import asyncio
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from towpath.formats.urls import for_display, site_name
from towpath.gui.context import Context
from towpath.gui.dialogs.file_choosers import choose_import
from towpath.gui.dialogs.imports import summaries
from towpath.gui.dialogs.imports.counts import Counts
from towpath.gui.dialogs.imports.opml_tree import OpmlTree
from towpath.gui.dialogs.imports.progress import ImportProgress
from towpath.gui.theme.fonts import SEMIBOLD
from towpath.gui.view_names import STARRED
from towpath.gui.widgets import formatting, screen_reader
from towpath.gui.widgets.basic import ElidedLabel, button
from towpath.gui.widgets.controls import line_edit
from towpath.gui.widgets.dialog import Sheet
from towpath.gui.widgets.layouts import column, field, group, row
from towpath.gui.widgets.text import Paragraph, inline
from towpath.library.imports.pending import PendingImport
from towpath.model.errors import TowpathError
from towpath.model.feeds import Folder
from towpath.model.imports import ImportOutcome, ImportPreview, Progress
from towpath.model.translation import _, ngettext

TREE_ROW = 28
MOST_TREE_ROWS = 12


def start_import(context: Context, parent: QWidget | None, source: Path | str | None = None) -> QWidget:
    """`source` is a file or a URL. Without one, a file chooser comes first."""
    if source is None:
        return choose_import(parent, lambda path: start_import(context, parent, path))
    return ImportDialog(context, parent, source).present()


class ImportDialog(Sheet):
    def __init__(self, context: Context, parent: QWidget | None, source: Path | str) -> None:
        super().__init__(context, parent, _("Import"), _("Import"))
        self._url: str | None = None
        self._preview = ImportPreview(())
        self._outcome: ImportOutcome | None = None
        self._has_includes = False
        self._importing: asyncio.Task[None] | None = None
        self._store_wanted = asyncio.Event()

        self._kind = ElidedLabel(weight=SEMIBOLD)
        self._summary = Paragraph(tone="muted")
        self._counts = Counts()
        self._about_stories = Paragraph(tone="muted", size=13)
        self._star_flag = QComboBox()
        self._star_flag.activated.connect(self._show_found_counts)
        self._flag_field = field(
            _("Which Newsboat flag is a star? The others become labels"), self._star_flag
        )
        self._tree = OpmlTree(context.theme)
        self._tree.ticked.connect(self._update_primary_button)
        self._follow = QCheckBox(_("Follow this list, so that a folder keeps up with it as it changes"))
        self._follow.clicked.connect(self._follow_switched)
        self._folder = line_edit()
        self._folder_field = field(_("Folder"), self._folder)
        self._folder_field.hide()
        self._follow_options = group(column(self._follow, self._folder_field, gap=8))
        self._skip_backlog = QCheckBox(_("Count the new feeds’ stories older than a day as seen"))
        self._skip_backlog.hide()
        self._contents = group(
            column(
                column(self._kind, self._summary, gap=2),
                self._counts,
                self._about_stories,
                self._flag_field,
                self._tree,
                self._follow_options,
                self._skip_backlog,
                gap=12,
            )
        )
        self._progress = ImportProgress()

        self._all_or_none = group(
            row(
                button(_("Tick all"), lambda: self._tree.tick_all(True), "link"),
                button(_("Tick none"), lambda: self._tree.tick_all(False), "link"),
                gap=0,
            )
        )
        self._another = button(_("Choose another file…"), lambda: choose_import(self, self._read))
        self.arrange(640, self._contents, self._progress, aside=row(self._all_or_none, self._another))
        self.finished.connect(self._stop)
        self._read(source)

    async def confirm(self) -> None:
        if self._outcome:
            await self._finish(self._outcome)
        elif self._url and self._follow.isChecked():
            await self._follow_list(self._url)
        else:
            self._store_wanted.set()

    def _read(self, source: Path | str) -> None:
        self._stop()
        is_url = str(source).lower().startswith(("http://", "https://"))
        self._url = str(source) if is_url else None
        if not is_url:
            self._follow.setChecked(False)
        name = inline(
            for_display(source) if isinstance(source, str) and "://" in source else Path(source).name
        )
        self._show_busy(_("Reading {file}…").format(file=name))
        # It has no owner, because a cancelled import outlives the dialog while it rolls back.
        self._importing = self.context.run(self._import(source, name))

    def _stop(self) -> None:
        if self._importing:
            self._importing.cancel()

    async def _import(self, source: Path | str, name: str) -> None:
        """Read, wait for the user, and store. As one task, it deletes its temporary files however it ends."""
        lists, url = self.library.reading_lists, self._url
        try:
            following_folder = await lists.folder_of(url) if url else None
            with await self.library.imports.read(source, self._report) as pending:
                preview = pending.preview
                self._has_includes = bool(preview.listed.includes)
                if url and self._follow.isChecked():
                    listed = await lists.preview(url)
                    subscribed = frozenset(await self.library.opml.already_there(listed))
                    preview = replace(preview, listed=listed, subscribed=subscribed)
                self._show_preview(preview, name, following_folder)
                self.library.poller.warm_up(self._tree.offered())  # while the user reads the preview
                await self._store_when_wanted(pending)
        except TowpathError as error:
            self._show_refusal(name, str(error))
        except Exception:
            self._show_refusal(name, _("Something went wrong inside Towpath."))
            raise

    async def _store_when_wanted(self, pending: PendingImport) -> None:
        while self._outcome is None:
            self._store_wanted.clear()
            await self._store_wanted.wait()
            self._show_busy(_("Importing…"))
            try:
                outcome = await pending.store(
                    feeds=self._tree.choice(), star_flags=self._chosen_flag(), on_progress=self._report
                )
            except asyncio.CancelledError:
                self.context.tell(_("The import was cancelled. Nothing was stored."))
                raise
            except TowpathError as error:
                if self._closed:
                    raise
                self._show_choices()
                self.notice.say(_("Nothing was imported. {cause}").format(cause=error), "danger")
            else:
                self._show_outcome(outcome)

    async def _follow_list(self, url: str) -> None:
        self.notice.say(_("Importing…"), waiting=True)
        lists = self.library.reading_lists
        folder, result = await lists.follow(url, [self._folder.text()], self._tree.unticked_urls())
        self._stop()
        self._show_outcome(ImportOutcome(result))
        self.heading.setText(_("Following the list"))
        message = _("The folder “{folder}” follows it now. Stories appear as they arrive.")
        self._summary.setText(message.format(folder=inline(folder.name)))

    async def _finish(self, outcome: ImportOutcome) -> None:
        if self._skip_backlog.isChecked():
            undo = await self.library.stories.skip_backlog(outcome.feeds.added_ids)
            self.context.tell(_("The new feeds’ stories older than a day count as seen."), undo)
        self.accept()
        if self._leads_to_starred(outcome):
            self.context.view_wanted.emit(STARRED)

    def _leads_to_starred(self, outcome: ImportOutcome) -> bool:
        return bool(outcome.added.starred and not outcome.feeds.added)

    def _follow_switched(self) -> None:
        self._folder_field.setVisible(self._follow.isChecked())
        self._size_tree()
        self._update_primary_button()
        if self._url and self._has_includes:  # included lists are read only when following
            self._read(self._url)

    def _chosen_flag(self) -> str:
        return self._star_flag.currentData() or ""

    def _report(self, progress: Progress) -> None:
        if not self._closed:
            self._progress.report(progress)

    def _show_busy(self, words: str) -> None:
        self.setFocus()  # not on Cancel, where a second press of Enter would stop the import
        for each in (self._contents, self._all_or_none, self._another):
            each.hide()
        self.body.show()
        self._progress.start(words)
        self.primary.setEnabled(False)
        self.heading.setText(_("Import"))
        self.notice.clear()

    def _show_refusal(self, name: str, cause: str) -> None:
        if self._closed:
            self.context.tell(cause)
            return
        self.body.hide()
        self.heading.setText(_("Cannot import {file}").format(file=name))
        self.notice.say(cause, "danger")
        self.primary.setText(_("Import"))
        self._follow.setChecked(False)
        self._folder_field.hide()
        self._offer_another()

    def _show_preview(self, preview: ImportPreview, name: str, following_folder: Folder | None) -> None:
        self._preview, listed = preview, preview.listed
        self._tree.show_list(listed, preview.subscribed, self._tree.unticked_urls(), preview.skipped_stories)
        self._kind.setText(" · ".join(preview.kinds))
        self._summary.setText(summaries.of_preview(preview, name, self._tree.offered()))
        self._about_stories.setText(summaries.of_found_stories(preview))
        self._about_stories.setVisible(bool(preview.found.stories))
        self._offer_flags()
        self._show_found_counts()
        can_follow = self._url and not preview.found.stories and (listed.feeds or self._has_includes)
        self._follow_options.setVisible(bool(can_follow and not following_folder))
        self._folder.setPlaceholderText(listed.title or site_name(self._url or ""))
        self._size_tree()
        self._show_choices()
        self._show_follow_notice(following_folder)
        screen_reader.announce(self._summary, f"{self._kind.text()}. {self._summary.text()}")

    def _offer_flags(self) -> None:
        self._star_flag.clear()
        self._star_flag.addItem(_("None of them"), "")
        for flag, count in sorted(self._preview.flags.items(), key=lambda pair: (-pair[1], pair[0])):
            words = ngettext("{flag}, on {count} story", "{flag}, on {count} stories", count)
            self._star_flag.addItem(words.format(flag=flag, count=formatting.number(count)), flag)
        self._flag_field.setVisible(bool(self._preview.flags))

    def _show_found_counts(self) -> None:
        found, flagged = self._preview.found, self._preview.flags.get(self._chosen_flag(), 0)
        figures = summaries.story_figures(replace(found, starred=found.starred + flagged))
        self._counts.show_counts(figures if found.stories else {})

    def _show_choices(self) -> None:
        self._progress.hide()
        self._contents.show()
        self._all_or_none.setVisible(self._tree.offered() > 0)
        self._update_primary_button()
        if self._preview.flags:
            self._star_flag.setFocus()
        elif self._tree.offered():
            self._tree.setFocus()
        elif self._preview.found.stories:
            self.primary.setFocus()
        elif self._follow_options.isHidden():
            self._offer_another()

    def _show_follow_notice(self, following_folder: Folder | None) -> None:
        self.notice.clear()
        if following_folder:
            message = _("The folder “{folder}” already follows this list.")
            self.notice.say(message.format(folder=inline(following_folder.name)))
        elif count := len(self._preview.listed.following):
            message = ngettext(
                "{count} of its folders follows a reading list, and will go on doing so.",
                "{count} of its folders follow reading lists, and will go on doing so.",
                count,
            )
            self.notice.say(message.format(count=formatting.number(count)))

    def _offer_another(self) -> None:
        self._another.show()
        self._another.setFocus()

    def _size_tree(self) -> None:
        """Give the tree the rows that the other parts leave free on a small screen."""
        taken = {self._counts: 3, self._about_stories: 1, self._flag_field: 2}
        taken |= {self._follow_options: 1, self._folder_field: 3, self._skip_backlog: 1}
        room = MOST_TREE_ROWS - sum(rows for part, rows in taken.items() if part.isVisibleTo(self._contents))
        rows = self._tree.row_count(most=room)
        self._tree.setVisible(rows > 0)
        self._tree.setFixedHeight(rows * TREE_ROW + TREE_ROW // 2)

    def _update_primary_button(self) -> None:
        if self._outcome or not self._contents.isVisibleTo(self):
            return
        feeds, has_stories = len(self._tree.ticked_feeds()), self._preview.found.stories > 0
        if self._follow.isChecked():
            words = _("Follow the list")
        elif feeds and not has_stories:
            words = ngettext("Import {count} feed", "Import {count} feeds", feeds)
        else:
            words = _("Import")
        self.primary.setText(words.format(count=formatting.number(feeds)))
        self.primary.setEnabled(self._follow.isChecked() or feeds > 0 or has_stories)

    def _show_outcome(self, outcome: ImportOutcome) -> None:
        self._outcome, feeds, found = outcome, outcome.feeds, self._preview.found
        if self._closed:
            self.context.tell(_("The import had already finished, so it was not cancelled."))
            return
        if found.stories:
            title = _("Nothing new") if summaries.added_nothing(outcome) else _("Imported")
            name = ngettext("Feed", "Feeds", feeds.added)
            figures = {name: feeds.added} if self._preview.listed.feeds else {}
            figures |= summaries.story_figures(outcome.added)
        else:
            title = _("Feeds imported")
            figures = {_("Added"): feeds.added, _("Already there"): feeds.already_there}
            figures[_("Skipped")] = len(feeds.skipped)
        self.heading.setText(title)
        self._summary.setText(summaries.of_outcome(outcome))
        self._counts.show_counts(figures)
        self._about_stories.setText(summaries.of_stories_not_added(outcome))
        self._about_stories.setVisible(bool(self._about_stories.text()))
        # The offer would override the file's own word that a story is unread.
        self._skip_backlog.setVisible(bool(feeds.added_ids) and found.seen == found.stories)
        for each in (self._progress, self._kind, self._flag_field, self._follow_options, self._all_or_none):
            each.hide()
        self._tree.show_skipped(feeds.skipped, self._preview.skipped_stories)
        self._size_tree()
        self._contents.show()
        self._warn_of_passwords(feeds.passwords_not_kept)
        self.cancel.hide()
        self.primary.setText(_("Show Starred") if self._leads_to_starred(outcome) else _("Done"))
        self.primary.setEnabled(True)
        self.primary.setFocus()
        screen_reader.announce(self._summary, f"{title}. {self._summary.text()}")

    def _warn_of_passwords(self, not_kept: int) -> None:
        warning = ngettext(
            "This computer has no keyring, so {count} password is kept only until you quit Towpath.",
            "This computer has no keyring, so {count} passwords are kept only until you quit Towpath.",
            not_kept,
        )
        self.notice.say(warning.format(count=formatting.number(not_kept)) if not_kept else "", "warning")
