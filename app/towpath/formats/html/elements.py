"""Parses a fragment of HTML, and makes small changes to its elements."""

import re
from functools import cache

from lxml import etree

from towpath.formats.text import printable
from towpath.formats.xml.tree import Element

# nh3 drops an unknown tag, but not its content. Renaming an element is safe while its tree is being walked.
UNWRAPPED = "unwrapped"
CODE_TAGS = ("pre", "code", "kbd", "samp", "tt")

_DOCUMENT_TAGS = re.compile(r"</?(?:html|head|body)(?:\s[^<>]*+)?>", re.IGNORECASE)
# libxml2 decodes references to control characters, but lxml refuses to set text that holds one.
_CONTROL_REFERENCE = re.compile(
    r"&#0*+(?:(?:[1-8]|1[124-9]|2[0-9]|3[01]|6553[45])(?![0-9])"
    r"|x0*+(?:[1-8bcef]|1[0-9a-f]|fff[ef])(?![0-9a-f]));?",
    re.IGNORECASE,
)
_EMBED = re.compile(r"<embed\s[^<>]*+>", re.IGNORECASE)
_CONTAINER_TAGS = re.compile(r"</?(?!(?:p|br|img|script|style)\b)[a-z][^<>]*+>", re.IGNORECASE)


def parse_fragment(markup: str) -> Element:
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, collect_ids=False)
    # libxml2 2.x would stop at a stray </html>, and put all that follows an <embed> inside it.
    markup = _EMBED.sub(r"\g<0></embed>", _DOCUMENT_TAGS.sub("", printable(markup)))
    markup = _CONTROL_REFERENCE.sub(" ", markup)
    root = etree.fromstring(f"<body>{markup}".encode(), parser)
    if parser.error_log.filter_from_fatals():
        # Thousands of unclosed tags exceed libxml2's depth limit, so retry without container tags.
        root = etree.fromstring(f"<body>{_CONTAINER_TAGS.sub('', markup)}".encode(), parser)
    return root


def replace_with(element: Element, tag: str, text: str | None = None, **attributes: str | None) -> None:
    """Turn the element into a new one in the same place."""
    element.clear(keep_tail=True)
    element.tag, element.text = tag, text and printable(text)
    element.attrib.update({name: printable(value) for name, value in attributes.items() if value})


def remove(element: Element) -> None:
    """Remove the element and its content, but not the text after it."""
    replace_with(element, UNWRAPPED)


def with_attribute(root: Element, name: str, containing: str = "") -> list[Element]:
    """Return the elements below `root` that have the attribute, in document order."""
    return [value.getparent() for value in _values_of(name)(root) if containing in value]


@cache
def _values_of(attribute: str) -> etree.XPath:
    # Selecting the attributes is several times faster than testing each element with a predicate.
    return etree.XPath(f"descendant::*/@{attribute}", regexp=False)


def is_inside(element: Element, *tags: str) -> bool:
    return next(element.iterancestors(*tags), None) is not None


def holds(element: Element, *tags: str) -> bool:
    """Whether the element, or any within it, has one of the tags."""
    return next(element.iter(*tags), None) is not None


def classes_of(element: Element) -> list[str]:
    return element.get("class", "").lower().split()


def style_of(element: Element) -> dict[str, str]:
    return declarations(element.get("style", ""))


def declarations(css: str) -> dict[str, str]:
    """Return CSS properties and their values in lower case, without "!important"."""
    pairs = (declaration.partition(":") for declaration in css.lower().split(";"))
    return {name.strip(): value.partition("!")[0].strip() for name, colon, value in pairs if colon}
