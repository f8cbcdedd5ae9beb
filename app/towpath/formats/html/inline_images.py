"""Images whose bytes are in the body: `data:` URLs, and <svg> elements, which become such URLs."""

import re
import struct
from base64 import b64decode, b64encode
from urllib.parse import unquote_to_bytes

from lxml import etree

from towpath.formats.html.elements import is_inside, remove, replace_with
from towpath.formats.images.svg_labels import label_as_text
from towpath.formats.text import one_line, printable
from towpath.formats.xml.tree import Element, text_of

LONGEST_DATA_URL = 2_000_000

_DATA_URL = re.compile(r"\s*data:image/(png|jpe?g|gif|webp|avif|svg\+xml)((?:;[^,;]*)*),(.*)", re.I | re.S)
_SHAPES = ("path", "rect", "circle", "ellipse", "line", "polyline", "polygon", "text", "image")
_SHAPE = re.compile(rf"<(?:\w+:)?(?:{'|'.join(_SHAPES)})\b".encode())
_LENGTH = re.compile(r"\s*(\d{1,5}(?:\.\d+)?)(px|pt|em|rem|ex|mm|cm|in|)\s*")
_PIXELS = {"": 1, "px": 1, "pt": 4 / 3, "em": 16, "rem": 16, "ex": 8, "mm": 3.78, "cm": 37.8, "in": 96}
_LARGEST_ICON = 32
_XML_NAME = re.compile(r"[a-z][a-z0-9-]*")
_SVG = "http://www.w3.org/2000/svg"
# An HTML parser lowers the case of names, and SVG is case-sensitive.
_MIXED_CASE_NAMES = (
    "clipPath feBlend feColorMatrix feComponentTransfer feComposite feDisplacementMap feDropShadow "
    "feFlood feFuncA feFuncB feFuncG feFuncR feGaussianBlur feMerge feMergeNode feMorphology feOffset "
    "feTurbulence linearGradient radialGradient textPath baseFrequency clipPathUnits filterUnits "
    "gradientTransform gradientUnits lengthAdjust markerHeight markerUnits markerWidth maskContentUnits "
    "maskUnits numOctaves pathLength patternContentUnits patternTransform patternUnits "
    "preserveAspectRatio primitiveUnits refX refY spreadMethod startOffset stdDeviation textLength viewBox"
)
_MIXED_CASE = {name.lower(): name for name in _MIXED_CASE_NAMES.split()}


def data_image_url(written: str) -> str | None:
    """Return a `data:` URL in base64. Returns None if it is not an image, or is only a placeholder."""
    if (found := _DATA_URL.fullmatch(written)) is None:
        return None
    kind, data = found[1].lower().replace("jpg", "jpeg"), unquote_to_bytes(found[3])
    try:
        data = b64decode(data + b"==") if "base64" in found[2].lower() else data
    except ValueError:
        return None
    return None if _is_placeholder(kind, data) else _data_url(kind, data)


def replace_svgs(root: Element) -> None:
    """Turn each drawing into an <img>, and remove icons."""
    for svg in [each for each in root.iter("svg") if not is_inside(each, "svg")]:
        label = one_line(svg.get("aria-label") or svg.findtext("title") or svg.findtext("desc"))
        width, height = (_pixels(svg.get(side)) for side in ("width", "height"))
        if _is_icon(svg, label, max(width or 0, height or 0)):
            remove(svg)
            continue
        drawing = etree.Element(f"{{{_SVG}}}svg", nsmap={None: _SVG})
        _copy(svg, drawing)
        source = _data_url("svg+xml", etree.tostring(drawing, encoding="utf-8"))
        words = label or one_line(" ".join(map(text_of, svg.iter("text", "foreignobject"))))
        size = {"width": str(width), "height": str(height)} if width and height else {}
        replace_with(svg, "img", None, src=source, alt=words, id=svg.get("id"), **size)


def _data_url(kind: str, data: bytes) -> str:
    return f"data:image/{kind};base64,{b64encode(data).decode()}"


def _is_placeholder(kind: str, data: bytes) -> bool:
    """Whether it is what a lazy-loading script replaces: a pixel or two, or a drawing of nothing."""
    if kind == "svg+xml":
        return not _SHAPE.search(data)
    if len(data) < 32:
        return True
    if data.startswith(b"GIF8"):
        return all(side <= 2 for side in struct.unpack_from("<HH", data, 6))
    return data.startswith(b"\x89PNG") and all(side <= 2 for side in struct.unpack_from(">II", data, 16))


def _pixels(length: str | None) -> int | None:
    found = _LENGTH.fullmatch(length or "")
    return round(float(found[1]) * _PIXELS[found[2]]) if found else None


def _is_icon(svg: Element, label: str | None, longest_side: int) -> bool:
    if next(svg.iter(*_SHAPES, "foreignobject"), None) is None:
        return True
    if longest_side > _LARGEST_ICON or svg.find(".//*[@data-mml-node]") is not None:  # MathJax's formulas
        return False
    if longest_side:
        return not label or svg.get("aria-hidden") == "true"
    # Its size is in the site's style sheet.
    view_box: list[int] = [
        _pixels(number) or 0 for number in svg.get("viewbox", "").replace(",", " ").split()[2:]
    ]
    is_named = "icon" in svg.get("class", "") or svg.get("aria-hidden") == "true"
    is_control = is_inside(svg, "a", "button") and len(set(view_box)) <= 1
    return is_named or is_control or 0 < max(view_box, default=0) <= _LARGEST_ICON


def _copy(svg: Element, drawing: Element) -> None:
    """Copy it as XML, without scripts or references to anything outside it."""
    pending = [(svg, drawing)]
    while pending:
        source, copy = pending.pop()
        for written, value in source.items():
            name = written.removeprefix("xlink:")
            is_outside = name == "href" and not value.startswith(("#", "data:image/"))
            if _XML_NAME.fullmatch(name) and not (name.startswith(("on", "xmlns")) or is_outside):
                copy.set(_MIXED_CASE.get(name, name), printable(value))
        copy.text = printable(source.text or "")
        for child in source:
            name = str(child.tag)
            if name == "foreignobject" and source.tag != "switch":
                copy.append(label_as_text(child))
            elif _XML_NAME.fullmatch(name) and name not in ("script", "foreignobject"):
                pending.append((child, etree.SubElement(copy, f"{{{_SVG}}}{_MIXED_CASE.get(name, name)}")))
                copy[-1].tail = printable(child.tail or "")
