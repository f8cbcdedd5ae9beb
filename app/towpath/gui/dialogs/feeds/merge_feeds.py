"""The dialog that asks before two feeds are merged."""

from PySide6.QtWidgets import QLayout, QWidget

from towpath.gui.context import Context
from towpath.gui.theme.fonts import SEMIBOLD
from towpath.gui.widgets.dialog import Sheet
from towpath.gui.widgets.layouts import column
from towpath.gui.widgets.text import Paragraph, inline
from towpath.library.moves import merge_in_words, merge_warnings
from towpath.model.feeds import Feed
from towpath.model.moves import Merge
from towpath.model.translation import _


class MergeDialog(Sheet):
    """It changes nothing itself. The caller merges the feeds if it is accepted."""

    def __init__(self, context: Context, parent: QWidget | None, feed: Feed, merge: Merge) -> None:
        super().__init__(context, parent, _("Merge these two feeds?"), _("Merge"))
        self.arrange(
            520,
            _title_and_url(feed.title, feed.url),
            _title_and_url(merge.title, merge.url),
            Paragraph(merge_in_words(), size=13),
            *(Paragraph(warning, tone="warning", size=13) for warning in merge_warnings(merge, inline)),
        )
        self.cancel.setFocus()  # a merge cannot be undone, so Enter must not start one


def _title_and_url(title: str, url: str) -> QLayout:
    return column(
        Paragraph(inline(title), weight=SEMIBOLD), Paragraph(url[:300], tone="muted", size=12), gap=0
    )
