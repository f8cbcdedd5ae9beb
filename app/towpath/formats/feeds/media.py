"""An entry's enclosures and lead image, from RSS, Atom, Media RSS and iTunes elements."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from towpath.formats.feeds.entries import MOST_OF_A_KIND
from towpath.formats.text import one_line, whole_number
from towpath.formats.urls import absolute
from towpath.formats.xml.tree import Children, Element, attributes_of, first_text, name_of
from towpath.model.enclosures import Enclosure

_IMAGE_FILE = re.compile(r"\.(?:jpe?g|png|gif|webp|avif)(?:$|[?#])", re.IGNORECASE)
_MEDIA_FILE = re.compile(r"\.(?:mp[34]|m4[abv]|og[agv]|opus|webm|mov|flac|wav|aac)(?:$|[?#])", re.IGNORECASE)
_CLOCK_TIME = re.compile(r"(?:([0-9]{1,4}):)?([0-9]{1,5}):([0-9]{1,2})(?:\.[0-9]*)?")
_SMALLEST_IMAGE = 50


def gather_media(children: Children) -> None:
    """Add the children of media:group and media:content to the entry's own."""
    for holder in ("media:group", "media:content"):
        for element in children[holder][:MOST_OF_A_KIND]:
            for child in element:
                if (name := name_of(child)).startswith("media:"):
                    children[name].append(child)


def enclosures_of(children: Children, base: str) -> tuple[Enclosure, ...]:
    found: dict[str, Enclosure] = {}
    for attributes in _attached(children):
        if enclosure := _enclosure(attributes, base):
            found.setdefault(enclosure.url, enclosure)
    # A media:group holds alternative encodings of one recording, so only one of them is listed.
    groups: defaultdict[Element | None, list[Enclosure]] = defaultdict(list)
    for element in children["media:content"][:MOST_OF_A_KIND]:
        attributes = attributes_of(element)
        if _is_playable(attributes) and (enclosure := _enclosure(attributes, base)):
            parent = element.getparent()
            group = groups[parent if parent in children["media:group"][:MOST_OF_A_KIND] else element]
            group.insert(0 if attributes.get("isdefault") == "true" else len(group), enclosure)
    for group in groups.values():
        chosen = next((chosen for chosen in group if chosen.url in found), group[0])
        known = found.get(chosen.url, chosen)
        found[chosen.url] = Enclosure(
            chosen.url, known.media_type or chosen.media_type, known.size or chosen.size, chosen.seconds
        )
    enclosures = list(found.values())[:MOST_OF_A_KIND]
    for index, enclosure in enumerate(enclosures):
        if not _is_image({"type": enclosure.media_type or "", "url": enclosure.url}):
            seconds = enclosure.seconds or _seconds(first_text(children["itunes:duration"]))
            enclosures[index] = replace(enclosure, seconds=seconds)
            break
    return tuple(enclosures)


def image_of(children: Children, base: str) -> str | None:
    contents = [found for found in map(attributes_of, children["media:content"]) if _is_image(found)]
    thumbnails = [{"url": e.text or "", **attributes_of(e)} for e in children["media:thumbnail"]]
    # WordPress lists the author's portrait among a post's media.
    offered = [
        found
        for found in thumbnails + contents
        if "gravatar.com/" not in found.get("url", "")
        and (whole_number(found.get("width")) or _SMALLEST_IMAGE) >= _SMALLEST_IMAGE
    ]
    offered.sort(key=lambda found: -(whole_number(found.get("width")) or 600))
    offered += map(attributes_of, children["itunes:image"])
    offered += filter(_is_image, _attached(children))
    return absolute(base, *map(_reference, offered))


def _attached(children: Children) -> Iterator[dict[str, str]]:
    yield from map(attributes_of, children["enclosure"])
    yield from (link for link in map(attributes_of, children["link"]) if link.get("rel") == "enclosure")


def _reference(attributes: dict[str, str]) -> str:
    return attributes.get("url") or attributes.get("href") or ""


def _enclosure(attributes: dict[str, str], base: str) -> Enclosure | None:
    url = absolute(base, _reference(attributes))
    size = whole_number(attributes.get("length") or attributes.get("filesize"))
    media_type = one_line(attributes.get("type", "").lower())
    return Enclosure(url, media_type, size, _seconds(attributes.get("duration"))) if url else None


def _medium(attributes: dict[str, str]) -> str:
    return (attributes.get("medium") or attributes.get("type", "")).lower().partition("/")[0]


def _is_image(attributes: dict[str, str]) -> bool:
    if medium := _medium(attributes):
        return medium == "image"
    reference = _reference(attributes)
    return bool(_IMAGE_FILE.search(reference) or ("width" in attributes and not _is_playable(attributes)))


def _is_playable(attributes: dict[str, str]) -> bool:
    if attributes.get("type") in ("application/x-shockwave-flash", "text/html"):
        return False
    medium = _medium(attributes)
    return medium in ("audio", "video") if medium else bool(_MEDIA_FILE.search(_reference(attributes)))


def _seconds(text: str | None) -> int | None:
    if found := _CLOCK_TIME.fullmatch(text or ""):
        return int(found[1] or 0) * 3600 + int(found[2]) * 60 + int(found[3]) or None
    return whole_number(text)
