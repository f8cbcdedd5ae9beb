"""The columns that hold what a story says. The tables `stories` and `versions` both have them."""

import json
from sqlite3 import Row
from typing import TYPE_CHECKING, Any

from towpath.formats.sites.video_pages import is_video_page
from towpath.logic.compression import decompress
from towpath.model.enclosures import Enclosure, Medium
from towpath.model.stories import StoryImage
from towpath.model.versions import Version
from towpath.store.db.columns import millis, moment

if TYPE_CHECKING:
    from towpath.logic.prepared_entries import PreparedEntry

_UNCONVERTED = (
    "title",
    "link",
    "author",
    "summary",
    "comments_link",
    "place_name",
    "external_link",
    "comment_count",
    "content_warning",
    "hidden_summary",
)
_CONVERTED = ("picture", "published", "updated", "categories", "enclosures", "images", "media", "previewed")
_NAMES = (*_UNCONVERTED, *_CONVERTED)
COLUMNS = ", ".join(_NAMES)
PLACEHOLDERS = ", ".join("?" * len(_NAMES))

_MEDIA_BITS = {Medium.AUDIO: 1, Medium.VIDEO: 2, None: 0}


def values(version: Version) -> tuple[object, ...]:
    """The version's values, in the order of `COLUMNS`."""
    enclosures = [(each.url, each.media_type, each.size, each.seconds) for each in version.enclosures]
    images = [(each.url, each.description, each.width, each.height) for each in version.images]
    media = {each.medium for each in version.enclosures}
    if is_video_page(version.link):
        media.add(Medium.VIDEO)
    return (
        *(getattr(version, name) for name in _UNCONVERTED),
        version.image,
        millis(version.published),
        millis(version.updated),
        json.dumps(version.categories, ensure_ascii=False) if version.categories else None,
        json.dumps(enclosures) if enclosures else None,
        json.dumps(images, ensure_ascii=False) if images else None,
        sum(_MEDIA_BITS[medium] for medium in media),
        version.previewed,
    )


def from_entry(entry: "PreparedEntry", html: str = "") -> Version:
    names = (*_UNCONVERTED, "image", "images", "updated", "categories", "enclosures")
    same = {name: getattr(entry, name) for name in names}
    return Version(**same, published=entry.date, html=html)


def from_row(row: Row) -> Version:
    """Read a row that has `COLUMNS` and a compressed `html`."""
    return Version(**fields_in(row), html=decompress(row["html"]))


def fields_in(row: Row) -> dict[str, Any]:
    """Read `COLUMNS` as the fields that a Story and a Version share."""
    return {name: row[name] for name in _UNCONVERTED} | {
        "image": row["picture"],
        "published": moment(row["published"]),
        "updated": moment(row["updated"]),
        "categories": tuple(json.loads(row["categories"] or "[]")),
        "enclosures": tuple(Enclosure(*fields) for fields in json.loads(row["enclosures"] or "[]")),
        "images": tuple(StoryImage(*fields) for fields in json.loads(row["images"] or "[]")),
        "previewed": bool(row["previewed"]),
    }
