"""What runs in a picture worker. The imports are inside, so that Pillow and lxml load only when used."""

from towpath.formats.article_values import Article
from towpath.formats.pictures_values import Pixels


def fitted(body: bytes, width: int) -> Pixels:
    from towpath.formats import pictures

    return pictures.fitted(body, width)


def filled(body: bytes, width: int, height: int) -> Pixels:
    from towpath.formats import pictures

    return pictures.filled(body, width, height)


def thumbnail_file(body: bytes) -> bytes:
    from towpath.formats import pictures

    return pictures.thumbnail_file(body)


def icon_file(body: bytes) -> bytes:
    from towpath.formats import pictures

    return pictures.icon_file(body)


def read_article(html: str) -> Article:
    from towpath.formats import article

    return article.read_article(html)


def picture_addresses(html: str) -> list[str]:
    spans = (span for block in read_article(html).blocks for span in block.all_spans)
    return [span.picture.url for span in spans if span.picture]


def full_text(body: bytes, url: str, content_type: str | None, title: str | None, own_html: str) -> str:
    from towpath.formats import extraction

    return extraction.full_text(body, url, content_type, title, own_html)


def icon_links(body: bytes, url: str, content_type: str | None) -> list[str]:
    from towpath.formats import discovery

    return discovery.icon_links(body, url, content_type)


def summary_and_picture(body: bytes, url: str, content_type: str | None) -> tuple[str, str | None]:
    from towpath.formats import opengraph

    preview = opengraph.read_preview(body, url, content_type)
    return preview.summary, preview.picture
