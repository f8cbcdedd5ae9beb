"""The columns that hold what a story says. The tables `stories` and `versions` both have them."""

import json
from sqlite3 import Row
from typing import TYPE_CHECKING

from towpath.formats.sites.video_pages import is_video_page
from towpath.logic.compression import decompress
from towpath.model.enclosures import Enclosure, Medium
from towpath.model.versions import Version
from towpath.store.db.columns import millis, moment

if TYPE_CHECKING:  # this module is loaded before the first frame, and the parsing side is not
    from towpath.logic.prepared_entries import PreparedEntry

_NAMES = (
    "published",
    "updated",
    "title",
    "link",
    "author",
    "summary",
    "categories",
    "enclosures",
    "media",
    "comments_link",
    "picture",
    "place_name",
    "previewed",
)
COLUMNS = ", ".join(_NAMES)
PLACEHOLDERS = ", ".join("?" * len(_NAMES))

_MEDIA_BITS = {Medium.AUDIO: 1, Medium.VIDEO: 2, None: 0}


def values(version: Version) -> tuple[object, ...]:
    """The version's values, in the order of `COLUMNS`."""
    enclosures = [(each.url, each.media_type, each.size, each.seconds) for each in version.enclosures]
    media = {each.medium for each in version.enclosures}
    if is_video_page(version.link):
        media.add(Medium.VIDEO)
    return (
        millis(version.published),
        millis(version.updated),
        version.title,
        version.link,
        version.author,
        version.summary,
        json.dumps(version.categories, ensure_ascii=False) if version.categories else None,
        json.dumps(enclosures) if enclosures else None,
        sum(_MEDIA_BITS[medium] for medium in media),
        version.comments_link,
        version.picture,
        version.place_name,
        version.previewed,
    )


def from_entry(entry: "PreparedEntry", html: str = "") -> Version:
    return Version(
        published=entry.date,
        updated=entry.updated,
        title=entry.title,
        link=entry.link,
        author=entry.author,
        summary=entry.summary,
        categories=entry.categories,
        enclosures=entry.enclosures,
        comments_link=entry.comments_link,
        picture=entry.picture,
        place_name=entry.place_name,
        html=html,
    )


def from_row(row: Row) -> Version:
    """Read a row that has `COLUMNS` and a compressed `html`."""
    return Version(
        published=moment(row["published"]),
        updated=moment(row["updated"]),
        title=row["title"],
        link=row["link"],
        author=row["author"],
        summary=row["summary"],
        categories=tuple(json.loads(row["categories"] or "[]")),
        enclosures=tuple(Enclosure(*fields) for fields in json.loads(row["enclosures"] or "[]")),
        comments_link=row["comments_link"],
        picture=row["picture"],
        place_name=row["place_name"],
        previewed=bool(row["previewed"]),
        html=decompress(row["html"]),
    )
