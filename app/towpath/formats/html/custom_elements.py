"""Turns what a site's script would draw, such as custom elements and galleries, into standard HTML."""

import json
import re
from typing import Any
from urllib.parse import quote

from lxml import etree

from towpath.formats.html.elements import holds, replace_with, with_attribute
from towpath.formats.html.embeds import EMBED_TAGS
from towpath.formats.html.generators import ELEMENT_ALIASES, EMBEDDING_SCRIPT, EMBEDS_BY_ID
from towpath.formats.text import printable
from towpath.formats.xml.tree import Element, text_of

# Browsers show these as they do the standard element, which the sanitiser keeps.
_EQUIVALENTS = {"image": "img", "xmp": "pre", "listing": "pre", "menu": "ul"}
_EQUIVALENTS |= dict.fromkeys(("nav", "form", "fieldset", "legend", "hgroup", "dialog", "search"), "div")
_NAMED_AS_IMAGE = re.compile(r"(?:^|-)(?:img|image|picture|photo)(?:-|$)")
_BACKGROUND = re.compile(r"""background(?:-image)?\s*:[^;(]{0,80}url\(\s*["']?([^"')]+)""", re.IGNORECASE)
_custom_elements = etree.XPath("descendant::*[contains(name(), '-')]", regexp=False)


def replace_custom_elements(root: Element, own_page: str | None) -> None:
    """An embed becomes an <iframe>, which `replace_embed` then turns into a link."""
    for element in list(root.iter(*_EQUIVALENTS)):
        element.tag = _EQUIVALENTS[str(element.tag)]
    for element in _custom_elements(root):
        _replace_custom(element)
    for script in list(root.iter("script")):
        if found := EMBEDDING_SCRIPT.match(script.get("src", "")):
            replace_with(script, "iframe", src=found[1])
    for element in with_attribute(root, "data-attrs"):
        if element.tag == "div" and _is_empty(element):
            _replace_described(element, own_page)
    for element in with_attribute(root, "style", containing="url("):
        if _is_empty(element) and (found := _BACKGROUND.search(element.get("style", ""))):
            etree.SubElement(element, "img", src=printable(found[1]))


def _is_empty(element: Element) -> bool:
    return not holds(element, "img", *EMBED_TAGS) and not text_of(element)


def _replace_custom(element: Element) -> None:
    tag = str(element.tag)
    attribute, page = EMBEDS_BY_ID.get(tag, ("", ""))
    source = element.get("src") or element.get("data-src")
    if attribute and (name := element.get(attribute)):
        title = element.get("title") or element.get("videotitle")
        replace_with(element, "iframe", src=page.format(quote(name)), title=title)
    elif ELEMENT_ALIASES.get(tag) == "img" or (source and _NAMED_AS_IMAGE.search(tag) and _is_empty(element)):
        element.tag, element.text = "img", None
        del element[:]  # the same image again, for browsers without scripts
    elif tag in ELEMENT_ALIASES:
        element.tag = ELEMENT_ALIASES[tag]
    elif (url := source or element.get("url") or element.get("href")) and _is_empty(element):
        replace_with(element, "iframe", src=url, title=element.get("title") or element.get("alt"))


def _replace_described(element: Element, own_page: str | None) -> None:
    """Substack describes galleries, formulas and embeds as JSON in the `data-attrs` of an empty <div>."""
    try:
        described = json.loads(element.get("data-attrs", ""))
    except (ValueError, RecursionError):
        return
    gallery = _field(described, "gallery", dict)
    if sources := [_field(image, "src", str) for image in _field(gallery, "images", list)]:
        replace_with(element, "figure")
        for source in sources:
            etree.SubElement(
                element, "img", src=printable(source), alt=printable(_field(gallery, "alt", str))
            )
        if caption := _field(gallery, "caption", str):
            etree.SubElement(element, "figcaption").text = printable(caption)
    elif tex := _field(described, "persistentExpression", str):
        replace_with(element, "p", rf"\[{tex}\]")
    elif "embed" in element.get("class", "") or _field(described, "url", str):
        url = _field(described, "url", str) or own_page
        replace_with(element, "iframe", src=url, title=_field(described, "title", str))


def _field(holder: object, key: str, kind: type) -> Any:
    """Return the value, or an empty one if it is missing or of another type."""
    value = holder.get(key) if isinstance(holder, dict) else None
    return value if isinstance(value, kind) else kind()
