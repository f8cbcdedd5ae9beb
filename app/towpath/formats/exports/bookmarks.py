"""Exports starred stories as a browser's bookmarks or as a JSON Feed."""

import json
from collections.abc import Sequence
from datetime import datetime
from html import escape
from typing import Any

from towpath.formats.text import shorten
from towpath.formats.urls import split_credentials
from towpath.model.stories import Starred, Story
from towpath.model.translation import _


def write_bookmarks(stories: Sequence[Story]) -> bytes:
    """The Netscape format, which browsers and bookmarking services import. Each story needs a link."""
    title = escape(_("Starred in Towpath"))
    lines = [
        "<!DOCTYPE NETSCAPE-Bookmark-file-1>",
        '<META HTTP-EQUIV="Content-Type" CONTENT="text/html; charset=UTF-8">',
        f"<TITLE>{title}</TITLE>",
        f"<H1>{title}</H1>",
        "<DL><p>",
        f"    <DT><H3>{title}</H3>",
        "    <DL><p>",
    ]
    for story in stories:
        link = _without_password(story.link) or ""
        name = escape(story.title or shorten(story.summary_line, 100) or link)
        added = max(0, int((story.published or story.arrived).timestamp()))
        tags = escape(",".join(tag.replace(",", " ") for tag in story.categories))
        lines.append(f'        <DT><A HREF="{escape(link)}" ADD_DATE="{added}" TAGS="{tags}">{name}</A>')
        if story.summary:
            lines.append(f"        <DD>{escape(story.summary_line)}")
    return "\n".join([*lines, "    </DL><p>", "</DL><p>", ""]).encode()


def write_json_feed(starred: Sequence[Starred]) -> bytes:
    feed = {
        "version": "https://jsonfeed.org/version/1.1",
        "title": _("Starred in Towpath"),
        "items": [_item(each) for each in starred],
    }
    return (json.dumps(feed, ensure_ascii=False, indent=2) + "\n").encode()


def _item(starred: Starred) -> dict[str, Any]:
    story = starred.story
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
        "content_html": starred.full_text.html if starred.full_text else starred.html,
        "_towpath": _non_empty(
            feed_title=story.feed_title,
            feed_url=story.feed_url,
            feed_html=starred.full_text and starred.html,
            comments_url=_without_password(story.comments_link),
        ),
    }


def _non_empty(**values: object) -> dict[str, object]:
    return {name: value for name, value in values.items() if value}


def _without_password(url: str | None) -> str | None:
    return url and split_credentials(url)[0]


def _time(moment: datetime | None) -> str | None:
    return moment.isoformat(timespec="seconds").replace("+00:00", "Z") if moment else None
