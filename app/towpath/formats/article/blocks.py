"""An article as a flat list of blocks. The window lays these out, and never reads a feed's markup."""

from dataclasses import dataclass
from enum import Enum, Flag, auto
from typing import NamedTuple

from towpath.formats.formulas.formula import Formula

LINE_BREAK = "\u2028"


class InlineStyle(Flag):
    NONE = 0
    BOLD = auto()
    ITALIC = auto()
    UNDERLINED = auto()
    STRUCK = auto()
    CODE = auto()
    RAISED = auto()
    LOWERED = auto()
    SMALL = auto()
    HIGHLIGHTED = auto()


class BlockKind(Enum):
    SOURCE = auto()
    TITLE = auto()
    HEADING = auto()
    TEXT = auto()
    CODE = auto()
    IMAGE = auto()
    CAPTION = auto()
    EMBED = auto()
    RULE = auto()
    TABLE = auto()


class Indent(Enum):
    QUOTE = auto()
    LIST = auto()


@dataclass(frozen=True, slots=True)
class InlineImage:
    url: str
    alt: str = ""
    title: str = ""
    width: int | None = None
    height: int | None = None
    ornament: bool = False  # decoration, which gets no placeholder if it fails to load


@dataclass(frozen=True, slots=True)
class Span:
    text: str = ""
    styles: InlineStyle = InlineStyle.NONE
    link: str | None = None  # a URL, or "#" and an anchor
    image: InlineImage | None = None  # in place of text
    anchors: tuple[str, ...] = ()
    formula: Formula | None = None  # `text` is its readable form


@dataclass(frozen=True, slots=True)
class Marker:
    list_id: int
    style: str  # "" for bullets, else one of 1 a A i I
    number: int


@dataclass(frozen=True, slots=True)
class Cell:
    row: int
    column: int
    rows: int
    columns: int
    spans: tuple[Span, ...]
    header: bool = False
    align: str = ""


@dataclass(frozen=True, slots=True)
class Column:
    """What a column's width and alignment depend on, taken from the whole table."""

    word: str = ""  # the longest
    line: str = ""  # the longest
    code: bool = False
    numeric: bool = False


@dataclass(frozen=True, slots=True)
class Summary:
    details_id: int
    open: bool


@dataclass(frozen=True, slots=True)
class Footnote:
    link: str
    blocks: "tuple[Block, ...]"


class Syntax(Enum):
    KEYWORD = auto()
    NAME = auto()
    STRING = auto()
    CONSTANT = auto()
    COMMENT = auto()
    INSERTED = auto()
    DELETED = auto()


class Token(NamedTuple):
    """A part of a line of code, measured in UTF-16 units as Qt does."""

    start: int
    length: int
    syntax: Syntax


@dataclass(frozen=True, slots=True)
class Block:
    kind: BlockKind
    spans: tuple[Span, ...] = ()
    indents: tuple[Indent, ...] = ()  # outermost first
    rtl: bool = False
    level: int = 0  # of a heading
    marker: Marker | None = None  # on the first block of a list item
    cells: tuple[Cell, ...] = ()
    columns: tuple[Column, ...] = ()
    language: str = ""  # of code
    continues: bool = False  # it is a further piece of the code or table above
    details: tuple[int, ...] = ()  # the ids of the `details` elements that can hide it
    summary: Summary | None = None  # on the block that opens and closes a `details` element
    notes: tuple[Footnote, ...] = ()  # those that it refers to
    watch: bool = False  # it is the image of a video, and links to that

    @property
    def all_spans(self) -> tuple[Span, ...]:
        return self.spans + tuple(span for cell in self.cells for span in cell.spans)

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.all_spans)


@dataclass(frozen=True, slots=True)
class Article:
    blocks: tuple[Block, ...] = ()
    minutes: int = 0  # reading time; 0 for a few lines
    cut_short: bool = False
