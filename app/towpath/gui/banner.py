"""A line above the river for as long as nothing can be saved."""

from gettext import gettext as _

from PySide6.QtWidgets import QFrame, QHBoxLayout, QWidget

from towpath.gui import speech
from towpath.gui.context import Context
from towpath.gui.dialogs.text import Paragraph
from towpath.gui.widgets import button
from towpath.model.status import Change
from towpath.model.trouble import Trouble


class Banner(QFrame):
    def __init__(self, context: Context, parent: QWidget) -> None:
        super().__init__(parent)
        self._library = context.library
        self.setProperty("kind", "panel")
        self.message = Paragraph(tone="warning", size=13)
        self.rebuild = button(_("Rebuild it"), lambda: context.restore_wanted.emit(None))
        row = QHBoxLayout(self)
        row.setContentsMargins(20, 10, 16, 10)
        row.setSpacing(12)
        row.addWidget(self.message, 1)
        row.addWidget(self.rebuild)
        self._follow()
        context.changed.connect(self._heard)

    def _follow(self) -> None:
        fault = self._library.fault
        self.setVisible(fault is not None)
        if fault:
            damaged = fault.trouble is Trouble.DAMAGED
            words = (
                _("{cause} Towpath can rebuild it from what can still be read and from its daily backups.")
                if damaged
                else _("{cause} You can go on reading. Towpath carries on by itself once that is put right.")
            )
            self.message.setText(words.format(cause=fault))
            self.rebuild.setVisible(damaged)
            self.setAccessibleName(self.message.text())
            speech.alert(self)

    def _heard(self, change: Change) -> None:
        if change is Change.STORE:
            self._follow()
