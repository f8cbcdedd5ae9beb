"""The dialog that offers to restore a damaged library, and shows the progress of any restore."""

import asyncio
from pathlib import Path

from PySide6.QtWidgets import QDialog

from towpath.gui.dialogs.file_choosers import choose_backup
from towpath.gui.theme.fonts import SEMIBOLD
from towpath.gui.theme.theme import Theme
from towpath.gui.widgets import formatting
from towpath.gui.widgets.basic import ElidedLabel, button
from towpath.gui.widgets.layouts import MARGIN, STRETCH, column, group, row
from towpath.gui.widgets.notice import Notice
from towpath.gui.widgets.text import Paragraph
from towpath.library import backups
from towpath.model.clock import Clock
from towpath.model.errors import TowpathError
from towpath.model.translation import _
from towpath.profile.paths import Profile

WIDTH = 540


class Recovery(QDialog):
    """`offer` and `carry_out` return the message to show once the library is open again."""

    def __init__(self, theme: Theme, profile: Profile, clock: Clock) -> None:
        super().__init__()
        self._profile = profile
        self._clock = clock
        self._answers: asyncio.Queue[Path | None] = asyncio.Queue()
        self.setWindowTitle(_("Restore your library"))
        self._cause, self._plan, self._notice = Paragraph(), Paragraph(), Notice(theme)
        self._rebuild = button(_("Rebuild"), lambda: self._answers.put_nowait(None), "primary")
        self._rebuild.setDefault(True)
        choose = button(_("Choose a backup…"), lambda: choose_backup(self, profile, self._answers.put_nowait))
        self._buttons = group(row(choose, STRETCH, button(_("Quit"), self.reject), self._rebuild))
        heading = ElidedLabel(self.windowTitle(), size=18, weight=SEMIBOLD)
        self._layout = column(heading, self._cause, self._plan, self._notice, STRETCH, self._buttons)
        self._layout.setContentsMargins(MARGIN, MARGIN - 4, MARGIN, MARGIN - 4)
        self.setLayout(self._layout)

    async def offer(self, damage: TowpathError, failure: str = "") -> str:
        """Offer to restore, until an attempt succeeds. Quit emits `rejected`."""
        self._cause.setText(str(damage))
        if saved := await backups.kept(self._profile):
            plan = _(
                "Towpath can rebuild it from what can still be read and from its latest backup ({when})."
            )
            self._plan.setText(plan.format(when=formatting.date_and_time(saved[0].taken, self._clock.now())))
        else:
            self._plan.setText(_("There is no backup here, but Towpath can keep whatever can still be read."))
        while True:
            self._notice.say(failure, "danger")
            self._buttons.setEnabled(True)
            self._rebuild.setFocus()
            self._present()
            try:
                return await self._restore(await self._answers.get())
            except TowpathError as error:
                failure = str(error)

    async def carry_out(self, file: Path | None) -> str:
        for part in (self._cause, self._plan, self._buttons):
            part.hide()
        try:
            return await self._restore(file)
        except TowpathError as error:
            return str(error)

    def reject(self) -> None:
        if self._buttons.isEnabled():
            super().reject()

    async def _restore(self, file: Path | None) -> str:
        self._buttons.setEnabled(False)
        self._notice.say(_("Checking and restoring. A large library can take some minutes."), waiting=True)
        self._present()
        return " ".join(
            backups.outcome_in_words(await backups.restore(self._profile, file, self._clock.now()))
        )

    def _present(self) -> None:
        self.ensurePolished()
        self._layout.invalidate()
        self.setFixedSize(WIDTH, self._layout.heightForWidth(WIDTH))
        self.show()
