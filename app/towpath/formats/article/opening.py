"""The opening of an article: as much as is quick to lay out, however long the rest is."""

from collections.abc import Iterable
from dataclasses import replace

from towpath.formats.article.blocks import LINE_BREAK, Block, Span

# In characters of plain text. The costs follow both the work of layout and the height of the result.
_BUDGET = 4000
_BLOCK_COST, _LINE_COST, _SPAN_COST, _IMAGE_COST = 40, 40, 12, 100


def opening(blocks: Iterable[Block]) -> tuple[list[Block], bool]:
    """Return the first blocks, of which the last may be shortened, and whether anything was left out."""
    taken: list[Block] = []
    left = _BUDGET
    for block in blocks:
        if (cost := _cost(block)) > left:
            part = _shortened(block, left)
            return [*taken, part] if part.all_spans else taken, True
        taken.append(block)
        left -= cost
    return taken, False


def _cost(block: Block) -> int:
    return _BLOCK_COST * (1 + len(block.cells)) + sum(map(_span_cost, block.all_spans))


def _span_cost(span: Span) -> int:
    return (
        _IMAGE_COST if span.image else _SPAN_COST + len(span.text) + _LINE_COST * span.text.count(LINE_BREAK)
    )


def _shortened(block: Block, left: int) -> Block:
    cells = []
    for cell in block.cells:
        if (left := left - _BLOCK_COST) <= 0:
            break
        cells.append(replace(cell, spans=_first_spans(cell.spans, left)))
        left -= sum(map(_span_cost, cell.spans))
    return replace(block, spans=_first_spans(block.spans, left), cells=tuple(cells))


def _first_spans(spans: Iterable[Span], left: int) -> tuple[Span, ...]:
    taken = []
    for span in spans:
        if left <= 0:
            break
        lines = span.text[:left].split(LINE_BREAK)[: 1 + left // _LINE_COST]
        taken.append(replace(span, text=LINE_BREAK.join(lines)))
        left -= _span_cost(span)
    return tuple(taken)
