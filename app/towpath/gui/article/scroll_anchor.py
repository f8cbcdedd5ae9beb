"""The line being read, by which the view stays put while the page changes round it."""

from typing import NamedTuple

from PySide6.QtWidgets import QScrollBar

from towpath.formats.article.blocks import BlockKind
from towpath.gui.article.document import ArticleDocument


class ScrollAnchor(NamedTuple):
    position: int
    below_top: float

    @classmethod
    def of(cls, page: ArticleDocument, top: int, height: int) -> "ScrollAnchor | None":
        """The first words on screen: a picture above them may yet change its height. None at the very top."""
        if top == 0:
            return None
        position = page.position_at(top)
        for index in page.placed_between(top, top + height):
            placed = page.placed[index]
            area = page.extent(placed)
            if (
                placed.block.kind is not BlockKind.PICTURE
                and area.bottom() > top
                and area.top() < top + height
            ):
                position = min(max(position, placed.position), placed.end)
                break
        return cls(position, page.line_at(position).top() - top)

    def restore(self, page: ArticleDocument, bar: QScrollBar) -> None:
        top = round(page.line_at(self.position).top() - self.below_top)
        # Qt lays out a long page lazily, and tells the scroll bar only later.
        page.position_at(top + bar.pageStep())
        page.documentLayout().documentSizeChanged.emit(page.pageSize())
        bar.setValue(top)
