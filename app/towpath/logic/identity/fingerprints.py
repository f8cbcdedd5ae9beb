"""The hashes by which an entry is recognised. They are stored, so none may change its definition."""

import json
import re
from hashlib import sha256
from typing import TYPE_CHECKING, NamedTuple

from towpath.logic.identity.canonical_links import without_volatile_parts
from towpath.model import parser_version
from towpath.model.stories import to_millis

if TYPE_CHECKING:
    from towpath.model.documents import Entry

_SCHEME = re.compile(r"^https?://(?:www\.)?", re.IGNORECASE)
_ORIGIN = re.compile(r'https?://[^/"\s]*')
_TAG = re.compile(r"<[^>]*>")
_URL = re.compile(r"https?://\S+")
_IMAGE = re.compile(r'<img [^>]*?\bsrc="([^"]*)"')
_MEDIA_FILE = re.compile(r"[^?#]*\.(?:mp[34]|m4[abv]|aac|og[agv]|opus|webm|mov|jpe?g|png|gif|webp)(?=[?#])")
_CAPTION_LENGTH = 200


class Fingerprint(NamedTuple):
    """Hashes of an entry's parts, None where it has no such part. They stay when the story is pruned.

    A story from storage format 1 has only the first five, and perhaps `markup`, until it is parsed again.
    """

    guid: int | None
    link: int | None
    title: int | None
    date: int | None
    body: int | None  # the cleaned HTML and the enclosures
    stable_guid: int | None = None  # without tracking parameters, session ids and tokens
    stable_link: int | None = None
    text: int | None = None  # the body without its tags
    media: int | None = None  # the enclosures, or the images where the text is only a caption
    markup: int | None = None  # the entry as the publisher wrote it
    parser: int = 0  # the PARSER_VERSION that read it

    @property
    def parts(self) -> tuple[int | None, ...]:
        return self.guid, self.link, self.title, self.date, self.body


class Known(NamedTuple):
    """What is stored to recognise an entry, and to tell whether it has been edited."""

    fingerprint: Fingerprint
    revision: int  # changes with any part of the entry
    updated: int | None


def digest(text: str) -> int:
    return int.from_bytes(sha256(text.encode()).digest()[:8], signed=True)


def id_hash(raw_id: str) -> int:
    """A hash that stays the same when a site moves to https or drops "www"."""
    return digest(_SCHEME.sub("//", raw_id))


def fingerprint(entry: "Entry") -> Fingerprint:
    enclosures = [enclosure.url for enclosure in entry.enclosures]
    # Relative URLs were resolved against wherever the feed was served, so hosts are no part of the body.
    body = _ORIGIN.sub("", entry.content_html + "".join(enclosures))
    # Removing the spaces first spares `split` a string for each word.
    text = "".join(plain_text(entry.content_html).replace(" ", "").split())
    media = enclosures or (_IMAGE.findall(entry.content_html) if len(text) < _CAPTION_LENGTH else [])
    return Fingerprint(
        guid=id_hash(entry.raw_id) if entry.raw_id else None,
        link=id_hash(entry.link) if entry.link else None,
        title=digest(entry.title) if entry.title else None,
        date=to_millis(entry.date) if entry.date else None,
        body=digest(body) if body else None,
        stable_guid=id_hash(without_volatile_parts(entry.raw_id)) if entry.raw_id else None,
        stable_link=id_hash(without_volatile_parts(entry.link)) if entry.link else None,
        text=digest(text) if text else None,
        media=digest(" ".join(map(file_path, media))) if media else None,
        markup=parser_version.markup_hash(entry.source) if entry.source else None,
        parser=parser_version.PARSER_VERSION,
    )


def revision(entry: "Entry") -> int:
    """A hash of every field whose change should rewrite the story."""
    values: list[object] = [
        entry.raw_id,
        entry.title,
        entry.link,
        entry.author,
        entry.published and to_millis(entry.published),
        entry.updated and to_millis(entry.updated),
        entry.summary,
        entry.categories,
        [(each.url, each.media_type, each.size, each.seconds) for each in entry.enclosures],
        entry.comments_link,
        entry.image,
        entry.place_name,
    ]
    # Format 1 had none of these, and its hashes must still match for an entry without them.
    later = [entry.images, entry.external_link, entry.comment_count, entry.content_warning]
    if later != [(), None, None, None]:
        values.append(later)
    return digest(json.dumps(values) + entry.content_html)


def plain_text(cleaned_html: str) -> str:
    """The text without tags, and without the volatile parts of any URL that is written out."""
    return _URL.sub(lambda url: without_volatile_parts(url[0]), _TAG.sub(" ", cleaned_html))


def file_path(url: str) -> str:
    """The URL without its origin, and without its query if the path alone names a media file."""
    named = _MEDIA_FILE.match(url)
    return _ORIGIN.sub("", named[0] if named else without_volatile_parts(url))
