"""Decides which blocks are shown, as the reader opens details, footnotes and a content warning."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from towpath.formats.article.blocks import Block, BlockKind, Indent, InlineStyle, Span, Summary
from towpath.formats.text_direction import reads_right_to_left
from towpath.model.translation import _

TOGGLE = "#towpath-toggle"  # the link that opens or closes the details of a summary
_WARNING = -1  # the id of the details that a content warning makes of the whole body


class Outline:
    """`blocks` holds the whole article. `shown` holds what is laid out, and `origins` where each came from.

    The origin of an open footnote is the block that refers to it.
    """

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.shown: list[Block] = []
        self.origins: list[int] = []
        self._body_start = 0
        self._open: dict[int, bool] = {}  # by the id of the details
        self._open_notes: set[tuple[int, str]] = set()  # the referring block's index, and its link

    def fill(self, heading: Sequence[Block], body: Sequence[Block], warning: str | None) -> None:
        """Set the blocks. Whatever the reader has opened stays open."""
        self.blocks = [*heading, *([_warning(warning)] if warning else []), *body]
        self._body_start = len(self.blocks) - len(body)
        stated = {block.summary.details_id: block.summary.open for block in self.blocks if block.summary}
        self._open = {each: self._open.get(each, is_open) for each, is_open in stated.items()}
        self._arrange()

    @property
    def readable(self) -> int:
        """The number of blocks that no content warning hides."""
        return len(self.blocks) if self._open.get(_WARNING, True) else self._body_start

    def toggle(self, index: int, link: str) -> bool:
        """Open or close what `link` in `blocks[index]` stands for. Return False for an ordinary link."""
        block = self.blocks[index]
        if block.summary and link == TOGGLE:
            self._open[block.summary.details_id] ^= True
        elif any(note.link == link for note in block.notes):
            self._open_notes ^= {(index, link)}
        else:
            return False
        self._arrange()
        return True

    def reveal(self, indexes: Iterable[int]) -> bool:
        """Open the details around these of `blocks`. Return whether any was closed."""
        if closed := [each for index in indexes for each in self._closed_around(self.blocks[index])]:
            self._open |= dict.fromkeys(closed, True)
            self._arrange()
        return bool(closed)

    def index_of_anchor(self, anchor: str) -> int | None:
        blocks = enumerate(self.blocks[: self.readable])
        return next((n for n, block in blocks if any(anchor in s.anchors for s in block.all_spans)), None)

    def _closed_around(self, block: Block) -> list[int]:
        return [each for each in block.details if not self._open.get(each, True)]

    def _arrange(self) -> None:
        self.shown, self.origins = [], []
        for index, block in enumerate(self.blocks[: self.readable]):
            if block.details and self._closed_around(block):
                continue
            added = [self._as_toggle(block, block.summary) if block.summary else block]
            for note in block.notes:
                if (index, note.link) in self._open_notes:
                    indents = (*block.indents, Indent.QUOTE)
                    added += [replace(each, indents=indents + each.indents) for each in note.blocks]
            self.shown += added
            self.origins += [index] * len(added)

    def _as_toggle(self, block: Block, summary: Summary) -> Block:
        spans = tuple(replace(span, link=span.link or TOGGLE) for span in block.spans)
        return replace(block, spans=spans, summary=replace(summary, open=self._open[summary.details_id]))


def _warning(warning: str) -> Block:
    spans = (Span(_("Content warning:"), InlineStyle.BOLD), Span(f" {warning}"))
    rtl = bool(reads_right_to_left(warning))
    return Block(BlockKind.TEXT, spans, rtl=rtl, summary=Summary(_WARNING, open=False))
