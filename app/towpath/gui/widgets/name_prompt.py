"""A dialog that asks for a name."""

import inspect
from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit, QWidget

from towpath.gui.context import Context
from towpath.gui.widgets.dialog import Sheet
from towpath.gui.widgets.layouts import field
from towpath.model.translation import _


class NameDialog(Sheet):
    """`text` is the name so far. `on_named` may be async, and may refuse a name with a TowpathError."""

    def __init__(
        self,
        context: Context,
        parent: QWidget | None,
        title: str,
        text: str,
        on_named: Callable[[str], object],
    ) -> None:
        super().__init__(context, parent, title, _("Rename") if text else _("Create"))
        self._on_named = on_named
        self._name = QLineEdit(text)
        self._name.selectAll()
        self._name.textChanged.connect(self._typed)
        self.arrange(400, field(_("Name"), self._name))
        self._name.setFocus()
        self._typed()

    async def confirm(self) -> None:
        outcome = self._on_named(" ".join(self._name.text().split()))
        if inspect.iscoroutine(outcome):
            await outcome
        self.accept()

    def _typed(self) -> None:
        self.notice.clear()
        self.primary.setEnabled(bool(self._name.text().strip()))
