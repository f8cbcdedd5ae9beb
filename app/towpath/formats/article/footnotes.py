"""Footnotes lead there and back, also where their author gave no way back."""

import re
from dataclasses import replace

from towpath.formats.article.blocks import Block, Span

WAY_BACK = "↩"

_NOTE_MARK = re.compile(r"[\[(]?(?:\d{1,3}|[a-z]|[*†‡§]{1,3})[\])]?")


def with_ways_back(blocks: list[Block]) -> tuple[Block, ...]:
    homes = {
        f"#{anchor}": index
        for index, block in enumerate(blocks)
        for span in block.spans
        for anchor in span.anchors
    }
    links = [
        (index, place, homes[span.link])
        for index, block in enumerate(blocks)
        for place, span in enumerate(block.spans)
        if span.link is not None and span.link in homes
    ]
    led_back_to = {there for here, _place, there in links if there < here}
    done: set[int] = set()
    blocks = list(blocks)
    for here, place, there in links:
        spans = list(blocks[here].spans)
        if there <= here or here in led_back_to or there in done:
            continue
        if _NOTE_MARK.fullmatch(spans[place].text.strip()):
            done.add(there)
            anchor = f"towpath-note-{there}"
            spans[place] = replace(spans[place], anchors=(*spans[place].anchors, anchor))
            blocks[here] = replace(blocks[here], spans=tuple(spans))
            way_back = (Span("\xa0"), Span(WAY_BACK, link=f"#{anchor}"))
            blocks[there] = replace(blocks[there], spans=blocks[there].spans + way_back)
    return tuple(blocks)
