"""The dialog for one folder's settings."""

from PySide6.QtWidgets import QWidget

from towpath.gui.context import Context
from towpath.gui.dialogs.feeds.inheritable_fields import InheritableFields
from towpath.gui.widgets.dialog import Sheet
from towpath.gui.widgets.text import Paragraph, inline
from towpath.model.feeds import Folder
from towpath.model.translation import _


class FolderSettingsDialog(Sheet):
    def __init__(
        self, context: Context, parent: QWidget | None, folder: Folder, outer: Folder | None
    ) -> None:
        super().__init__(context, parent, _("Folder settings"), _("Save"))
        self._folder = folder
        self._fields = InheritableFields(folder)
        self._fields.inherit_from(outer)
        about = _("The feeds and folders in “{name}” follow these, unless they have a choice of their own.")
        self.arrange(440, Paragraph(about.format(name=inline(folder.name)), tone="muted"), self._fields)

    async def confirm(self) -> None:
        await self.library.folders.configure(self._folder.id, **self._fields.changes())
        self.accept()
