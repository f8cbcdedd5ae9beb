"""Connects footnotes with their references, in both directions."""

import re
from dataclasses import replace

from towpath.formats.article.blocks import Block, BlockKind, Footnote, Span

BACK_LINK = "↩"

_NOTE_LABEL = re.compile(r"[\[(]?(?:\d{1,3}|[a-z]|[*†‡§]{1,3})[\])]?")
_LONGEST_NOTE = 12  # blocks


def attach_footnotes(blocks: list[Block]) -> None:
    """Give each block the text of the footnotes that it refers to, so that they can open in place."""
    block_of = _block_of_anchors(blocks)
    notes: dict[int, tuple[Block, ...]] = {}  # by the index where each starts
    for index, block in enumerate(blocks):
        links = dict.fromkeys(span.link for span in block.all_spans if span.link and _is_reference(span))
        found = []
        for link in links:
            start = block_of.get(link, -1)
            if start > index and blocks[start].kind is not BlockKind.HEADING:
                if start not in notes:
                    notes[start] = _note_at(blocks, start, block_of)
                found += [Footnote(link, notes[start])] * bool(notes[start])
        if found:
            blocks[index] = replace(block, notes=tuple(found))


def _is_reference(span: Span) -> bool:
    return bool(_NOTE_LABEL.fullmatch(span.text.strip()))


def _block_of_anchors(blocks: list[Block]) -> dict[str, int]:
    return {
        f"#{anchor}": index
        for index, block in enumerate(blocks)
        for span in block.spans
        for anchor in span.anchors
    }


def _note_at(blocks: list[Block], start: int, block_of: dict[str, int]) -> tuple[Block, ...]:
    """Return the blocks of the note that starts here, without its anchors and its links back."""
    first, depth = blocks[start], len(blocks[start].indents)
    note = [first]
    for block in blocks[start + 1 : start + _LONGEST_NOTE]:
        in_same_item = len(block.indents) > depth or (len(block.indents) == depth and not block.marker)
        follows_label = len(note) == 1 and _NOTE_LABEL.fullmatch(first.text.strip(" .:"))
        if not ((first.marker and in_same_item) or follows_label):
            break
        note.append(block)

    def leads_back(span: Span) -> bool:
        is_word = not _is_reference(span) and any(letter.isalpha() for letter in span.text)
        return block_of.get(span.link or "", start) < start and not is_word

    shown = []
    for block in note:
        spans = tuple(replace(span, anchors=()) for span in block.spans if not leads_back(span))
        marker = None if block is first else block.marker
        if block.cells or any(span.image or span.text.strip(" .:\xa0") for span in spans):
            shown.append(
                replace(block, spans=spans, indents=block.indents[depth:], marker=marker, summary=None)
            )
    return tuple(shown)


def add_back_links(blocks: list[Block]) -> None:
    """Add a link from each footnote back to its reference, if the author gave none."""
    block_of = _block_of_anchors(blocks)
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
        if _is_reference(spans[position]):
            done.add(target)
            anchor = f"towpath-note-{target}"
            spans[position] = replace(spans[position], anchors=(*spans[position].anchors, anchor))
            blocks[origin] = replace(blocks[origin], spans=tuple(spans))
            back_link = (Span("\xa0"), Span(BACK_LINK, link=f"#{anchor}"))
            blocks[target] = replace(blocks[target], spans=blocks[target].spans + back_link)
