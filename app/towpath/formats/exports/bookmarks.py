"""Exports kept stories as a browser's bookmarks or as a JSON Feed, one story at a time."""

import json
from collections.abc import Iterable, Iterator
from datetime import datetime
from html import escape
from typing import Any

from towpath.formats.text import shorten
from towpath.formats.urls import split_credentials
from towpath.model.stories import KeptStory
from towpath.model.translation import _


def write_bookmarks(stories: Iterable[KeptStory]) -> Iterator[bytes]:
    """The Netscape format, which browsers and bookmarking services import. Each story needs a link.

    Other programs read TAGS and the description. Towpath reads DATA-TOWPATH, which loses nothing.
    """
    title = escape(_("Kept in Towpath"))
    yield (
        "<!DOCTYPE NETSCAPE-Bookmark-file-1>\n"
        '<META HTTP-EQUIV="Content-Type" CONTENT="text/html; charset=UTF-8">\n'
        f"<TITLE>{title}</TITLE>\n<H1>{title}</H1>\n"
        f"<DL><p>\n    <DT><H3>{title}</H3>\n    <DL><p>\n"
    ).encode()
    for kept in stories:
        yield _bookmark(kept).encode()
    yield b"    </DL><p>\n</DL><p>\n"


def write_json_feed(stories: Iterable[KeptStory]) -> Iterator[bytes]:
    title = json.dumps(_("Kept in Towpath"), ensure_ascii=False)
    yield f'{{\n  "version": "https://jsonfeed.org/version/1.1",\n  "title": {title},\n  "items": ['.encode()
    for number, kept in enumerate(stories):
        item = ("," if number else "") + "\n" + json.dumps(_item(kept), ensure_ascii=False, indent=2)
        yield item.replace("\n", "\n    ").encode()
    yield b"\n  ]\n}\n"


def _bookmark(kept: KeptStory) -> str:
    story = kept.story
    link = _without_password(story.link) or ""
    name = escape(story.title or shorten(story.summary_line, 100) or link)
    added = max(0, int((story.starred_at or story.published or story.arrived).timestamp()))
    distinct = dict.fromkeys(story.labels + story.categories)
    tags = escape(",".join(tag.replace(",", " ") for tag in distinct))
    own = json.dumps(_own_fields(kept) | _non_empty(date_published=_time(story.published)))
    attributes = f'HREF="{escape(link)}" ADD_DATE="{added}" TAGS="{tags}" DATA-TOWPATH="{escape(own)}"'
    line = f"        <DT><A {attributes}>{name}</A>\n"
    description = story.note or story.summary_line
    return f"{line}        <DD>{escape(description)}\n" if description else line


def _item(kept: KeptStory) -> dict[str, Any]:
    story = kept.story
    attachments = [
        _non_empty(
            url=_without_password(each.url),
            mime_type=each.media_type or "application/octet-stream",
            size_in_bytes=each.size,
            duration_in_seconds=each.seconds,
        )
        for each in story.enclosures
    ]
    return {
        **_non_empty(
            id=str(story.id),
            url=_without_password(story.link),
            title=story.title,
            summary=story.summary,
            image=_without_password(story.image),
            date_published=_time(story.published),
            date_modified=_time(story.updated),
            authors=story.author and [{"name": story.author}],
            tags=story.categories,
            attachments=attachments,
        ),
        "content_html": kept.full_text.html if kept.full_text else kept.html,
        "_towpath": _own_fields(kept)
        | _non_empty(
            feed_url=story.feed_url,
            site_url=_without_password(kept.site_url),
            feed_html=kept.full_text and kept.html,
            comments_url=_without_password(story.comments_link),
        ),
    }


def _own_fields(kept: KeptStory) -> dict[str, object]:
    story = kept.story
    return {"starred": story.starred, "seen": story.seen} | _non_empty(
        starred_at=_time(story.starred_at, "milliseconds"),
        labels=story.labels,
        note=story.note,
        guid=kept.guid,
        feed_title=story.feed_title,
    )


def _non_empty(**values: object) -> dict[str, object]:
    return {name: value for name, value in values.items() if value}


def _without_password(url: str | None) -> str | None:
    return url and split_credentials(url)[0]


def _time(moment: datetime | None, precision: str = "seconds") -> str | None:
    return moment.isoformat(timespec=precision).replace("+00:00", "Z") if moment else None
