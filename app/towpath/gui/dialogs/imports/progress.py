"""The progress bar of an import, with a count of its stories."""

from PySide6.QtWidgets import QProgressBar, QWidget

from towpath.gui.widgets import formatting, screen_reader
from towpath.gui.widgets.basic import ElidedLabel, Label
from towpath.gui.widgets.layouts import column, row
from towpath.model.imports import Progress, Stage
from towpath.model.translation import _, ngettext


class ImportProgress(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._bar = QProgressBar()
        self._bar.setAccessibleName(_("Progress"))
        self._doing = ElidedLabel()
        self._count = Label(tone="muted", size=13)
        self.setLayout(
            column(row(self._doing, self._count, stretch=[1]), self._bar, gap=10, margins=(0, 4, 0, 8))
        )

    def start(self, doing: str) -> None:
        self._doing.setText(doing)
        self._bar.setRange(0, 0)
        self._count.hide()
        self.show()
        screen_reader.announce(self._doing, doing)

    def report(self, progress: Progress) -> None:
        self._bar.setRange(0, progress.total or 0)
        self._bar.setValue(progress.done)
        if progress.total:
            words = (
                _("Stored {done} of {total}")
                if progress.stage is Stage.STORING
                else _("Checked {done} of {total}")
            )
        else:
            words = ngettext("Found {done} story", "Found {done} stories", progress.done)
        done, total = formatting.number(progress.done), formatting.number(progress.total or 0)
        self._count.setText(words.format(done=done, total=total))
        self._count.setVisible(bool(progress.done or progress.total))
