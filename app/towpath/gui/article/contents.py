"""What is set for a story: its source and title, its body, and what the feed gave outside the body."""

from dataclasses import replace
from datetime import datetime
from gettext import gettext as _

from towpath.formats.article.blocks import Article, Block, BlockKind, InlineImage, InlineStyle, Span
from towpath.formats.text import shorten
from towpath.formats.text_direction import reads_right_to_left
from towpath.formats.urls import site_name
from towpath.gui.widgets.formatting import date_and_time
from towpath.logic.link_only import says_nothing
from towpath.model.enclosures import Enclosure
from towpath.model.stories import Story

_COVER_WIDTH = 220
_SHORTEST_JOKE = 6  # words


def files_of(story: Story) -> list[Enclosure]:
    """The enclosures that get a row. Pictures are simply shown."""
    return [each for each in story.enclosures if not _is_picture(each)]


def heading(story: Story, minutes: int, now: datetime) -> list[Block]:
    author = None if (story.author or "") in story.feed_title else story.author
    details = [
        author and shorten(author, 60),
        story.published and date_and_time(story.published, now),
        story.place_name and shorten(story.place_name, 60),
        minutes and _("{minutes} min read").format(minutes=minutes),
    ]
    # Isolated, so that a right-to-left name does not carry off the figures beside it.
    rest = "".join(f"\xa0· \u2068{_unbroken(detail)}\u2069" for detail in details if detail)
    source = Block(
        BlockKind.SOURCE, (Span(f"\u2068{shorten(story.feed_title, 80)}\u2069", InlineStyle.BOLD), Span(rest))
    )
    return [source, _words(BlockKind.TITLE, story.title)] if story.title else [source]


def body(story: Story, article: Article) -> list[Block]:
    blocks = list(article.blocks)
    if blocks and blocks[0].kind is BlockKind.HEADING and blocks[0].text == story.title:
        del blocks[0]
    has_picture = any(block.kind is BlockKind.PICTURE for block in blocks)
    text = " ".join(block.text for block in blocks[:8])
    if not has_picture and len(blocks) < 8 and says_nothing(text, story.title):
        blocks = _in_place_of_text(story) + blocks
    comic = blocks[0].spans[0].picture if has_picture and len(blocks) == 1 else None
    if comic and len(comic.title.split()) >= _SHORTEST_JOKE:  # where web comics keep their last line
        blocks.append(_words(BlockKind.CAPTION, comic.title))
    if not has_picture:
        blocks = _with_own_pictures(story, blocks)
    if article.cut_short:
        notice = _words(BlockKind.CAPTION, _("This story is too long to show in full."))
        blocks += [Block(BlockKind.RULE), notice, *_link_to_page(story)]
    return blocks


def _in_place_of_text(story: Story) -> list[Block]:
    summary = [] if says_nothing(story.summary, story.title) else [_words(BlockKind.TEXT, story.summary)]
    if story.enclosures:
        return summary
    return summary + _link_to_page(story) or [
        _words(BlockKind.CAPTION, _("The feed gives no text for this story."))
    ]


def _link_to_page(story: Story) -> list[Block]:
    if story.link is None:
        return []
    return [
        Block(
            BlockKind.TEXT,
            (Span(_("Read it at {site}").format(site=site_name(story.link)), link=story.link),),
        )
    ]


def _with_own_pictures(story: Story, blocks: list[Block]) -> list[Block]:
    shown = {span.picture.url for block in blocks for span in block.all_spans if span.picture}
    attached = [each.url for each in story.enclosures if _is_picture(each)]
    urls = [url for url in dict.fromkeys(attached or [story.picture or ""]) if url and url not in shown]
    is_cover = any((each.media_type or "").startswith("audio") for each in story.enclosures)
    pictures = [InlineImage(url, ornament=not attached) for url in urls]
    if is_cover:
        pictures = [replace(each, width=_COVER_WIDTH, height=_COVER_WIDTH) for each in pictures]
    made = [Block(BlockKind.PICTURE, (Span(picture=picture),)) for picture in pictures]
    # A short post's pictures follow its words, as on its own site.
    return made[:1] + blocks + made[1:] if story.title else blocks + made


def _words(kind: BlockKind, text: str) -> Block:
    return Block(kind, (Span(text),), rtl=bool(reads_right_to_left(text)))


def _unbroken(detail: str) -> str:
    return detail.replace(" ", "\xa0") if len(detail) < 24 else detail


def _is_picture(enclosure: Enclosure) -> bool:
    return (enclosure.media_type or "").startswith("image/")
