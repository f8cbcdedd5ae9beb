"""Typesetting the formulas of an article, in a worker."""

import logging
from dataclasses import replace

from towpath.formats.article.blocks import Article, Block, InlineStyle, Span
from towpath.formats.formulas.formula import Drawing, Formula
from towpath.library.media import jobs
from towpath.library.media.worker_pool import MediaWorkers
from towpath.model.errors import TowpathError

log = logging.getLogger(__name__)

_Drawings = dict[Formula, Drawing | None]


async def typeset(workers: MediaWorkers, article: Article) -> Article:
    """Return the article with its formulas drawn, or the same article if it has none."""
    formulas = [span.formula for block in article.blocks for span in block.all_spans if span.formula]
    if not formulas:
        return article
    try:
        drawings = await workers.run(jobs.typeset_all, formulas)
    except TowpathError as error:
        log.info("The formulas of an article cannot be typeset: %s", error)
        drawings = {}
    return replace(article, blocks=tuple(_block(block, drawings) for block in article.blocks))


def _block(block: Block, drawings: _Drawings) -> Block:
    if block.notes:
        notes = (replace(n, blocks=tuple(_block(each, drawings) for each in n.blocks)) for n in block.notes)
        block = replace(block, notes=tuple(notes))
    if not any(span.formula for span in block.all_spans):
        return block
    cells = tuple(replace(cell, spans=_spans(cell.spans, drawings)) for cell in block.cells)
    return replace(block, spans=_spans(block.spans, drawings), cells=cells)


def _spans(spans: tuple[Span, ...], drawings: _Drawings) -> tuple[Span, ...]:
    return tuple(
        _span(span, span.formula, drawings.get(span.formula)) if span.formula else span for span in spans
    )


def _span(span: Span, formula: Formula, drawing: Drawing | None) -> Span:
    if drawing:
        return replace(span, formula=replace(formula, drawing=drawing))
    styles = span.styles | InlineStyle.CODE if formula.is_tex else span.styles
    return replace(span, text=formula.source, styles=styles, formula=None)
