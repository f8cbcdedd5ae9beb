"""Reads a page's summary and image from its Open Graph and similar metadata."""

from towpath.formats.html.web_page import read_page
from towpath.formats.text import shorten, strip_markup
from towpath.formats.urls import absolute

_SUMMARIES = ("og:description", "twitter:description", "description")
_IMAGES = ("og:image", "og:image:secure_url", "og:image:url", "twitter:image", "twitter:image:src")


def read_preview(body: bytes, url: str, content_type: str | None) -> tuple[str, str | None]:
    """Return the summary and the image's URL."""
    page = read_page(body, url, content_type)
    meta = page.meta()
    summaries = (strip_markup(meta.get(name)) for name in _SUMMARIES)
    images = [meta.get(name) for name in _IMAGES] + [link.get("href") for link in page.links("image_src")]
    return shorten(next(filter(None, summaries), "")), absolute(page.base, *images)
