"""The controls for the settings that feeds and folders share, and inherit from the folder around them."""

from collections.abc import Mapping
from typing import Generic, TypeVar, cast

from PySide6.QtWidgets import QComboBox, QWidget

from towpath.gui.widgets.basic import Label
from towpath.gui.widgets.layouts import column, row
from towpath.model.feeds import EffectiveSettings, Folder, InheritableChanges, InheritableSettings, Notify
from towpath.model.translation import _

T = TypeVar("T")


class _Choice(QWidget, Generic[T]):
    """A named drop-down list. Its first item leaves the choice to the folder, and says what that gives."""

    def __init__(self, name: str, names: Mapping[T, str], chosen: T | None) -> None:
        super().__init__()
        self._names = names
        self._values = [None, *names]
        self._box = QComboBox()
        self._box.setAccessibleName(name)
        self._box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._box.addItems(["", *names.values()])
        self._box.setCurrentIndex(self._values.index(chosen))
        label = Label(name)
        label.setBuddy(self._box)
        self.setLayout(row(label, self._box, stretch=[1, 2]))

    @property
    def value(self) -> T | None:
        return self._values[self._box.currentIndex()]

    def show_inherited(self, template: str, value: T) -> None:
        self._box.setItemText(0, template.format(value=self._names[value]))


class InheritableFields(QWidget):
    def __init__(self, chosen: InheritableSettings) -> None:
        super().__init__()
        notify = {Notify.ALWAYS: _("Always"), Notify.NORMAL: _("Normal"), Notify.NEVER: _("Never")}
        self._apart = _Choice(_("Main river"), {False: _("Shown"), True: _("Kept out")}, chosen.apart)
        self._notify = _Choice(_("Notifications"), notify, chosen.notify)
        full_text = {False: _("When I ask"), True: _("For each story")}
        self._full_text = _Choice(_("Full text"), full_text, chosen.full_text)
        self.setLayout(column(self._apart, self._notify, self._full_text, gap=6))
        self._first_shown = self._shown()
        self.inherit_from(None)

    def inherit_from(self, folder: Folder | None) -> None:
        inherited = folder.effective if folder else EffectiveSettings()
        template = _("{value}, like its folder") if folder else _("{value} (default)")
        self._apart.show_inherited(template, inherited.apart)
        self._notify.show_inherited(template, inherited.notify)
        self._full_text.show_inherited(template, inherited.full_text)

    def changes(self) -> InheritableChanges:
        """Return only what the user changed here."""
        return cast("InheritableChanges", dict(self._shown().items() - self._first_shown.items()))

    def _shown(self) -> InheritableChanges:
        return InheritableChanges(
            apart=self._apart.value, notify=self._notify.value, full_text=self._full_text.value
        )
