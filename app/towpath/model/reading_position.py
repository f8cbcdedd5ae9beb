"""How far an article has been read."""

from typing import NamedTuple


class ReadingPosition(NamedTuple):
    """The first text on screen. It stays the same text at any size and width."""

    block: int  # its index among the article's blocks
    offset: int  # characters into that block
    below_top: int  # pixels from the top of the pane to its line
