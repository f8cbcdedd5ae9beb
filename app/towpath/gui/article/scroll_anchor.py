"""Holds the line being read still on screen while the document's layout changes."""

from typing import NamedTuple

from PySide6.QtWidgets import QScrollBar

from towpath.gui.article.document import ArticleDocument


class ScrollAnchor(NamedTuple):
    position: int
    below_top: float

    @classmethod
    def of(cls, document: ArticleDocument, top: int, height: int) -> "ScrollAnchor | None":
        """Anchor to the first visible text, as images may yet be resized. Return None at the top."""
        if top == 0:
            return None
        position = document.position_at(top)
        if blocks := document.text_between(top, top + height):
            position = min(max(position, blocks[0].position), blocks[0].end)
        return cls(position, document.line_at(position).top() - top)

    def restore(self, document: ArticleDocument, bar: QScrollBar) -> None:
        top = round(document.line_at(self.position).top() - self.below_top)
        # Qt 6.8 lays out long documents lazily, so force the layout and update the scroll range now.
        document.position_at(top + bar.pageStep())
        document.documentLayout().documentSizeChanged.emit(document.pageSize())
        bar.setValue(top)
