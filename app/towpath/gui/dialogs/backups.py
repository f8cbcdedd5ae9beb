"""Backing up and restoring, the retention chooser, and their confirmation dialogs."""

import asyncio
from collections.abc import Awaitable
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QWidget

from towpath.gui.context import Context
from towpath.gui.dialogs.file_choosers import choose_backup, name_backup
from towpath.gui.widgets.dialog import Sheet
from towpath.gui.widgets.text import Paragraph, inline
from towpath.library import backups
from towpath.library.retention import removal_in_words
from towpath.model.backups import FOREVER, Removal
from towpath.model.translation import _, ngettext


def choose_and_back_up(context: Context, parent: QWidget) -> None:
    name_backup(context, parent, lambda file: context.run(back_up(context, file)))


def choose_and_restore(context: Context, parent: QWidget) -> None:
    choose_backup(
        parent, context.library.profile, lambda file: RestoreDialog(context, parent, file).present()
    )


async def back_up(context: Context, file: Path) -> None:
    context.tell(_("Backing up…"))
    await context.library.backups.write(file)
    contents = backups.in_words(await backups.describe(file))
    done = _("Backed up {contents} to {file}.").format(contents=contents, file=inline(file.name))
    context.tell(f"{done} {backups.left_out()}")


class RestoreDialog(Sheet):
    def __init__(self, context: Context, parent: QWidget | None, file: Path) -> None:
        super().__init__(context, parent, _("Restore from a backup"), _("Restore"))
        self._file = file
        self._holds = Paragraph()
        warning = _("It takes the place of your library, which is kept among the backups in your profile.")
        self.arrange(480, self._holds, Paragraph(warning, tone="muted", size=13))
        self.body.hide()
        self.primary.setEnabled(False)
        self.cancel.setFocus()
        self.perform(self._describe())

    async def confirm(self) -> None:
        self.accept()
        self.context.restore_wanted.emit(self._file)

    async def _describe(self) -> None:
        contents = await backups.describe(self._file)
        words = (
            _("{file} holds {contents}. Other stories come back only if their feeds still offer them.")
            if contents.partial
            else _("{file} holds {contents}.")
        )
        self._holds.setText(words.format(file=inline(self._file.name), contents=backups.in_words(contents)))
        self.body.show()
        self.primary.setEnabled(True)


class RetentionChooser(QComboBox):
    """Chooses for how many days stories are retained. For a feed it also offers the default."""

    def __init__(self, *, for_feed: bool) -> None:
        super().__init__()
        self._days: list[int | None] = []
        if for_feed:
            self._add(None, _("As in Preferences"))
        self._add(FOREVER if for_feed else None, _("For ever"))
        for days in (365, 180, 90, 30, 7):
            self._add(days)

    @property
    def days(self) -> int | None:
        return self._days[self.currentIndex()]

    def show_days(self, days: int | None) -> None:
        if days not in self._days:
            self._add(days)
        self.setCurrentIndex(self._days.index(days))

    def _add(self, days: int | None, name: str = "") -> None:
        self._days.append(days)
        self.addItem(name or ngettext("For {days} day", "For {days} days", days or 0).format(days=days))


async def confirm_retention(context: Context, parent: QWidget, days: int | None, feed_id: int | None) -> bool:
    """Return whether the user agrees to the setting. They are asked if it removes stories, now or later."""
    removal = await context.library.retention.preview(days, feed_id)
    if not (days or removal.stories):
        return True
    question, agreed, gone = _RemovalDialog(context, parent, removal), asyncio.Event(), asyncio.Event()
    question.accepted.connect(agreed.set)
    question.destroyed.connect(lambda: gone.set())
    question.present()
    await gone.wait()
    return agreed.is_set()


async def report_removal(context: Context, removing: Awaitable[int]) -> None:
    if removed := await removing:
        context.tell(ngettext("Removed {n:,} story.", "Removed {n:,} stories.", removed).format(n=removed))


class _RemovalDialog(Sheet):
    def __init__(self, context: Context, parent: QWidget, removal: Removal) -> None:
        super().__init__(context, parent, _("Remove older stories?"), _("Remove"))
        later = _("From now on, stories are removed each day as they reach that age.")
        self.arrange(440, Paragraph(removal_in_words(removal)), Paragraph(later, tone="muted", size=13))
        self.primary.setProperty("kind", "danger")
        self.cancel.setFocus()
