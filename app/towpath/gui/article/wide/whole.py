"""A whole code listing or table. A long one is laid out in pieces, which scroll sideways together."""

from dataclasses import dataclass, field
from functools import cached_property

from towpath.formats.article.blocks import LINE_BREAK, Block, BlockKind
from towpath.gui.article.wide.code import CodeLines
from towpath.gui.article.wide.tables import Table


@dataclass(eq=False)
class WideBlock:
    first: int  # the index of its first piece among the document's blocks
    blocks: list[Block]
    pieces: list[CodeLines | Table] = field(default_factory=list)  # those laid out so far
    scrolled: int = 0  # in pixels, from the side where its text starts
    widest_line: float = 0  # of the code that has been on screen

    @property
    def is_code(self) -> bool:
        return self.blocks[0].kind is BlockKind.CODE

    @property
    def source(self) -> str:
        """The code as the author wrote it."""
        return "".join(block.text for block in self.blocks).replace(LINE_BREAK, "\n")

    @cached_property
    def piece_texts(self) -> list[str]:
        """The code of each piece, in the lines that are laid out."""
        return [block.text.removesuffix(LINE_BREAK).replace(LINE_BREAK, "\n") for block in self.blocks]

    def first_line_of(self, piece: int) -> int:
        return sum(text.count("\n") + 1 for text in self.piece_texts[:piece])
