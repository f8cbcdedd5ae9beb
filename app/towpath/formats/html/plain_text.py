"""Bodies that are plain text, wholly or nearly, and HTML that looks like text because it is escaped twice."""

import re
from html import escape

from lxml import etree

from towpath.formats.html.elements import CODE_TAGS, holds, is_inside, style_of, with_attribute
from towpath.formats.text import BLOCK_TAGS, decode_references, has_markup, printable
from towpath.formats.urls import absolute
from towpath.formats.xml.tree import Element

_BLANK_LINE = re.compile(r"\n[^\S\n]*+\n\s*+")
_BARE_URL = re.compile(r"(https?://[^\s<>\"]++)")
# A line break before an indented line only formats the feed's XML.
_INDENTATION = re.compile(r"(?<!\n)\n[ \t]++(?!\n)")
# Where a long line ends in the middle of a sentence, the text is wrapped, and only its blank lines are meant.
_WRAPPED = re.compile(r"(?<=[^\n]{50}[\w,]) ?\n(?!https?:|www\.)[a-zß-öø-ÿα-ωа-я]")
_LONE_BREAK = re.compile(r"(?<!\n)\n(?!\n)")
_IMAGE_TAG = re.compile(r"<img\s[^<>]*+>", re.IGNORECASE)
# Signs of a whole body in HTML, which a sentence about HTML lacks.
_BODY_MARKUP = re.compile(
    r"\A\s*+<(?:p|div|h[1-6]|ul|ol|table|figure|blockquote)\b.*>\s*+\Z|\A\s*+<p>.*</p>|</p>\s*+<p\b"
    r"""|<(?:a|img)\s[^<>]*?\b(?:href|src)=["']?(?:https?:)?//|\S<br ?/?>""",
    re.IGNORECASE | re.DOTALL,
)


def as_html(text: str, *, is_html: bool) -> str:
    """Return a body as HTML. Much that claims to be HTML has no markup, and its line breaks matter."""
    if not is_html:
        return _paragraphs(printable(text))
    # FeedBurner adds a tracking image to a body, however that is escaped.
    if "&lt;" in text and not has_markup(_IMAGE_TAG.sub("", text)):
        decoded = decode_references(text)
        if has_markup(decoded) and _BODY_MARKUP.search(decode_references(_IMAGE_TAG.sub("", text))):
            return decoded
    return (
        text if has_markup(text) else _paragraphs(printable(decode_references(_INDENTATION.sub(" ", text))))
    )


def restore_line_breaks(root: Element) -> None:
    """Put a <br> after plain lines that have a few tags among them, and where CSS keeps line breaks."""
    for body in root:
        if _is_plain_lines(body):
            _break_lines(body, is_exact=False)
    for styled in with_attribute(root, "style", containing="white-space"):
        is_code = styled.tag in CODE_TAGS or is_inside(styled, *CODE_TAGS)
        if style_of(styled).get("white-space", "").startswith("pre") and not is_code:
            _break_lines(styled, is_exact=True)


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


def _is_plain_lines(body: Element) -> bool:
    """Whether its author ended lines with the Return key, and not with tags."""
    texts = [body.text or "", *(child.tail or "" for child in body)]
    own_text = "".join(texts)
    if "\n" not in own_text or own_text.isspace():
        return False
    if any((line_break.tail or "").startswith("\n") for line_break in body.iterchildren("br")):
        return False
    return not holds(body, *BLOCK_TAGS) or any(_BLANK_LINE.search(text.strip()) for text in texts)


def _break_lines(holder: Element, *, is_exact: bool) -> None:
    """Break the text that is directly in `holder`. `is_exact` says that every line break is meant."""
    children = list(holder)
    is_wrapped = _WRAPPED.search("".join(holder.itertext()))
    for before, after in zip([None, *children], [*children, None], strict=True):
        text = (holder.text if before is None else before.tail) or ""
        if "\n" not in text:
            continue
        if not is_exact:
            text = text.lstrip() if before is None or before.tag in BLOCK_TAGS else text
            text = text.rstrip() if after is None or after.tag in BLOCK_TAGS else text
            text = (_LONE_BREAK if is_wrapped else _INDENTATION).sub(" ", _BLANK_LINE.sub("\n\n", text))
        first, *lines = printable(text).split("\n")
        if before is None:
            holder.text = first
        else:
            before.tail = first
        for line in reversed(lines):
            line_break = etree.Element("br")
            line_break.tail = line
            if before is None:
                holder.insert(0, line_break)
            else:
                before.addnext(line_break)
