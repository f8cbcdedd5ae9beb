"""Sanitises an entry's text into HTML with absolute URLs, and extracts its summary and images."""

import re
from dataclasses import dataclass
from urllib.parse import quote, unquote

import nh3
from lxml import etree

from towpath.formats.errors import MOST_PARTS, too_many_parts
from towpath.formats.html.code_blocks import tidy_code_blocks
from towpath.formats.html.custom_elements import replace_custom_elements
from towpath.formats.html.debris import remove_heading_anchors, remove_hidden, replace_controls
from towpath.formats.html.elements import (
    UNWRAPPED,
    holds,
    parse_fragment,
    remove,
    replace_with,
    with_attribute,
)
from towpath.formats.html.embeds import EMBED_TAGS, is_invisible, replace_embed
from towpath.formats.html.formulas import (
    MATHML_ATTRIBUTES,
    MATHML_TAGS,
    keep_one_copy,
    mark_tex,
    may_have_tex,
)
from towpath.formats.html.image_urls import adopt_styled_size, could_lead, image_url, lazy_url, words_of_image
from towpath.formats.html.inline_images import LONGEST_DATA_URL, data_image_url, replace_svgs
from towpath.formats.html.plain_text import as_html, restore_line_breaks
from towpath.formats.html.summary import summary_of
from towpath.formats.text import BLOCK_TAGS, INLINE_TAGS, one_line, printable, whole_number
from towpath.formats.urls import absolute, link_url
from towpath.formats.xml.tree import Element
from towpath.model.limits import DOCUMENT_BYTES
from towpath.model.stories import StoryImage
from towpath.model.translation import _

_HIDDEN_TAGS = ("script", "style", "title", "template", "select", "datalist", "button", "noembed", "noframes")
_TAGS = {*INLINE_TAGS, *BLOCK_TAGS, *MATHML_TAGS, "img", "thead", "tbody", "tfoot", "ruby", "rt", "rp"}
_CELL = {"colspan", "rowspan", "align"}
# `data-text` holds the words that stand for a formula or an emoji on a card and in the search index.
_ATTRIBUTES = {tag: set(MATHML_ATTRIBUTES) for tag in MATHML_TAGS} | {
    "*": {"id", "dir", "lang"},
    "a": {"href", "title", "class"},
    "abbr": {"title"},
    "details": {"open"},
    "img": {"src", "alt", "title", "width", "height", "data-text"},
    "li": {"value"},
    "math": {"display", "alttext", "data-text"},
    "ol": {"start", "reversed", "type"},
    "pre": {"class"},
    "span": {"data-text"},
    "td": _CELL,
    "th": _CELL,
}


def _allowed_value(tag: str, attribute: str, value: str) -> str | None:
    if attribute == "class":
        return value if (value == "embed" if tag == "a" else value.startswith("language-")) else None
    if attribute == "href":
        return value if value.lower().startswith(("http:", "https:", "mailto:", "#")) else None
    return value


_CLEANER = nh3.Cleaner(
    tags=_TAGS - {"font", "nobr"},
    clean_content_tags={*_HIDDEN_TAGS, "svg", "textarea"},
    attributes=_ATTRIBUTES,
    attribute_filter=_allowed_value,
    url_schemes={"http", "https", "mailto", "data"},
    link_rel=None,
)


@dataclass(frozen=True, slots=True)
class Prose:
    """Text as a feed gave it."""

    text: str
    is_html: bool
    base: str = ""


@dataclass(frozen=True, slots=True)
class Body:
    html: str = ""
    summary: str = ""
    images: tuple[StoryImage, ...] = ()  # those that suit a card

    @property
    def image(self) -> str | None:
        return self.images[0].url if self.images else None


def clean_body(prose: Prose, own_page: str | None = None, *, keep_lines: bool = False) -> Body:
    """Sanitise a body. Links to `own_page` whose target is in the body become links within it.

    `keep_lines` keeps the line breaks in the summary.
    """
    root = _visible_tree(prose, own_page)
    summary = summary_of(root, keep_lines=keep_lines)
    html = printable(_CLEANER.clean(etree.tostring(root, method="html", encoding="unicode"))).strip()
    return Body(html if summary or "<img" in html or "<a " in html else "", summary, _card_images(root))


def summarise(prose: Prose, *, keep_lines: bool = False) -> str:
    return summary_of(_visible_tree(prose, None), keep_lines=keep_lines)


