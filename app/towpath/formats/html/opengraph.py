"""What a page offers as its own summary and picture."""

from dataclasses import dataclass

from towpath.formats.html.web_page import read_page
from towpath.formats.text import shorten, strip_markup
from towpath.formats.urls import absolute

_SUMMARIES = ("og:description", "twitter:description", "description")
_PICTURES = ("og:image", "og:image:secure_url", "og:image:url", "twitter:image", "twitter:image:src")


@dataclass(frozen=True, slots=True)
class Preview:
    summary: str
    picture: str | None


def read_preview(body: bytes, url: str, content_type: str | None) -> Preview:
    page = read_page(body, url, content_type)
    meta = page.meta()
    summaries = (strip_markup(meta.get(name)) for name in _SUMMARIES)
    pictures = [meta.get(name) for name in _PICTURES] + [link.get("href") for link in page.links("image_src")]
    return Preview(
        shorten(next(filter(None, summaries), "")),
        next(filter(None, (absolute(page.base, picture) for picture in pictures)), None),
    )
