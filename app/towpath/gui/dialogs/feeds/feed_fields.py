"""The fields that the dialogs for adding a feed and for its settings share."""

from PySide6.QtWidgets import QLineEdit, QWidget

from towpath.gui.widgets.controls import Segments, line_edit
from towpath.gui.widgets.layouts import STRETCH, column, field, row
from towpath.gui.widgets.text import Paragraph
from towpath.model.feeds import Privacy
from towpath.model.translation import _


def filter_field(text: str = "") -> tuple[QLineEdit, QWidget]:
    edit = line_edit(_("A search, such as: canal OR towpath"), text)
    return edit, field(_("Keep only entries that match"), edit)


class PrivacyField(QWidget):
    """The choice of a feed's privacy, with a line that explains it."""

    def __init__(self, privacy: Privacy = Privacy.AUTOMATIC) -> None:
        super().__init__()
        self._meaning = Paragraph(tone="muted", size=13)
        names = {
            Privacy.AUTOMATIC: _("Automatic"),
            Privacy.PRIVATE: _("Private"),
            Privacy.PUBLIC: _("Public"),
        }
        self._choices = Segments(names, self._choose)
        self._show_stored(privacy)
        self.setLayout(column(row(field(_("Privacy"), self._choices), STRETCH), self._meaning, gap=6))

    @property
    def changed_by_user(self) -> bool:
        return self.privacy is not self._stored

    def follow(self, stored: Privacy) -> None:
        """Call this when the feed's URL changes. An unsaved "Public" was for the old URL, so it is reset."""
        if not self.changed_by_user or self.privacy is Privacy.PUBLIC:
            self._show_stored(stored)

    def _show_stored(self, privacy: Privacy) -> None:
        self._stored = privacy
        self._choices.choose(privacy)
        self._choose(privacy)

    def _choose(self, privacy: Privacy) -> None:
        self.privacy = privacy
        meanings = {
            Privacy.AUTOMATIC: _("Named to a relay unless its address seems to hold a secret key."),
            Privacy.PRIVATE: _("Never named to a relay."),
            Privacy.PUBLIC: _("A relay and the feed’s hub may learn its whole address."),
        }
        self._meaning.setText(meanings[privacy])
