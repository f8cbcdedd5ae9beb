"""Reads a page's summary and image from its Open Graph and similar metadata."""

from dataclasses import dataclass

from towpath.formats.html.web_page import read_page
from towpath.formats.text import shorten, strip_markup
from towpath.formats.urls import absolute

_SUMMARIES = ("og:description", "twitter:description", "description")
_IMAGES = ("og:image", "og:image:secure_url", "og:image:url", "twitter:image", "twitter:image:src")


@dataclass(frozen=True, slots=True)
class Preview:
    summary: str
    picture: str | None


def read_preview(body: bytes, url: str, content_type: str | None) -> Preview:
    page = read_page(body, url, content_type)
    meta = page.meta()
    summaries = (strip_markup(meta.get(name)) for name in _SUMMARIES)
    images = [meta.get(name) for name in _IMAGES] + [link.get("href") for link in page.links("image_src")]
    return Preview(
        shorten(next(filter(None, summaries), "")),
        next(filter(None, (absolute(page.base, image) for image in images)), None),
    )
