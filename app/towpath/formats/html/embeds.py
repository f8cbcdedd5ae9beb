"""Replaces embedded players and frames, which Towpath cannot run, with links to their pages."""

import re

from lxml import etree

from towpath.formats.text import one_line, whole_number
from towpath.formats.urls import absolute, site_name

EMBED_TAGS = ("iframe", "video", "audio", "object", "embed")

_VIDEO_SITES = ("youtube.com", "vimeo.com")
_WATCH_URLS = tuple(
    (re.compile(r"https?://(?:www\.)?" + pattern), url)
    for pattern, url in (
        (
            r"youtube(?:-nocookie)?\.com/embed(?:/videoseries|/)?\?(?:[^#]*&)?list=([\w-]+)",
            r"https://www.youtube.com/playlist?list=\1",
        ),
        (
            r"youtube(?:-nocookie)?\.com/(?:embed|v)/([\w-]+)\?(?:[^#]*&)?start=([1-9]\d*)",
            r"https://www.youtube.com/watch?v=\1&t=\2",
        ),
        (r"youtube(?:-nocookie)?\.com/(?:embed|v)/([\w-]+)", r"https://www.youtube.com/watch?v=\1"),
        (r"player\.vimeo\.com/video/(\d+)\?(?:[^#]*&)?h=(\w+)", r"https://vimeo.com/\1/\2"),
        (r"player\.vimeo\.com/video/(\d+)", r"https://vimeo.com/\1"),
        (r"vimeo\.com/moogaloop\.swf\?clip_id=(\d+)", r"https://vimeo.com/\1"),
    )
)


def replace_embed(element: etree._Element, base: str, own_page: str | None) -> None:
    """Turns the element into a paragraph with a link, or empties it if it leads nowhere."""
    # What a script or the frame's own markup supplies can be seen only on the story's page.
    shows_something = element.tag in ("video", "audio") or element.get("srcdoc")
    url = _source(element, base) or (own_page if shows_something else None)
    if element.tag != "audio" and is_invisible(element):
        url = None
    if url is None and element.tag == "object":
        element.tag = "span"  # its children are the fallback content
        return
    title = one_line(element.get("title") or element.get("aria-label"))
    poster = absolute(base, element.get("poster"), element.get("data-poster"))
    element.clear(keep_tail=True)
    element.tag = "p" if url else "span"
    if url:
        link = etree.SubElement(element, "a", {"class": "embed", "href": url})
        if poster:
            etree.SubElement(link, "img", src=poster, alt="").tail = title or site_name(url)
        else:
            link.text = title or site_name(url)


def is_player(element: etree._Element, base: str) -> bool:
    """Whether the element plays media. Most frames are advertisements, so only video sites' count."""
    url = _source(element, base)
    return url is not None and (element.tag != "iframe" or site_name(url) in _VIDEO_SITES)


def is_invisible(element: etree._Element) -> bool:
    """Whether an image or frame is hidden or tiny, as a tracking pixel is."""
    sizes = [element.get(side, "").strip().removesuffix("px") for side in ("width", "height")]
    tiny = [size == "0" or (whole_number(size) or 3) <= 2 for size in sizes if size]
    style = element.get("style", "").replace(" ", "").lower()
    return (bool(tiny) and all(tiny)) or "display:none" in style or "width:1px;height:1px" in style


def _source(element: etree._Element, base: str) -> str | None:
    for candidate in element.iter("source", "param", *EMBED_TAGS):
        names = ("value",) if candidate.get("name") == "movie" else ("data-src", "src", "data")
        if url := absolute(base, *map(candidate.get, names)):
            return _watch_url(url)
    return None


def _watch_url(url: str) -> str:
    for pattern, template in _WATCH_URLS:
        if found := pattern.match(url):
            return found.expand(template)
    return url
