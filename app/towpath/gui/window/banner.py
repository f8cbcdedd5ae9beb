"""The banner above the river while the library cannot be written or its search index is being rebuilt."""

from PySide6.QtWidgets import QFrame, QHBoxLayout, QWidget

from towpath.gui.context import Context
from towpath.gui.runtime.reloader import Reloader
from towpath.gui.widgets import screen_reader
from towpath.gui.widgets.basic import button
from towpath.gui.widgets.text import Paragraph
from towpath.model.errors import ErrorKind
from towpath.model.status import Change
from towpath.model.translation import _


class Banner(QFrame):
    def __init__(self, context: Context, parent: QWidget) -> None:
        super().__init__(parent)
        self._context = context
        self._library = context.library
        self.setProperty("kind", "panel")
        self.message = Paragraph(tone="warning", size=13)
        self.indexing = Paragraph(
            _("The search index is being rebuilt. For now, searches and new mutes miss older stories."),
            tone="muted",
            size=13,
        )
        self._is_indexing = False
        self.rebuild = button(_("Rebuild it"), lambda: context.restore_wanted.emit(None))
        row = QHBoxLayout(self)
        row.setContentsMargins(20, 10, 16, 10)
        row.setSpacing(12)
        row.addWidget(self.message, 1)
        row.addWidget(self.indexing, 1)
        row.addWidget(self.rebuild)
        self._update()
        context.changed.connect(self._on_change)
        Reloader(context, self, self._check_index, Change.INDEX).request()

    def _update(self) -> None:
        error = self._library.write_error
        damaged = error is not None and error.kind is ErrorKind.DAMAGED
        self.message.setVisible(error is not None)
        self.indexing.setVisible(error is None)
        self.rebuild.setVisible(damaged)
        self.setVisible(error is not None or self._is_indexing)
        if error:
            template = (
                _("{cause} Towpath can rebuild it from what can still be read and from its daily backups.")
                if damaged
                else _("{cause} You can go on reading. Towpath carries on by itself once that is put right.")
            )
            self.message.setText(template.format(cause=error))
            self.setAccessibleName(self.message.text())
            screen_reader.alert(self)
        elif self._is_indexing:
            self.setAccessibleName(self.indexing.text())

    async def _check_index(self) -> None:
        await self._context.launched.wait()
        was_indexing = self._is_indexing
        self._is_indexing = not await self._context.library.rebuilds.index_is_complete()
        if self._is_indexing != was_indexing:
            self._update()

    def _on_change(self, change: Change) -> None:
        if change is Change.STORE:
            self._update()
