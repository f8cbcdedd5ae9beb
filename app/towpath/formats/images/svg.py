"""Draws SVG. resvg-py 0.5 opens any local file that an `image` names, so references are removed first."""

import base64
import re
from io import BytesIO

import resvg_py
from lxml import etree
from PIL import Image

from towpath.formats.images.pixels import MOST_PIXELS, MOST_SVG_BYTES, RASTER_FORMATS
from towpath.formats.images.svg_labels import label_as_text
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.limits import MEGABYTE
from towpath.model.translation import _
from towpath_resources import resource

_DEFAULT_SIZE = (300.0, 150.0)  # a browser's
_PIXELS_PER_UNIT = {"": 1, "px": 1, "pt": 4 / 3, "pc": 16, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4}
_PIXELS_PER_UNIT |= {"em": 16, "rem": 16, "ex": 8}
_MARKUP = re.compile(rb"(?:\xef\xbb\xbf)?\s*<")
_LENGTH = re.compile(r"\s*([0-9.]+(?:e[-+]?[0-9]+)?)\s*([a-z]*)\s*")
_EMBEDDED = re.compile(r"\s*data:image/(png|jpe?g|gif|webp|svg\+xml);base64,([A-Za-z0-9+/=\s]+)")


def may_be_svg(body: bytes) -> bool:
    return bool(_MARKUP.match(body))


class Svg:
    """A parsed SVG that refers to nothing outside itself. Anything else raises an exception."""

    def __init__(self, body: bytes) -> None:
        if len(body) > MOST_SVG_BYTES:
            words = _("The drawing is larger than the limit of {count} MB.")
            raise TowpathError(ErrorKind.TOO_LARGE, words.format(count=MOST_SVG_BYTES // MEGABYTE))
        self._root = _self_contained(body)
        box = [float(each) for each in self._root.get("viewBox", "").replace(",", " ").split()]
        width, height = _size(self._root, (box[2], box[3]) if box else _DEFAULT_SIZE)
        if not box:
            self._root.set("viewBox", f"0 0 {width} {height}")
        self.size = (max(1, round(width)), max(1, round(height)))

    def drawn(self, width: int, height: int) -> Image.Image:
        self._root.set("width", str(width))
        self._root.set("height", str(height))
        has_text = self._root.find(".//{*}text") is not None  # listing the system's fonts is slow
        png = resvg_py.svg_to_bytes(
            svg_string=etree.tostring(self._root, encoding="unicode"),
            width=width,
            height=height,
            dpi=96,
            skip_system_fonts=not has_text,
            font_dirs=[str(resource("fonts"))] if has_text else None,
            font_family="Inter",
            sans_serif_family="Inter",
            serif_family="Inter",  # resvg's last resort: without a font it leaves the text out
        )
        return Image.open(BytesIO(png), formats=["PNG"])


def _self_contained(body: bytes) -> etree._Element:
    # Illustrator's files define entities of their own. External ones are refused.
    root = etree.fromstring(body, etree.XMLParser(resolve_entities="internal", no_network=True))
    if etree.QName(root).localname != "svg" or root.find("*") is None:
        raise ValueError("not a drawing")
    for label in list(root.iter("{*}foreignObject")):
        # In a <switch>, the next child already stands for the label.
        parent = label.getparent()
        if parent is not None and (etree.QName(parent).localname != "switch" or label.getnext() is None):
            parent.replace(label, label_as_text(label))
    for element in root.iter(etree.Element):
        is_image = etree.QName(element).localname in ("image", "feImage")
        for name, reference in element.items():
            if name.rpartition("}")[2] != "href":
                continue
            if is_image and (embedded := _EMBEDDED.fullmatch(reference)):
                element.set(name, _checked(embedded[1], base64.b64decode(embedded[2])))
            elif is_image or not reference.startswith("#"):  # resvg reads an image's "#x" as a file's name
                del element.attrib[name]
    return root


def _checked(kind: str, body: bytes) -> str:
    """Return the data URL of an embedded image, which must meet the same rules as any other."""
    if kind == "svg+xml":
        body = etree.tostring(_self_contained(body))
    else:
        with Image.open(BytesIO(body), formats=RASTER_FORMATS) as image:
            if image.width * image.height > MOST_PIXELS:
                raise Image.DecompressionBombError
            kind = str(image.format).lower()
    return f"data:image/{kind};base64,{base64.b64encode(body).decode()}"


def _size(root: etree._Element, shape: tuple[float, float]) -> tuple[float, float]:
    """Return the stated size. A side that is missing, or is a percentage, follows from `shape`."""
    width, height = _length(root.get("width", "")), _length(root.get("height", ""))
    width = width or (height * shape[0] / shape[1] if height else shape[0])
    return width, height or width * shape[1] / shape[0]


def _length(text: str) -> float:
    found = _LENGTH.fullmatch(text)
    return float(found[1]) * _PIXELS_PER_UNIT.get(found[2], 0) if found else 0
