"""Steps through the matches of typed text in the article, and highlights those on screen."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import partial
from itertools import islice

from PySide6.QtCore import QObject, QRectF, Signal
from PySide6.QtGui import QColor, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QTextEdit

from towpath.formats.article.blocks import Block, BlockKind
from towpath.gui.article.document import ArticleDocument, PlacedBlock
from towpath.gui.article.find.matches import (
    Matcher,
    Range,
    matcher_for,
    ranges_in,
    ranges_within,
    searchable_text,
)
from towpath.gui.article.view import ArticleView
from towpath.logic.search.query import Query, highlights, parse

MOST_MATCHES = 5000
_MOST_HIGHLIGHTS = 400  # in one block
_STEP = 100  # pixels; highlights reach this far past the screen, so a little scrolling needs no new ones


class Finder(QObject):
    """Matches are counted in the outline, so they include closed details and text not yet laid out."""

    counted = Signal()

    def __init__(self, view: ArticleView) -> None:
        super().__init__(view)
        self.matches: list[tuple[int, int]] = []  # a block's index in the outline, and which match in it
        self.current = 0
        self._view = view
        self._typed: Matcher | None = None
        self._search: Query = parse("")
        self._blocks: list[Block] | None = None  # those that `_texts` was made from
        self._texts: list[str] = []
        self._highlighted: tuple[object, ...] = ()  # what the highlights were made from
        view.changed.connect(self._follow_view)

    def highlight_search(self, query: str) -> None:
        """Highlight the words of a river's search, for as long as nothing is typed here."""
        before, self._search = self._search, parse(query)
        if self._search != before:
            self.reveal_search()
        self._highlight()

    def reveal_search(self) -> None:
        """Open the details that hold a match of the river's search."""
        if self._search:
            self._view.reveal(
                index
                for index, block in enumerate(self._view.outline.blocks)
                if block.details and highlights(self._search, searchable_text(block))
            )

    def find(self, typed: str) -> None:
        """Go to the first match at or after the current one, or else the top of the screen."""
        top = self._view.reading_position()
        start = self.matches[self.current] if self.matches else (top.block if top else 0, 0)
        self._typed = matcher_for(typed) if typed.strip() else None
        self._count()
        self.current = bisect_left(self.matches, (start[0], 0))
        self.step(0)

    def step(self, direction: int) -> None:
        if self.matches:
            self.current = (self.current + direction) % len(self.matches)
            self._view.reach(self.matches[self.current][0], self._show_current)
        self._highlight()
        self.counted.emit()

    def _is_stale(self) -> bool:
        outline = self._view.outline
        return outline.blocks is not self._blocks or outline.readable != len(self._texts)

    def _count(self) -> None:
        self.matches, self.current = [], 0
        if (matcher := self._typed) is None:
            return
        if self._is_stale():
            self._blocks = self._view.outline.blocks
            self._texts = [searchable_text(block) for block in self._blocks[: self._view.outline.readable]]
        found = (
            (index, n) for index, text in enumerate(self._texts) for n, _each in enumerate(matcher(text))
        )
        self.matches = list(islice(found, MOST_MATCHES))

    def _follow_view(self) -> None:
        if self._typed and self._is_stale():
            self._count()
            self.counted.emit()
        self._highlight()

    def _current_in(self, placed: PlacedBlock) -> Range | None:
        if self._typed is None or not self.matches:
            return None
        ranges = ranges_in(self._view.document(), placed, self._typed)
        return next(islice(ranges, self.matches[self.current][1], None), None)

    def _show_current(self, placed: PlacedBlock) -> None:
        start, end = self._current_in(placed) or (placed.position, placed.position)
        self._view.bring_into_view(end)
        self._view.bring_into_view(start)

    def _highlight(self) -> None:
        document, top = self._view.laid_out, self._view.verticalScrollBar().value() // _STEP * _STEP
        area = QRectF(self._view.viewport().rect()).adjusted(0, top, 0, top + 2 * _STEP)
        on_screen = []
        if document and (self._typed or self._search):
            on_screen = document.text_between(area.top(), area.bottom())
        # Painting hundreds of highlights is slow, so it is not repeated for each batch of a long article.
        place = None
        if document and on_screen:
            sideways = [wide.scrolled for wide in document.wide.values() if wide.scrolled]
            place = (on_screen, area, document.measure, sideways)
        wanted = (document, self._view.outline.shown, place, self._typed, self._search, self.current)
        if wanted != self._highlighted:
            self._highlighted = wanted
            self._view.setExtraSelections(
                list(self._selections(document, on_screen, area)) if document else []
            )

    def _selections(
        self, document: ArticleDocument, blocks: list[PlacedBlock], area: QRectF
    ) -> Iterator[QTextEdit.ExtraSelection]:
        colours, origins = document.style.colours, self._view.outline.origins
        for placed in blocks:
            ranges = ranges_within(document, placed, self._matcher(placed.block), area)
            for found in islice(ranges, _MOST_HIGHLIGHTS):
                yield self._selection(found, colours.text, colours.match)
            index = document.index_at(placed.position)
            is_footnote = index > 0 and origins[index - 1] == origins[index]
            is_current = self.matches and origins[index] == self.matches[self.current][0] and not is_footnote
            if is_current and (chosen := self._current_in(placed)):
                yield self._selection(chosen, colours.on_accent, colours.accent)

    def _matcher(self, block: Block) -> Matcher:
        if self._typed is None and block.kind is BlockKind.SOURCE:
            return lambda _text: ()  # a search does not look at the feed's name and the date
        return self._typed or partial(highlights, self._search, title=block.kind is BlockKind.TITLE)

    def _selection(self, found: Range, colour: str, background: str) -> QTextEdit.ExtraSelection:
        cursor, look = QTextCursor(self._view.document()), QTextCharFormat()
        cursor.setPosition(found[0])
        cursor.setPosition(found[1], QTextCursor.MoveMode.KeepAnchor)
        look.setForeground(QColor(colour))
        look.setBackground(QColor(background))
        made = QTextEdit.ExtraSelection()
        made.cursor, made.format = cursor, look  # type: ignore[attr-defined, unused-ignore]
        return made
