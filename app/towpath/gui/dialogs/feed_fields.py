"""The fields that adding a feed and its settings have in common."""

from gettext import gettext as _

from PySide6.QtWidgets import QLineEdit, QWidget

from towpath.gui.dialogs.controls import Switch, line_edit
from towpath.gui.dialogs.layouts import field, group
from towpath.gui.dialogs.pages.page import setting
from towpath.gui.theme import Theme


def filter_field(text: str = "") -> tuple[QLineEdit, QWidget]:
    edit = line_edit(_("A search, such as: canal OR towpath"), text)
    return edit, field(_("Keep only entries that match"), edit)


def private_field(theme: Theme, private: bool = False) -> tuple[Switch, QWidget]:
    switch = Switch(theme, lambda _on: None)
    switch.setChecked(private)
    return switch, group(setting(_("Private"), switch, _("Never name this feed to a relay.")))
