"""Renaming and deleting the label that is selected in the sidebar."""

from PySide6.QtWidgets import QWidget

from towpath.gui.actions.navigation import Navigation
from towpath.gui.catalogue import Catalogue
from towpath.gui.context import Context
from towpath.gui.dialogs.labels import RenameLabelDialog
from towpath.gui.widgets.text import inline
from towpath.model.labels import Label
from towpath.model.stories import View
from towpath.model.translation import _, ngettext


class LabelActions:
    def __init__(
        self, context: Context, catalogue: Catalogue, navigation: Navigation, parent: QWidget
    ) -> None:
        self._context = context
        self._labels = context.library.labels
        self._catalogue = catalogue
        self._navigation = navigation
        self._parent = parent

    def selected(self) -> Label | None:
        return self._catalogue.label(self._navigation.selection()[0])

    def rename(self) -> None:
        async def rename(name: str) -> None:
            assert label is not None
            survivor_id, undo_merge = await self._labels.rename(label.id, name)
            if undo_merge:
                told = _("Merged “{old}” into “{new}”.").format(old=inline(label.name), new=inline(name))
                self._context.tell(told, undo_merge)
                self._navigation.show_view(View(label_id=survivor_id))

        if label := self.selected():
            labels = self._catalogue.labels.values()
            RenameLabelDialog(self._context, self._parent, label, labels, rename).present()

    def delete(self) -> None:
        async def delete(label: Label) -> None:
            count, undo = await self._labels.delete(label.id)
            told = _("Deleted the label “{name}”.").format(name=inline(label.name))
            loss = ngettext(
                "{count:,} story has no star, note or other label, so it is no longer kept.",
                "{count:,} stories have no star, note or other label, so they are no longer kept.",
                count,
            )
            self._context.tell(f"{told} {loss.format(count=count)}" if count else told, undo)
            await self._catalogue.load()

        if label := self.selected():
            self._context.save(delete(label))
