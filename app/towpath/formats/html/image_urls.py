"""Finds the real URL of an <img>, allowing for lazy loading, srcset and tracking pixels."""

import re

from lxml import etree

from towpath.formats.formulas.readable import tex_as_text
from towpath.formats.html.elements import style_of
from towpath.formats.html.embeds import is_invisible
from towpath.formats.html.generators import EMOJI_CLASS, FORMULA_CLASS, FORMULA_URL
from towpath.formats.text import one_line, whole_number
from towpath.formats.urls import absolute, link_url

_LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original", "data-actualsrc", "data-lazy", "data-url")
_SOURCE_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
# A URL may hold commas, so only one that ends it or follows its size separates two candidates.
_CANDIDATE = re.compile(r"([^\s,]\S*+)(?:(?<!,)\s++([0-9]{1,5}(?:\.[0-9]{1,5})?)([wx]))?")
_PLACEHOLDER = re.compile(r"/[\w-]{0,30}(?:blank|spacer|placeholder|transparent|lazy|1x1)[\w-]{0,30}\.\w+$")
_TRACKERS = re.compile(
    r"//(?:feeds\d?\.feedburner\.com/~(?:r|ff?|a)/|feedproxy\.google\.com/~r/.*/~4/|(?:pixel|stats)\.wp\.com/"
    r"|stats\.wordpress\.com/|feeds\.wordpress\.com/1\.0/|medium\.com/_/stat|www\.google-analytics\.com/"
    r"|blogger\.googleusercontent\.com/tracker/|feeds\.feedblitz\.com/~/i/|[\w.]{1,30}\.feedsportal\.com/"
    r"|vg\d\d\.met\.vgwort\.de/|www\.facebook\.com/tr\?)|/(?:blank|spacer|transparent|1x1)\.gif$"
)
_DECORATION = re.compile(
    r"emoji|smil(?:ey|ies)|emoticon|avatar|badge|[/_-]icons?[/_-]|shields\.io|\.svg(?:$|\?)", re.IGNORECASE
)
_EMOJI = re.compile("[\u200d\u20e3\u2190-\u2bff\ufe0f\U0001f000-\U0001faff]{1,12}")
_TEX_DELIMITERS = re.compile(r"\A(?:\$+|\\[(\[])|(?:\$+|\\[)\]])\Z")
_SIDES = ("width", "height")
_PIXELS = re.compile(r"([1-9][0-9]{0,4})(?:\.[0-9]+)?px")
_WIDE_ENOUGH = 1200
_SMALLEST_LEAD = 100


def image_url(image: etree._Element, base: str) -> str | None:
    """Return None for a tracking pixel, and for an image with no http(s) URL."""
    lazy = lazy_url(image, base)
    if lazy and is_invisible(image):
        # The size is that of the placeholder.
        for name in ("width", "height", "style"):
            image.attrib.pop(name, None)
    url = lazy or link_url(base, image.get("src"))
    if url is None or _PLACEHOLDER.search(url):
        url = _from_source_sets(image, base) or url
    return None if url is None or is_invisible(image) or _TRACKERS.search(url) else url


def adopt_styled_size(image: etree._Element) -> None:
    """Move a size in pixels from the image's style, which is dropped, to its attributes."""
    style = style_of(image)
    size = {side: found[1] for side in _SIDES if (found := _PIXELS.fullmatch(style.get(side, "")))}
    # A height beside a width of "100%" crops a banner, and says nothing of the image's own width.
    if "width" in size or (size and style.get("width", "auto") == "auto"):
        for side in _SIDES:
            image.attrib.pop(side, None)
        image.attrib.update(size)


def lazy_url(image: etree._Element, base: str) -> str | None:
    """Return the URL that a lazy-loading script would put in `src`."""
    return absolute(base, *(image.get(name) for name in _LAZY_SOURCES if name in image.attrib))


def could_lead(image: etree._Element) -> bool:
    """Whether an image in the body is suitable as the story's lead image."""
    if image.get("src", "").startswith("data:") or image.get("data-text"):
        return False
    sizes = (whole_number(image.get(side, "").removesuffix("px")) or _SMALLEST_LEAD for side in _SIDES)
    return min(sizes) >= _SMALLEST_LEAD and not _DECORATION.search(f"{image.get('class')} {image.get('src')}")


def words_of_image(image: etree._Element) -> str | None:
    """Return the text that an emoji or a formula stands for, or None for any other image."""
    if (alt := one_line(image.get("alt"))) is None:
        return None
    classes, url = image.get("class", "").lower(), image.get("src", "")
    if FORMULA_CLASS.search(classes) or FORMULA_URL.search(url):
        return one_line(tex_as_text(_TEX_DELIMITERS.sub("", alt)))
    is_small = (whole_number(image.get("width")) or 0) < _SMALLEST_LEAD
    is_emoji = EMOJI_CLASS.search(classes) or (is_small and " " not in alt and EMOJI_CLASS.search(url))
    return alt if is_emoji or _EMOJI.fullmatch(alt) else None


def _from_source_sets(image: etree._Element, base: str) -> str | None:
    parent = next(image.iterancestors("picture"), None)
    holders = [image] if parent is None else [image, *parent[:1]]
    for source_set in (holder.get(name) for holder in holders for name in _SOURCE_SETS):
        widths = {
            float(size or 1) * (1 if unit == "w" else _WIDE_ENOUGH / 2): url
            for reference, size, unit in _CANDIDATE.findall(source_set or "")
            if (url := absolute(base, reference.rstrip(",")))
        }
        if widths and not (source_set or "").lstrip().startswith("data:"):
            return widths[min((width for width in widths if width >= _WIDE_ENOUGH), default=max(widths))]
    return None
