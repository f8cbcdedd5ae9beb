"""Gives an entry its body, summary and images, in the same way for every format."""

from collections.abc import Iterable
from dataclasses import replace
from html import escape, unescape

from towpath.formats.feeds.entries import count_in
from towpath.formats.feeds.media import without_size
from towpath.formats.html.elements import parse_fragment
from towpath.formats.html.generators import (
    AGGREGATOR_FOOTERS,
    CONTENT_WARNING,
    CONTENT_WARNING_LABEL,
    MASTODON_POST,
)
from towpath.formats.html.sanitise import Body, Prose, balanced, clean_body, summarise
from towpath.formats.html.summary import summary_of
from towpath.formats.text import shorten
from towpath.formats.urls import absolute
from towpath.model.documents import Entry
from towpath.model.stories import StoryImage

MOST_CARD_IMAGES = 8
_LONGEST_DESCRIPTION = 300
_FOOTER_LENGTH = 3000


def with_body(
    entry: Entry, bodies: Iterable[Prose], summary: Prose | None, *, is_sensitive: bool = False
) -> Entry:
    """Add the first non-empty one of `bodies`, and what a card shows of it.

    `entry.images` are the attached ones. If they are sensitive, only the article shows them.
    """
    keep_lines = not entry.title
    body, source = Body(), None
    for source in bodies:
        body = clean_body(source, entry.link, keep_lines=keep_lines)
        if body.html:
            break
    words, images = body.summary, body.images
    if summary and not (source and source.text == summary.text):
        words = summarise(summary, keep_lines=keep_lines) or words
        if not images and "<img" in summary.text:
            images = clean_body(summary).images
    attached = [image for image in entry.images if _file_name(image.url) not in body.html]
    if images:  # the lead image is then a cover, or one of the body's at another URL
        attached = [image for image in attached if len(entry.images) > 1 or keep_lines]
    images = (*images, *attached)[:MOST_CARD_IMAGES]
    entry = replace(
        entry,
        content_html=body.html,
        summary=words,
        image=entry.image or next((image.url for image in images), None),
        images=tuple(
            each._replace(description=shorten(each.description, _LONGEST_DESCRIPTION)) for each in images
        ),
    )
    entry = _behind_warning(_without_aggregator_footer(entry))
    if is_sensitive and not entry.content_warning:
        entry = replace(entry, image=None, images=())
    # The article shows a lone lead image by itself, but it would not know a description.
    is_lone_lead = len(attached) == 1 and entry.image and not (attached[0].description or body.images)
    if attached and not is_lone_lead:
        entry = replace(entry, content_html=_with_figures(entry, attached, leads=not body.images))
    return replace(entry, external_link=None) if entry.external_link == entry.link else entry


def _file_name(url: str) -> str:
    """Return the end of an image's URL, to find it in a body. A short name needs its folder too."""
    *_start, folder, name = escape(without_size(url)).split("/")
    return f"/{name}" if len(name) > 8 else f"/{folder}/{name}"


def _with_figures(entry: Entry, images: list[StoryImage], *, leads: bool) -> str:
    """A story's first image goes above its text. A post without a title has them all below."""
    figures = [_figure(image, is_captioned=bool(entry.title)) for image in images]
    above = 1 if entry.title and leads else 0
    return "".join([*figures[:above], entry.content_html, *figures[above:]])


def _figure(image: StoryImage, *, is_captioned: bool) -> str:
    description = escape(image.description)
    size = f' width="{image.width}" height="{image.height}"' if image.width and image.height else ""
    caption = f"<figcaption>{description}</figcaption>" if description and is_captioned else ""
    return f'<figure><img src="{escape(image.url)}" alt="{description}"{size}>{caption}</figure>'


def _without_aggregator_footer(entry: Entry) -> Entry:
    """Move the links of "[link] [comments]" and the like to the entry's fields, and drop those words."""
    html = entry.content_html
    start = max(0, len(html) - _FOOTER_LENGTH)
    for pattern in AGGREGATOR_FOOTERS if "comment" in html[start:].lower() else ():
        if found := pattern.search(html, start):
            parts = found.groupdict()
            link, comments = (absolute("", unescape(parts.get(name) or "")) for name in ("link", "comments"))
            is_own_summary = entry.summary != _summary(html, entry)
            rest = balanced(html[: found.start()] + html[found.end() :])
            words = _summary(rest, entry)
            return replace(
                entry,
                content_html=rest if words or "<img" in rest or "<a " in rest else "",
                summary=entry.summary if is_own_summary else words,
                external_link=entry.external_link or link,
                comments_link=entry.comments_link or comments,
                comment_count=entry.comment_count or count_in(parts.get("count")),
            )
    return entry


def _behind_warning(entry: Entry) -> Entry:
    found = CONTENT_WARNING.match(entry.content_html)
    if found is None:
        return entry
    is_from_mastodon = not entry.title and MASTODON_POST.search(entry.link or "")
    if not (is_from_mastodon or CONTENT_WARNING_LABEL.fullmatch(found["label"])):
        return entry
    whole = summary_of(parse_fragment(found[0]))
    return replace(
        entry,
        content_warning=summary_of(parse_fragment(found["reason"])) or whole,
        summary=whole,
        hidden_summary=_summary(entry.content_html[found.end() :], entry),
        image=None,
    )


def _summary(sanitised: str, entry: Entry) -> str:
    return summary_of(parse_fragment(sanitised), keep_lines=not entry.title)
