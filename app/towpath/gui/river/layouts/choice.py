"""The layouts that the user can choose, and the one chosen for each view."""

from enum import StrEnum

from towpath.gui.context import Context
from towpath.gui.view_names import key_of
from towpath.model.stories import View
from towpath.model.translation import _


class LayoutKind(StrEnum):
    """The values are stored."""

    HEADLINES = "headlines"
    CARDS = "cards"
    WHOLE = "whole"

    @property
    def label(self) -> str:
        return {"headlines": _("Headlines"), "cards": _("Cards"), "whole": _("Whole stories")}[self]


def layout_of(context: Context, view: View) -> LayoutKind:
    stored = context.library.settings.remembered(_name(view))
    return next((kind for kind in LayoutKind if kind == stored), LayoutKind.CARDS)


def remember_layout(context: Context, view: View, kind: LayoutKind) -> None:
    context.save(context.library.settings.remember(_name(view), kind))


def _name(view: View) -> str:
    return f"layout.{key_of(view)}"
