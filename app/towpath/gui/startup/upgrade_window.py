"""The window that shows a long upgrade of the library."""

from PySide6.QtWidgets import QDialog, QProgressBar

from towpath.gui.theme.fonts import SEMIBOLD
from towpath.gui.theme.theme import Theme
from towpath.gui.widgets.basic import ElidedLabel, button
from towpath.gui.widgets.layouts import MARGIN, STRETCH, column, row
from towpath.gui.widgets.notice import Notice
from towpath.gui.widgets.text import Paragraph
from towpath.model.translation import _
from towpath.model.upgrades import UpgradeProgress

WIDTH = 480


class UpgradeWindow(QDialog):
    """Quit, Escape and closing it all emit `rejected`."""

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.setWindowTitle(_("Upgrading your library"))
        self.bar, self.notice = QProgressBar(), Notice(theme)
        self.bar.setAccessibleName(self.windowTitle())
        heading = ElidedLabel(self.windowTitle(), size=18, weight=SEMIBOLD)
        explanation = Paragraph(
            _(
                "This happens once, and can take a few minutes. If you quit, nothing is lost, "
                "and the upgrade starts again next time."
            )
        )
        quit_button = button(_("Quit"), self.reject)
        quit_button.setAutoDefault(False)
        self._layout = column(
            heading, explanation, column(self.bar, self.notice, gap=12), row(STRETCH, quit_button)
        )
        self._layout.setContentsMargins(MARGIN, MARGIN - 4, MARGIN, MARGIN - 4)
        self.setLayout(self._layout)
        self.setFocus()  # so that a key meant for another program does not press Quit

    def show_progress(self, progress: UpgradeProgress) -> None:
        self.bar.setValue(progress.percent)
        self.notice.say(progress.description, waiting=True)
        self.ensurePolished()
        self._layout.invalidate()
        self.setFixedSize(WIDTH, self._layout.heightForWidth(WIDTH))
