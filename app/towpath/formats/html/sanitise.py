"""Sanitises an entry's text into HTML with absolute URLs, and extracts its summary and lead image."""

import re
from dataclasses import dataclass
from html import escape
from urllib.parse import quote, unquote

import nh3
from lxml import etree

from towpath.formats.errors import MOST_PARTS, too_many_parts
from towpath.formats.html.embeds import EMBED_TAGS, replace_embed
from towpath.formats.html.image_urls import could_lead, image_url, lazy_url
from towpath.formats.text import (
    BLOCK_TAGS,
    INLINE_TAGS,
    SUMMARY_LENGTH,
    decode_references,
    has_markup,
    printable,
    shorten,
)
from towpath.formats.urls import absolute
from towpath.model.limits import DOCUMENT_BYTES

_HIDDEN_TAGS = ("script", "style", "title", "template", "svg", "select", "textarea", "button", "annotation")
_UNWRAPPED = "unwrapped"  # nh3 drops an unknown tag, but not its content
_CELL = {"colspan", "rowspan", "align"}
_CLEANER = nh3.Cleaner(
    tags={*INLINE_TAGS, *BLOCK_TAGS, "img", "thead", "tbody", "tfoot", "ruby", "rt", "rp"} - {"font", "nobr"},
    clean_content_tags=set(_HIDDEN_TAGS),
    attributes={
        "*": {"id", "dir", "lang"},
        "a": {"href", "title"},
        "abbr": {"title"},
        "img": {"src", "alt", "title", "width", "height"},
        "ol": {"start", "reversed", "type"},
        "li": {"value"},
        "td": _CELL,
        "th": _CELL,
    },
    allowed_classes={"a": {"embed"}},
    url_schemes={"http", "https", "mailto"},
    link_rel=None,
)
_DOCUMENT_TAGS = re.compile(r"</?(?:html|head|body)(?:\s[^<>]*+)?>", re.IGNORECASE)
_EMBED = re.compile(r"<embed\s[^<>]*+>", re.IGNORECASE)
_CONTAINER_TAGS = re.compile(r"</?(?!(?:p|br|img|script|style)\b)[a-z][^<>]*+>", re.IGNORECASE)
_BLANK_LINE = re.compile(r"\n[^\S\n]*+\n\s*+")
_BARE_URL = re.compile(r"(https?://[^\s<>\"]++)")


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
    image: str | None = None


def clean_body(prose: Prose, own_page: str | None = None) -> Body:
    """Sanitise a body. Links to `own_page` whose target is in the body become links within it."""
    _refuse_too_many_parts(prose)
    if (plain := _as_plain(prose)) is not None:
        return Body(_paragraphs(plain), shorten(_line_of(plain)))
    root = _parse(prose.text)
    for element in list(root.iter(*EMBED_TAGS)):
        if element.getparent() is not None:
            replace_embed(element, prose.base)
    image = _resolve_images(root, prose.base)
    _resolve_links(root, prose.base, own_page)
    summary = _summary_of_tree(root)
    html = printable(_CLEANER.clean(etree.tostring(root, method="html", encoding="unicode"))).strip()
    return Body(html if summary or "<img" in html or "<a " in html else "", summary, image)


def summarise(prose: Prose) -> str:
    _refuse_too_many_parts(prose)
    plain = _as_plain(prose)
    return _summary_of_tree(_parse(prose.text)) if plain is None else shorten(_line_of(plain))


def _refuse_too_many_parts(prose: Prose) -> None:
    tags = prose.text.count("<")
    # Each relative URL grows by the length of the base.
    if tags + prose.text.count("\n") > MOST_PARTS or tags * len(prose.base) > 2 * DOCUMENT_BYTES:
        raise too_many_parts()


def _as_plain(prose: Prose) -> str | None:
    """Return the text, or None if it has markup. Much "HTML" has none, and its line breaks matter."""
    if not prose.is_html:
        return printable(prose.text)
    if has_markup(prose.text):
        return None
    # A line break before an indented line only formats the feed's XML, so it becomes a space.
    return printable(decode_references(re.sub(r"(?<!\n)\n[ \t]++(?!\n)", " ", prose.text)))


