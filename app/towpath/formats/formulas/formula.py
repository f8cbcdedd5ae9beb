"""A formula, before and after typesetting. The window imports this without loading ziamath."""

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Drawing:
    """A typeset formula. Lengths are in ems."""

    svg: str = field(repr=False)  # only shapes, all in "currentColor"
    width: float
    ascent: float  # above the baseline
    descent: float


@dataclass(frozen=True, slots=True)
class Formula:
    markup: str  # TeX without its delimiters, or MathML
    is_tex: bool
    display: bool  # set on a line of its own
    source: str  # shown if it cannot be typeset
    drawing: Drawing | None = None
