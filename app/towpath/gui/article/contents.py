"""Builds the blocks shown for a story: its heading, its body, and images given outside the body."""

from datetime import datetime

from towpath.formats.article.blocks import Article, Block, BlockKind, InlineImage, InlineStyle, Span
from towpath.formats.article.videos import with_watch_buttons
from towpath.formats.text import shorten
from towpath.formats.text_direction import reads_right_to_left
from towpath.formats.urls import site_name
from towpath.gui.widgets.formatting import date_and_time
from towpath.logic.link_only_stories import is_link_only
from towpath.model.enclosures import Enclosure
from towpath.model.stories import Story
from towpath.model.translation import _

_COVER_WIDTH = 220
_SHORTEST_PUNCHLINE = 6  # words


def files_of(story: Story) -> list[Enclosure]:
    """Return the enclosures that get a download row. Images are shown in the text instead."""
    return [each for each in story.enclosures if not _is_image(each)]


def heading(story: Story, minutes: int, now: datetime) -> list[Block]:
    author = None if (story.author or "") in story.feed_title else story.author
    details = [
        author and shorten(author, 60),
        story.published and date_and_time(story.published, now),
        story.place_name and shorten(story.place_name, 60),
        minutes and _("{minutes} min read").format(minutes=minutes),
    ]
    # Bidi isolates stop a right-to-left name from reordering the numbers beside it.
    rest = "".join(f"\xa0· \u2068{_non_breaking(detail)}\u2069" for detail in details if detail)
    source = Block(
        BlockKind.SOURCE, (Span(f"\u2068{shorten(story.feed_title, 80)}\u2069", InlineStyle.BOLD), Span(rest))
    )
    return [source, _text_block(BlockKind.TITLE, story.title)] if story.title else [source]


def body(story: Story, article: Article) -> list[Block]:
    blocks = list(article.blocks)
    if blocks and blocks[0].kind is BlockKind.HEADING and blocks[0].text == story.title:
        del blocks[0]
    if story.content_warning and _opens_with_warning(blocks, story.content_warning):
        del blocks[:2]
    has_image = any(block.kind is BlockKind.IMAGE for block in blocks)
    text = " ".join(block.text for block in blocks[:8])
    if not has_image and len(blocks) < 8 and is_link_only(text, story.title):
        blocks = _in_place_of_text(story) + blocks
    comic = blocks[0].spans[0].image if has_image and len(blocks) == 1 else None
    if comic and len(comic.title.split()) >= _SHORTEST_PUNCHLINE:  # web comics put a punchline in the title
        blocks.append(_text_block(BlockKind.CAPTION, comic.title))
    if not has_image:
        blocks = _with_own_images(story, blocks)
    if article.cut_short:
        notice = _text_block(BlockKind.CAPTION, _("This story is too long to show in full."))
        blocks += [Block(BlockKind.RULE), notice, *_link_to_page(story)]
    return with_watch_buttons(story, _link_to_subject(story) + blocks)


def _opens_with_warning(blocks: list[Block], warning: str) -> bool:
    """Whether the body repeats its content warning above a rule, as Mastodon's do."""
    return len(blocks) > 2 and blocks[1].kind is BlockKind.RULE and blocks[0].text.endswith(warning)


def _link_to_subject(story: Story) -> list[Block]:
    """Return a card for the page that a link post is about."""
    if not (link := story.external_link):
        return []
    return [Block(BlockKind.EMBED, (Span(site_name(link), link=link),))]


def _in_place_of_text(story: Story) -> list[Block]:
    """Return what to show for a story with no body: its summary, a link, or a note."""
    text = (story.hidden_summary or "") if story.content_warning else story.summary
    summary = [] if is_link_only(text, story.title) else [_text_block(BlockKind.TEXT, text)]
    if story.enclosures:
        return summary
    return summary + _link_to_page(story) or [
        _text_block(BlockKind.CAPTION, _("The feed gives no text for this story."))
    ]


def _link_to_page(story: Story) -> list[Block]:
    if story.link is None:
        return []
    text = _("Read it at {site}").format(site=site_name(story.link))
    return [Block(BlockKind.TEXT, (Span(text, link=story.link),))]


def _with_own_images(story: Story, blocks: list[Block]) -> list[Block]:
    shown = {span.image.url for block in blocks for span in block.all_spans if span.image}
    attached = [each.url for each in story.enclosures if _is_image(each)]
    urls = [url for url in dict.fromkeys(attached or [story.image or ""]) if url and url not in shown]
    is_cover = any((each.media_type or "").startswith("audio") for each in story.enclosures)
    side = _COVER_WIDTH if is_cover else None
    images = [InlineImage(url, width=side, height=side, ornament=not attached) for url in urls]
    figures = [Block(BlockKind.IMAGE, (Span(image=image),)) for image in images]
    # An untitled post has its images after its text, as on microblogging sites.
    return figures[:1] + blocks + figures[1:] if story.title else blocks + figures


def _text_block(kind: BlockKind, text: str) -> Block:
    return Block(kind, (Span(text),), rtl=bool(reads_right_to_left(text)))


def _non_breaking(detail: str) -> str:
    return detail.replace(" ", "\xa0") if len(detail) < 24 else detail


def _is_image(enclosure: Enclosure) -> bool:
    return (enclosure.media_type or "").startswith("image/")
