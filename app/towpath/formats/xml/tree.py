"""Parses XML within limits, and gives elements names that do not depend on a document's prefixes or case."""

from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache
from html import escape

from lxml import etree

from towpath.formats.errors import MOST_PARTS, too_deep, too_many_parts
from towpath.formats.sniffing import Recognised
from towpath.formats.urls import absolute
from towpath.formats.xml.repair import UNDECLARED, repair_xml
from towpath.model import limits
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.translation import _

Element = etree._Element
Children = defaultdict[str, list[Element]]  # by name

XML = "{http://www.w3.org/XML/1998/namespace}"

# The namespaces are listed without the scheme, "www." or final "/" and "#", which publishers get wrong.
_PREFIXES = {
    "w3.org/2005/atom": "atom",
    "purl.org/atom/ns": "atom",
    "purl.org/rss/1.0": "",
    "my.netscape.com/rdf/simple/0.9": "",
    "w3.org/1999/02/22-rdf-syntax-ns": "rdf",
    "w3.org/1999/xhtml": "xhtml",
    "purl.org/dc/elements/1.1": "dc",
    "purl.org/dc/elements/1.0": "dc",
    "purl.org/dc/terms": "dcterms",
    "purl.org/rss/1.0/modules/content": "content",
    "purl.org/rss/1.0/modules/syndication": "sy",
    "search.yahoo.com/mrss": "media",
    "video.search.yahoo.com/mrss": "media",
    "rssboard.org/media-rss": "media",
    "itunes.com/dtds/podcast-1.0.dtd": "itunes",
    "georss.org/georss": "georss",
    "purl.org/atompub/tombstones/1.0": "at",
    "rssnamespace.org/feedburner/ext/1.0": "feedburner",
    "purl.org/rss/1.0/modules/slash": "slash",
    "purl.org/syndication/thread/1.0": "thr",
    "news.yandex.ru": "yandex",
    "turbo.yandex.ru": "turbo",
    "source.scripting.com": "source",
}
_CHUNK = 64 * 1024


def read_tree(
    document: Recognised, check_count: Callable[[Element, int], None], *, accept_cut_off: bool = False
) -> Element:
    """Return the root. `check_count` is called with each element and its tag's count so far, and may raise.

    The prolog never reaches the parser, so there is no DTD or entity for it to load.
    """
    try:
        return _parse(document.text, check_count)
    except etree.XMLSyntaxError:
        pass
    try:
        return _parse(repair_xml(document.text, document.prolog, accept_cut_off=accept_cut_off), check_count)
    except etree.XMLSyntaxError:
        raise TowpathError(ErrorKind.MALFORMED, _("The document’s XML is too broken to read.")) from None


def name_of(element: Element) -> str:
    """Return a name such as "title" or "dc:creator". The default namespace and Atom's have no prefix."""
    return _name(str(element.tag), element.prefix)


def children_of(parent: Element) -> Children:
    children = defaultdict(list)
    for child in parent:
        children[name_of(child)].append(child)
    return children


def attributes_of(element: Element) -> dict[str, str]:
    """Return the attributes by their lower-case local names."""
    return {name.rpartition("}")[2].lower(): value.strip() for name, value in element.items()}


def first_text(elements: list[Element]) -> str | None:
    for element in elements:
        if text := text_of(element):
            return text
    return None


def text_of(element: Element) -> str:
    return ("".join(element.itertext()) if len(element) else element.text or "").strip()


def base_of(element: Element, outer: str) -> str:
    return absolute(outer, element.get(f"{XML}base")) or outer


def inner_html(parent: Element) -> str:
    """Serialise an element's XHTML, or the unescaped HTML that some feeds hold, as HTML."""
    for element in parent.iterdescendants():
        element.tag = etree.QName(element).localname
        if language := element.get(f"{XML}lang"):
            element.set("lang", language)
    # Escaped HTML with one stray element in it is still HTML.
    text = parent.text or ""
    markup = "".join(etree.tostring(child, method="html", encoding="unicode") for child in parent)
    return (text if "</" in text else escape(text, quote=False)) + markup


@lru_cache(maxsize=1024)
def _name(tag: str, own_prefix: str | None) -> str:
    namespace, _brace, local = tag.lower().lstrip("{").rpartition("}")
    if namespace.startswith(UNDECLARED):
        prefix = namespace.removeprefix(UNDECLARED)
    else:
        key = namespace.rpartition("://")[2].removeprefix("www.").rstrip("/#")
        prefix = _PREFIXES.get(key, (own_prefix or "").lower())
    return local if prefix in ("", "atom") else f"{prefix}:{local}"


def _parse(text: str, check_count: Callable[[Element, int], None]) -> Element:
    parser = etree.XMLPullParser(
        ("start", "end"),
        resolve_entities=False,
        no_network=True,
        huge_tree=True,
        remove_comments=True,
        remove_pis=True,
        collect_ids=False,
    )
    counts: defaultdict[object, int] = defaultdict(int)
    depth = parts = 0
    for start in range(0, len(text), _CHUNK):
        parser.feed(text[start : start + _CHUNK].encode())
        for event, element in parser.read_events():
            if event == "end":
                depth -= 1
                continue
            depth += 1
            parts += 1 + len(element.attrib)
            if depth > limits.NESTING_DEPTH:
                raise too_deep()
            if parts > MOST_PARTS:
                raise too_many_parts()
            counts[element.tag] += 1
            check_count(element, counts[element.tag])
    return parser.close()
