"""Parses a web page into a tree."""

from dataclasses import dataclass

from lxml import etree
from w3lib.encoding import html_to_unicode

from towpath.formats.text import printable
from towpath.formats.urls import absolute
from towpath.model.limits import MEGABYTE

_READ_BYTES = 3 * MEGABYTE  # YouTube's <head> alone is most of a megabyte


@dataclass(frozen=True, slots=True)
class WebPage:
    root: etree._Element
    base: str

    def links(self, *relations: str) -> list[etree._Element]:
        """The <link> elements that have any of these relations."""
        wanted = set(relations)
        return [link for link in self.root.iter("link") if wanted & set(link.get("rel", "").lower().split())]

    def meta(self) -> dict[str, str]:
        """The first value that the page gives for each property or name."""
        values: dict[str, str] = {}
        for element in self.root.iter("meta"):
            for key in ("property", "name", "itemprop"):
                if element.get(key) and (content := element.get("content", "").strip()):
                    values.setdefault(element.attrib[key].strip().lower(), content)
        return values


def read_page(body: bytes, url: str, content_type: str | None, most_bytes: int = _READ_BYTES) -> WebPage:
    """Never raises. A body that is not HTML gives a page with no links or metadata."""
    if len(body) > most_bytes:
        body = body[: body.rfind(b"<", 0, most_bytes) + 1]
    _encoding, text = html_to_unicode(content_type, body)
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True)
    root = etree.fromstring(f"<html>{printable(text)}".encode(), parser)
    return WebPage(root, absolute(url, *(base.get("href") for base in root.iter("base"))) or url)
