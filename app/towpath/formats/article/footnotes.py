"""Adds a link from each footnote back to its reference, if the author gave none."""

import re
from dataclasses import replace

from towpath.formats.article.blocks import Block, Span

BACK_LINK = "↩"

_NOTE_LABEL = re.compile(r"[\[(]?(?:\d{1,3}|[a-z]|[*†‡§]{1,3})[\])]?")


def add_back_links(blocks: list[Block]) -> None:
    block_of = {
        f"#{anchor}": index
        for index, block in enumerate(blocks)
        for span in block.spans
        for anchor in span.anchors
    }
    links = [
        (index, position, block_of[span.link])
        for index, block in enumerate(blocks)
        for position, span in enumerate(block.spans)
        if span.link is not None and span.link in block_of
    ]
    linked_back_to = {target for origin, _place, target in links if target < origin}
    done: set[int] = set()
    for origin, position, target in links:
        spans = list(blocks[origin].spans)
        if target <= origin or origin in linked_back_to or target in done:
            continue
        if _NOTE_LABEL.fullmatch(spans[position].text.strip()):
            done.add(target)
            anchor = f"towpath-note-{target}"
            spans[position] = replace(spans[position], anchors=(*spans[position].anchors, anchor))
            blocks[origin] = replace(blocks[origin], spans=tuple(spans))
            back_link = (Span("\xa0"), Span(BACK_LINK, link=f"#{anchor}"))
            blocks[target] = replace(blocks[target], spans=blocks[target].spans + back_link)
