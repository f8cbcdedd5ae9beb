"""The dialog for an unexpected error."""

from PySide6.QtGui import QFontDatabase, QGuiApplication
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from towpath.gui.context import Context
from towpath.gui.widgets.basic import button
from towpath.gui.widgets.controls import line_edit
from towpath.gui.widgets.dialog import Sheet
from towpath.gui.widgets.layouts import field
from towpath.gui.widgets.text import Paragraph
from towpath.model.translation import _
from towpath.system.log import log_file


class ErrorDialog(Sheet):
    def __init__(self, context: Context, parent: QWidget, details: str) -> None:
        super().__init__(context, parent, _("Something went wrong"), _("Close"))
        self.details = QPlainTextEdit(details)
        self.details.setReadOnly(True)
        self.details.setTabChangesFocus(True)
        self.details.setFixedHeight(220)
        fixed = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        fixed.setPixelSize(12)
        self.details.setFont(fixed)
        self.copy = button(_("Copy details"), self._copy)
        log = line_edit(text=str(log_file(self.library.profile)))
        log.setReadOnly(True)
        about = _(
            "Towpath met an error that it did not expect. You can carry on; if things look wrong, quit and "
            "start it again. These details will help whoever mends it. Passwords and tokens are left out."
        )
        parts = (Paragraph(about), field(_("Details"), self.details), field(_("Log file"), log))
        self.arrange(640, *parts, aside=self.copy)
        self.cancel.hide()
        self.primary.setFocus()

    def add(self, details: str) -> None:
        self.details.appendPlainText(f"\n{details}")

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self.details.toPlainText())
        self.copy.setText(_("Copied"))
