"""An entry's text as safe HTML with absolute addresses, and the summary and picture that come out of it."""

import re
from dataclasses import dataclass
from html import escape
from urllib.parse import quote, unquote

import nh3
from lxml import etree

from towpath.formats.html.embeds import EMBED_TAGS, replace_embed
from towpath.formats.html.image_urls import could_lead, image_address, lazy_address
from towpath.formats.sniffing import MOST_PARTS, too_intricate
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

_UNSEEN = ("script", "style", "title", "template", "svg", "select", "textarea", "button", "annotation")
_UNWRAPPED = "unwrapped"  # the cleaner drops a tag that it does not know, and keeps what it holds
_CELL = {"colspan", "rowspan", "align"}
_CLEANER = nh3.Cleaner(
    tags={*INLINE_TAGS, *BLOCK_TAGS, "img", "thead", "tbody", "tfoot", "ruby", "rt", "rp"} - {"font", "nobr"},
    clean_content_tags=set(_UNSEEN),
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
_HOLDING_TAGS = re.compile(r"</?(?!(?:p|br|img|script|style)\b)[a-z][^<>]*+>", re.IGNORECASE)
_BLANK_LINE = re.compile(r"\n[^\S\n]*+\n\s*+")
_BARE_ADDRESS = re.compile(r"(https?://[^\s<>\"]++)")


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
    picture: str | None = None


def clean_body(prose: Prose, own_page: str | None = None) -> Body:
    """Links to `own_page` whose target is in the body become links within it."""
    _refuse_if_intricate(prose)
    if (plain := _as_plain(prose)) is not None:
        return Body(_paragraphs(plain), _summary_of_plain(plain))
    root = _parse(prose.text)
    for element in list(root.iter(*EMBED_TAGS)):
        if element.getparent() is not None:
            replace_embed(element, prose.base)
    picture = _settle_images(root, prose.base)
    _settle_links(root, prose.base, own_page)
    summary = _summary_of_tree(root)
    html = printable(_CLEANER.clean(etree.tostring(root, method="html", encoding="unicode"))).strip()
    return Body(html if summary or "<img" in html or "<a " in html else "", summary, picture)


def summarise(prose: Prose) -> str:
    _refuse_if_intricate(prose)
    plain = _as_plain(prose)
    return _summary_of_tree(_parse(prose.text)) if plain is None else _summary_of_plain(plain)


def _refuse_if_intricate(prose: Prose) -> None:
    tags = prose.text.count("<")
    # Each relative address grows by the length of the base.
    if tags + prose.text.count("\n") > MOST_PARTS or tags * len(prose.base) > 2 * DOCUMENT_BYTES:
        raise too_intricate()


def _as_plain(prose: Prose) -> str | None:
    """The text, unless it holds markup. Much that is labelled HTML has none, and means its line breaks."""
    if not prose.is_html:
        return printable(prose.text)
    if has_markup(prose.text):
        return None
    # Indented lines are the layout of the feed's source.
    return printable(decode_references(re.sub(r"(?<!\n)\n[ \t]++(?!\n)", " ", prose.text)))


def _paragraphs(plain: str) -> str:
    plain = plain.replace("\r\n", "\n").replace("\r", "\n").strip()
    return "".join(f"<p>{_linked(paragraph)}</p>" for paragraph in _BLANK_LINE.split(plain) if paragraph)


def _linked(paragraph: str) -> str:
    pieces = _BARE_ADDRESS.split(paragraph)
    for index, piece in enumerate(pieces):
        address = piece.rstrip(".,;:!?'’”]" + ("" if "(" in piece else ")")) if index % 2 else ""
        link = f'<a href="{escape(address)}">{escape(address)}</a>' if absolute("", address) else ""
        pieces[index] = link + escape(piece[len(address) if link else 0 :], quote=False)
    return "".join(pieces).replace("\n", "<br>")


def _parse(markup: str) -> etree._Element:
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, collect_ids=False)
    # libxml2 would stop at a stray </html>, and put all that follows an <embed> inside it.
    markup = _EMBED.sub(r"\g<0></embed>", _DOCUMENT_TAGS.sub("", printable(markup)))
    root = etree.fromstring(f"<body>{markup}".encode(), parser)
    if parser.error_log.filter_from_fatals():
        # Thousands of unclosed tags nest deeper than it will go.
        root = etree.fromstring(f"<body>{_HOLDING_TAGS.sub('', markup)}".encode(), parser)
    etree.strip_elements(root, *_UNSEEN, with_tail=False)
    return root


def _settle_images(root: etree._Element, base: str) -> str | None:
    """Gives each picture its real address and drops the rest. Returns the first that could lead."""
    lead = None
    for twin in list(root.iter("noscript")):
        # A lazy picture stands beside its twin for browsers without scripts.
        neighbours = (twin.getprevious(), twin.getnext())
        if any(other is not None and lazy_address(other, base) for other in neighbours):
            twin.clear(keep_tail=True)
        twin.tag = _UNWRAPPED
    for image in list(root.iter("img")):
        if address := image_address(image, base):
            image.set("src", address)
            lead = lead or (address if could_lead(image) else None)
        else:
            image.tag = _UNWRAPPED
    return lead


def _settle_links(root: etree._Element, base: str, own_page: str | None) -> None:
    links = list(root.iter("a"))
    for link in links:
        if (name := link.get("name")) and not link.get("id"):
            link.set("id", name)
    targets: dict[str, etree._Element] | None = None
    page = (own_page or "").partition("#")[0]
    for link in links:
        written = link.get("href", "")
        reference = written.strip()
        address = reference if reference[:7].lower() == "mailto:" else absolute(base, reference)
        if "#" in reference:
            if targets is None:
                targets = {element.attrib["id"]: element for element in root.iterfind(".//*[@id]")}
            before, _hash, fragment = reference.partition("#")
            target = targets.get(fragment, targets.get(unquote(fragment)))
            if target is not None and (not before or _same_page(address or "", page)):
                # Addresses are percent-encoded when written out, and the two must still match.
                target.set("id", quote(unquote(fragment), safe=":/@,;+="))
                address = f"#{target.get('id')}"
            elif not before and page:
                address = absolute(page, reference)
        if not address:
            link.attrib.pop("href", None)
        elif address != written:
            link.set("href", printable(address))


def _same_page(one: str, other: str) -> bool:
    def essence(address: str) -> str:
        return re.split(r"#|[?&]utm_", address.partition("://")[2], maxsplit=1)[0].rstrip("/")

    return bool(other) and essence(one) == essence(other)


def _summary_of_plain(plain: str) -> str:
    return shorten(_line_of(plain))


def _line_of(plain: str) -> str:
    return " ".join(plain.split(maxsplit=SUMMARY_LENGTH)[:SUMMARY_LENGTH])


def _summary_of_tree(root: etree._Element) -> str:
    """The opening words. Captions count only where there is nothing else."""
    return _opening(root, ("figcaption", "rt", *EMBED_TAGS)) or _opening(root, EMBED_TAGS)


def _is_note(superscript: etree._Element) -> bool:
    """A footnote's number, which in plain text would stick to its word."""
    return superscript.find("a") is not None


def _opening(root: etree._Element, skipped: tuple[str, ...]) -> str:
    pieces = []
    length, enough = 0, SUMMARY_LENGTH
    walk = etree.iterwalk(root, ("start", "end"))
    for event, element in walk:
        tag = element.tag
        if event == "start" and (
            tag in skipped or element.get("class") == "embed" or (tag == "sup" and _is_note(element))
        ):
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
    return _summary_of_plain(printable("".join(pieces)))
