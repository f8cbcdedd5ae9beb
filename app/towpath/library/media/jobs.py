"""The functions that media workers run. Each imports its libraries itself, to spare the main process."""

from towpath.formats.article.blocks import Article, Token
from towpath.formats.formulas.formula import Drawing, Formula
from towpath.formats.images.data_urls import is_data_image
from towpath.formats.images.pixels import Frame, Pixels


def fitted(body: bytes, width: int) -> Pixels:
    from towpath.formats.images import decode

    return decode.fitted(body, width)


def frames(body: bytes, width: int) -> list[Frame]:
    from towpath.formats.images import decode

    return decode.frames(body, width)


def saved_file(body: bytes) -> tuple[bytes, str]:
    from towpath.formats.images import decode

    return decode.saved_file(body)


def typeset_all(formulas: list[Formula]) -> dict[Formula, Drawing | None]:
    from towpath.formats.formulas import typeset

    return typeset.typeset_all(formulas)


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


def code_tokens(language: str, code: str) -> list[list[Token]]:
    from towpath.formats.article import syntax

    return syntax.tokens_by_line(language, code)


def image_urls(html: str) -> list[str]:
    spans = (span for block in read_article(html).blocks for span in block.all_spans)
    return [span.image.url for span in spans if span.image and not is_data_image(span.image.url)]


def full_text(body: bytes, url: str, content_type: str | None, title: str | None, own_html: str) -> str:
    from towpath.formats.html import extraction

    return extraction.full_text(body, url, content_type, title, own_html)


def icon_links(body: bytes, url: str, content_type: str | None) -> list[str]:
    from towpath.formats.html import discovery

    return discovery.icon_links(body, url, content_type)


def summary_and_image(body: bytes, url: str, content_type: str | None) -> tuple[str, str | None]:
    from towpath.formats.html import opengraph

    return opengraph.read_preview(body, url, content_type)
