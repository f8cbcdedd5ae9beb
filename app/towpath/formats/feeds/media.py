"""An entry's enclosures and images, from RSS, Atom, Media RSS and iTunes elements."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from html import unescape

from towpath.formats.feeds.entries import MOST_OF_A_KIND
from towpath.formats.text import one_line, strip_markup, whole_number
from towpath.formats.urls import link_url
from towpath.formats.xml.tree import Children, Element, attributes_of, children_of, first_text, name_of
from towpath.model.enclosures import Enclosure
from towpath.model.stories import StoryImage

_IMAGE_FILE = re.compile(r"\.(?:jpe?g|png|gif|webp|avif)(?:$|[?#])", re.IGNORECASE)
_MEDIA_FILE = re.compile(r"\.(?:mp[34]|m4[abv]|og[agv]|opus|webm|mov|flac|wav|aac)(?:$|[?#])", re.IGNORECASE)
_SIZE_IN_NAME = re.compile(r"[-_][0-9]{2,4}x[0-9]{2,4}$")
_IMAGE_TAG = re.compile(r"""<img\s[^<>]*?\bsrc=["']([^"']+)""", re.IGNORECASE)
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
    offered = list(filter(_illustrates, thumbnails + contents))
    offered.sort(key=lambda found: -(whole_number(found.get("width")) or 600))
    offered += map(attributes_of, children["itunes:image"])
    offered += filter(_is_image, _attached(children))
    return link_url(base, *map(_reference, offered), *map(_own_image, children["image"]))


def attached_images(children: Children, base: str) -> tuple[StoryImage, ...]:
    """Return the images given as media:content or as enclosures, each in the largest of its sizes."""
    # Many feeds give each image in both ways, at different URLs.
    contents, enclosures = (
        _distinct_images(elements[:MOST_OF_A_KIND], base)
        for elements in (children["media:content"], _enclosure_elements(children))
    )
    images = max(contents, enclosures, key=len)
    if len(images) == 1 and not images[0].description:
        return (images[0]._replace(description=_description(children)),)
    return images


def is_sensitive(children: Children) -> bool:
    """Whether the publisher asks that the entry's images be shown only on request."""
    return any((rating.text or "").strip() == "adult" for rating in children["media:rating"])


def _distinct_images(elements: list[Element], base: str) -> tuple[StoryImage, ...]:
    sizes: defaultdict[object, list[StoryImage]] = defaultdict(list)
    for element in elements:
        attributes = attributes_of(element)
        if (
            _is_image(attributes)
            and _illustrates(attributes)
            and (url := link_url(base, _reference(attributes)))
        ):
            description = _description(children_of(element)) or one_line(attributes.get("title")) or ""
            width, height = (whole_number(attributes.get(side)) for side in ("width", "height"))
            holder = next(element.iterancestors())
            # A media:group holds the sizes of one image, unless they are described differently.
            key = (holder, description) if name_of(holder) == "media:group" else without_size(url)
            sizes[key].append(StoryImage(url, description, width, height))
    return tuple(max(images, key=lambda image: image.width or 0) for images in sizes.values())


def without_size(url: str) -> str:
    """Return what is the same in the URLs of an image's different sizes."""
    found = _IMAGE_FILE.search(url)
    return _SIZE_IN_NAME.sub("", url[: found.start()]) if found else url


def _description(children: Children) -> str:
    return strip_markup(first_text(children["media:description"] + children["media:text"])) or ""


def _illustrates(attributes: dict[str, str]) -> bool:
    # WordPress lists the author's portrait among a post's media.
    is_portrait = "gravatar.com/" in attributes.get("url", "")
    return not is_portrait and (whole_number(attributes.get("width")) or _SMALLEST_IMAGE) >= _SMALLEST_IMAGE


def _own_image(image: Element) -> str | None:
    """No standard has an item's <image>, so it comes in every form."""
    inner = children_of(image)
    holders = map(attributes_of, [image, *inner["img"]])
    stated = next(filter(None, (_reference(each) or each.get("src") for each in holders)), None)
    text = first_text(inner["url"]) or (image.text or "").strip()
    if tag := _IMAGE_TAG.search(text):
        text = unescape(tag[1])
    return stated or (text if "/" in text or _IMAGE_FILE.search(text) else None)


def _attached(children: Children) -> Iterator[dict[str, str]]:
    return map(attributes_of, _enclosure_elements(children))


def _enclosure_elements(children: Children) -> list[Element]:
    return children["enclosure"] + [
        link for link in children["link"] if attributes_of(link).get("rel") == "enclosure"
    ]


def _reference(attributes: dict[str, str]) -> str:
    return attributes.get("url") or attributes.get("href") or ""


def _enclosure(attributes: dict[str, str], base: str) -> Enclosure | None:
    url = link_url(base, _reference(attributes))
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