def balanced(sanitised: str) -> str:
    """Mend the tags of sanitised HTML from which a part has been cut."""
    return _CLEANER.clean(sanitised).strip()


def _visible_tree(prose: Prose, own_page: str | None) -> Element:
    """Parse the text, and reduce it to what a browser would show, in standard elements."""
    _refuse_too_many_parts(prose.text, prose.base)
    markup = as_html(prose.text, is_html=prose.is_html)
    _refuse_too_many_parts(markup, prose.base)
    root = parse_fragment(markup)
    etree.strip_attributes(root, "data-text")
    keep_one_copy(root)
    replace_svgs(root)
    remove_hidden(root)
    replace_custom_elements(root, own_page)
    replace_controls(root)
    etree.strip_elements(root, *_HIDDEN_TAGS, with_tail=False)
    remove_heading_anchors(root)
    tidy_code_blocks(root)
    if may_have_tex(etree.tostring(root, method="text", encoding="unicode")):
        mark_tex(root)
    restore_line_breaks(root)
    for element in list(root.iter(*EMBED_TAGS)):
        if element.getparent() is not None:
            replace_embed(element, prose.base, own_page)
    _resolve_images(root, prose.base, own_page)
    _resolve_links(root, prose.base, own_page)
    return root


def _refuse_too_many_parts(text: str, base: str) -> None:
    tags = text.count("<")
    # Each relative URL grows by the length of the base.
    if tags + text.count("\n") > MOST_PARTS or tags * len(base) > 2 * DOCUMENT_BYTES:
        raise too_many_parts()


def _resolve_images(root: Element, base: str, own_page: str | None) -> None:
    """Give each image its real URL, or drop it if it has none."""
    for noscript in list(root.iter("noscript")):
        # A <noscript> beside a lazy-loaded image repeats that image.
        for other in (noscript.getprevious(), noscript.getnext()):
            if other is not None and lazy_url(other, base):
                noscript.clear(keep_tail=True)
            elif other is not None and other.get("src", "").startswith("data:") and holds(noscript, "img"):
                remove(other)  # a blurred preview
        noscript.tag = UNWRAPPED
    for image in list(root.iter("img")):
        url = image_url(image, base) or (
            None if is_invisible(image) else data_image_url(image.get("src", ""))
        )
        if url is None:
            image.tag = UNWRAPPED
        elif len(url) > LONGEST_DATA_URL:
            label = one_line(image.get("alt")) or _("A picture that is too large to show here")
            replace_with(image, "a", label, href=own_page, **{"class": "embed"})
        else:
            image.set("src", url)
            adopt_styled_size(image)
            if words := words_of_image(image):
                image.set("data-text", words)


def _card_images(root: Element) -> tuple[StoryImage, ...]:
    found: dict[str, StoryImage] = {}
    for image in filter(could_lead, root.iter("img")):
        url, description = image.get("src", ""), one_line(image.get("alt")) or ""
        width, height = (whole_number(image.get(side, "").removesuffix("px")) for side in ("width", "height"))
        found.setdefault(url, StoryImage(url, description, width, height))
    return tuple(found.values())


def _resolve_links(root: Element, base: str, own_page: str | None) -> None:
    links = list(root.iter("a"))
    for link in links:
        if (name := link.get("name")) and not link.get("id"):
            link.set("id", name)
    targets: dict[str, Element] | None = None
    page = (own_page or "").partition("#")[0]
    for link in links:
        written = link.get("href", "")
        reference = written.strip()
        url = reference if reference[:7].lower() == "mailto:" else link_url(base, reference)
        if "#" in reference:
            if targets is None:
                targets = {element.attrib["id"]: element for element in with_attribute(root, "id")}
            before, _hash, fragment = reference.partition("#")
            target = targets.get(fragment, targets.get(unquote(fragment)))
            if target is not None and (not before or _same_page(url or "", page)):
                # URLs are percent-encoded when written out, and the two must still match.
                target.set("id", quote(unquote(fragment), safe=":/@,;+="))
                url = f"#{target.get('id')}"
            elif not before and page:
                url = absolute(page, reference)
        if not url:
            link.attrib.pop("href", None)
        elif url != written:
            link.set("href", printable(url))


def _same_page(one: str, other: str) -> bool:
    def canonical(url: str) -> str:
        return re.split(r"#|[?&]utm_", url.partition("://")[2], maxsplit=1)[0].rstrip("/")

    return bool(other) and canonical(one) == canonical(other)
