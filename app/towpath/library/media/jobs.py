"""The functions that media workers run. Each imports Pillow or lxml itself, to spare the main process."""

from towpath.formats.article.blocks import Article
from towpath.formats.images.pixels import Pixels


def fitted(body: bytes, width: int) -> Pixels:
    from towpath.formats.images import decode

    return decode.fitted(body, width)


def filled(body: bytes, width: int, height: int) -> Pixels:
    from towpath.formats.images import decode

    return decode.filled(body, width, height)


def thumbnail_file(body: bytes) -> bytes:
    from towpath.formats.images import decode

    return decode.thumbnail_file(body)


def icon_file(body: bytes) -> bytes:
    from towpath.formats.images import decode

    return decode.icon_file(body)


def read_article(html: str) -> Article:
    from towpath.formats.article import build

    return build.read_article(html)


def image_urls(html: str) -> list[str]:
    spans = (span for block in read_article(html).blocks for span in block.all_spans)
    return [span.image.url for span in spans if span.image]


def full_text(body: bytes, url: str, content_type: str | None, title: str | None, own_html: str) -> str:
    from towpath.formats.html import extraction

    return extraction.full_text(body, url, content_type, title, own_html)


def icon_links(body: bytes, url: str, content_type: str | None) -> list[str]:
    from towpath.formats.html import discovery

    return discovery.icon_links(body, url, content_type)


def summary_and_image(body: bytes, url: str, content_type: str | None) -> tuple[str, str | None]:
    from towpath.formats.html import opengraph

    return opengraph.read_preview(body, url, content_type)