def _paragraphs(plain: str) -> str:
    plain = plain.replace("\r\n", "\n").replace("\r", "\n").strip()
    return "".join(f"<p>{_linked(paragraph)}</p>" for paragraph in _BLANK_LINE.split(plain) if paragraph)


def _linked(paragraph: str) -> str:
    pieces = _BARE_URL.split(paragraph)
    for index, piece in enumerate(pieces):
        url = piece.rstrip(".,;:!?'’”]" + ("" if "(" in piece else ")")) if index % 2 else ""
        link = f'<a href="{escape(url)}">{escape(url)}</a>' if absolute("", url) else ""
        pieces[index] = link + escape(piece[len(url) if link else 0 :], quote=False)
    return "".join(pieces).replace("\n", "<br>")


def _parse(markup: str) -> etree._Element:
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, collect_ids=False)
    # libxml2 2.x would stop at a stray </html>, and put all that follows an <embed> inside it.
    markup = _EMBED.sub(r"\g<0></embed>", _DOCUMENT_TAGS.sub("", printable(markup)))
    root = etree.fromstring(f"<body>{markup}".encode(), parser)
    if parser.error_log.filter_from_fatals():
        # Thousands of unclosed tags exceed libxml2's depth limit, so retry without container tags.
        root = etree.fromstring(f"<body>{_CONTAINER_TAGS.sub('', markup)}".encode(), parser)
    etree.strip_elements(root, *_HIDDEN_TAGS, with_tail=False)
    return root


def _resolve_images(root: etree._Element, base: str) -> str | None:
    """Give each image its real URL, or drop it if it has none. Returns the lead image's URL."""
    lead = None
    for noscript in list(root.iter("noscript")):
        # A <noscript> beside a lazy-loaded image repeats that image.
        neighbours = (noscript.getprevious(), noscript.getnext())
        if any(other is not None and lazy_url(other, base) for other in neighbours):
            noscript.clear(keep_tail=True)
        noscript.tag = _UNWRAPPED
    for image in list(root.iter("img")):
        if url := image_url(image, base):
            image.set("src", url)
            lead = lead or (url if could_lead(image) else None)
        else:
            image.tag = _UNWRAPPED
    return lead


def _resolve_links(root: etree._Element, base: str, own_page: str | None) -> None:
    links = list(root.iter("a"))
    for link in links:
        if (name := link.get("name")) and not link.get("id"):
            link.set("id", name)
    targets: dict[str, etree._Element] | None = None
    page = (own_page or "").partition("#")[0]
    for link in links:
        written = link.get("href", "")
        reference = written.strip()
        url = reference if reference[:7].lower() == "mailto:" else absolute(base, reference)
        if "#" in reference:
            if targets is None:
                targets = {element.attrib["id"]: element for element in root.iterfind(".//*[@id]")}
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


def _line_of(plain: str) -> str:
    return " ".join(plain.split(maxsplit=SUMMARY_LENGTH)[:SUMMARY_LENGTH])


def _summary_of_tree(root: etree._Element) -> str:
    """Return the opening words. Captions count only where there is nothing else."""
    return _opening(root, ("figcaption", "rt", *EMBED_TAGS)) or _opening(root, EMBED_TAGS)


def _opening(root: etree._Element, skipped: tuple[str, ...]) -> str:
    pieces = []
    length, enough = 0, SUMMARY_LENGTH
    walk = etree.iterwalk(root, ("start", "end"))
    for event, element in walk:
        tag = element.tag
        is_footnote = tag == "sup" and element.find("a") is not None  # its number would run into a word
        if event == "start" and (tag in skipped or element.get("class") == "embed" or is_footnote):
            walk.skip_subtree()
            continue
        if tag in BLOCK_TAGS:
            pieces.append(" ")
        if text := element.text if event == "start" else element.tail:
            pieces.append(text)
            length += len(text.strip())
            if length > enough:
                if len(line := _line_of(printable("".join(pieces)))) > SUMMARY_LENGTH:
                    return shorten(line)
                enough *= 2  # much of it was white space
    return shorten(_line_of(printable("".join(pieces))))
